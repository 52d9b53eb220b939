"""Asking a reviewer for its review, and taking the reply in."""

from collections.abc import Callable

from reviewtui.core.agents import limit_notice
from reviewtui.core.agents.base import Answer
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import calls, locate_findings
from reviewtui.core.engine.job import Decide, Job
from reviewtui.core.errors import UserError
from reviewtui.core.prompts import prompts
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import fold
from reviewtui.core.review.model.claim import Reading
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import answers
from reviewtui.core.review.rules.scheduler import unanswered


def run(job: Job) -> None:
    checkout, began, role = job.checkout, job.review, job.step.role
    reviewer = next(each for each in began.workflow.reviewers if each.role == role)
    agent = job.agent
    read = locate_findings.round_reader(checkout, began)
    memories = [
        each for each, _ in locate_findings.standing_memories(checkout, began, began.files, read)
    ]
    said = calls.ask(
        job,
        role,
        lambda context: prompts.review_prompt(began, reviewer, context, memories, agent.is_live),
    )
    reading = said.answer.failure or usable_reading(said.answer.text, agent.is_live)
    failure = reading if isinstance(reading, ev.Failure) else None
    follows_tree = agent.is_live and began.settings.target.kind in ("diff", "branch")
    edited = tuple(path for path in said.edited if follows_tree or path in began.files)
    take = taking_reply(checkout, began, role, reading, edited)
    salvage = _salvaging(job, said.answer, read)

    def events(now: Review) -> list[ev.Event]:
        return [*salvage(now), *take(now)] if role in unanswered(now) else []

    calls.conclude(job, said, events, failure)


def _salvaging(job: Job, answer: Answer, read: locate_findings.Reader) -> Decide:
    """What a reviewer found before its time or its plan ran out is kept, marked as partial."""
    if not (answer.failure and answer.failure.kind in ("timeout", "limit")):
        return lambda _: []
    from reviewtui.core.formats.partial import read_partial

    before_the_notice = limit_notice.split(answer.so_far or answer.text)[0]
    reading = Reading("cut_off", claims=read_partial(before_the_notice))
    return admitting(job.checkout, job.review, job.step.role, reading, read)


def usable_reading(text: str, needs_verdict_line: bool) -> Reading | ev.Failure:
    # Slow to import, and a worker that only fixes never needs it.
    from reviewtui.core.formats.reply import read_reply

    try:
        reading = read_reply(text)
        why = answers.unusable(reading, needs_verdict_line)
    except UserError as error:
        return ev.Failure("too_large", error.message)
    if why:
        start = " ".join(text[:400].split())[:200]
        shown = f"It began: {start}" if start else "It was empty."
        return ev.Failure(
            "bad_reply", f"{why} Retry, or read it with `reviewtui show --raw`. {shown}"
        )
    return reading


def taking_reply(
    checkout: Checkout,
    began: Review,
    role: str,
    reading: Reading | ev.Failure,
    edited: tuple[str, ...] = (),
) -> Decide:
    if isinstance(reading, ev.Failure):
        return lambda now: [answers.missed(now, role, reading)]
    admit = admitting(checkout, began, role, reading, locate_findings.round_reader(checkout, began))

    def events(now: Review) -> list[ev.Event]:
        arrived = admit(now)
        return [*arrived, answers.reviewed(fold.after(now, arrived), role, reading, edited)]

    return events


def admitting(
    checkout: Checkout, began: Review, role: str, reading: Reading, read: locate_findings.Reader
) -> Callable[[Review], list[ev.Event]]:
    resolve = locate_findings.resolver(checkout, began.files)
    agent = began.agent_of(role)
    saw_copy = bool(agent) and not (agent.is_live or agent.is_tool)
    located = locate_findings.locate(checkout, reading.claims, resolve, read, saw_copy)
    # A replacement goes in with no author, so it must not reach beyond what was under review.
    scope = set(began.files)
    located = [
        each if each.claim.file in scope else each._replace(claim=each.claim._replace(edits=()))
        for each in located
    ]
    return locate_findings.plan_intake(
        checkout, began, role, located, read, reading.outcome == "cut_off"
    )
