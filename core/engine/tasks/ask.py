"""Putting a person's question to the reviewer."""

from reviewtui.core.engine.effects import calls
from reviewtui.core.engine.job import Job
from reviewtui.core.prompts import prompts
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.rules import answers


def run(job: Job) -> None:
    (finding,) = job.findings
    agent = job.agent
    said = calls.ask(job, finding.roles[0], lambda c: prompts.ask_prompt(job.review, finding, c))
    by, text = agent.label, said.answer.text.strip()
    failure = said.answer.failure or (
        None if text else ev.Failure("bad_reply", f"{by} said nothing.")
    )

    def decide(now: Review, each: Finding) -> list[ev.Event]:
        return [
            answers.failed(now, each, by, failure) if failure else answers.answered(each, by, text)
        ]

    calls.conclude(job, said, job.for_each(decide), failure)
