"""Asking for a word on each finding: from a skeptic, the author or the reviewer."""

from collections.abc import Callable

from reviewtui.core.engine.effects import calls
from reviewtui.core.engine.job import Job
from reviewtui.core.prompts import prompts
from reviewtui.core.prompts.schemas import Ruling, read_rulings
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.rules import answers


def ask_for_rulings(
    job: Job,
    task: str,
    role: str,
    prompt: Callable[[prompts.Context], str],
    move: Callable[[Review, Finding, str, Ruling], list[ev.Event]],
    unanswered: Callable[[Review, Finding, str, ev.Failure], ev.Event] = answers.unread,
) -> None:
    """Ask for a word on each finding. One that gets none has failed; it is never assumed."""
    said, by = calls.ask(job, role, prompt), job.agent.label
    words = {} if said.answer.failure else read_rulings(task, said.answer.text, job.step.findings)
    failure = said.answer.failure or ev.Failure(
        "bad_reply", f"{by} gave no readable answer. Retry, or read it with `reviewtui show --raw`."
    )

    def decide(now: Review, finding: Finding) -> list[ev.Event]:
        if finding.n in words:
            return move(now, finding, by, words[finding.n])
        return [unanswered(now, finding, by, failure)]

    calls.conclude(job, said, job.for_each(decide), None if words else failure)
