"""Having the author weigh findings before they are fixed unattended."""

from reviewtui.core.engine.job import Job
from reviewtui.core.engine.steps.rulings import ask_for_rulings
from reviewtui.core.protocol import prompts
from reviewtui.core.protocol.schemas import Ruling
from reviewtui.core.review import events as ev
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.transitions import answers, wishes


def run(job: Job) -> None:
    def decide(now: Review, each: Finding, by: str, said: Ruling) -> list[ev.Event]:
        # A draft was asked to take one side, so it is no advice.
        advice = job.step.task == "judge" and wishes.advised(
            now, each, said.as_advice(by), said.same_as
        )
        return [*(advice or ()), answers.judged(now, each, by, said.word, said.reason)]

    ask_for_rulings(
        job,
        "judge",
        "author",
        lambda context: prompts.judge_prompt(job.review, job.step.task, job.findings, context),
        decide,
    )
