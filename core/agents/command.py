"""Any command as an agent: the prompt on stdin, the answer on stdout."""

from reviewtui.core.agents import limit_notice
from reviewtui.core.agents.base import (
    Agent,
    AgentSpec,
    Answer,
    Request,
    amount,
    count,
    diagnose,
    launch,
)
from reviewtui.core.prompts.schemas import json_object
from reviewtui.core.review.model.events import Usage


def call(spec: AgentSpec, request: Request) -> Answer:
    def on_line(line: bytes) -> None:
        if line.strip():
            request.on_activity(line[:400].decode("utf-8", "replace"))

    done, failure = launch(spec, spec.command, request, on_line)
    if failure is None and done.code:
        said = (done.stderr or done.stdout).decode("utf-8", "replace")
        failure = diagnose(spec, f"{said[-500:]} (exit {done.code})")
    reply = done.stdout.decode("utf-8", "replace")
    unfinished = (
        not limit_notice.has_verdict(reply) if request.task == "review" else not reply.strip()
    )
    if failure is None and unfinished:  # otherwise stderr only tells of a try that was repeated
        failure = limit_notice.failure(spec.name, done.stderr.decode("utf-8", "replace"))
    usage = None
    if isinstance(used := json_object(done.stdout).get("usage"), dict):
        tokens = count(used.get("input_tokens")), count(used.get("output_tokens"))
        usage = Usage(*tokens, amount(used.get("cost_usd")), partial=failure is not None)
    return Answer(done.output if failure else reply, usage, failure, reply if failure else "")


AGENT = Agent(call)
