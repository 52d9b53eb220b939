"""Having the author weigh findings before they are fixed unattended."""

from reviewtui.core.engine.effects.rulings import ask_for_rulings
from reviewtui.core.engine.job import Job
from reviewtui.core.prompts import prompts
from reviewtui.core.prompts.schemas import Ruling
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.rules import advising, answers


def run(job: Job) -> None:
    def decide(now: Review, each: Finding, by: str, said: Ruling) -> list[ev.Event]:
        # A draft was asked to take one side, so it is no advice.
        advice = job.step.task == "judge" and advising.advised(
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
