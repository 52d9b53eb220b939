"""Having the author recommend what to do with findings. It decides nothing."""

from reviewtui.core.engine.effects.rulings import ask_for_rulings
from reviewtui.core.engine.job import Job
from reviewtui.core.prompts import prompts
from reviewtui.core.review.rules import advising


def run(job: Job) -> None:
    ask_for_rulings(
        job,
        "judge",
        "author",
        lambda context: prompts.judge_prompt(job.review, "judge", job.findings, context),
        lambda now, each, by, said: advising.advised(now, each, said.as_advice(by), said.same_as),
        lambda _, each, __, failure: advising.not_advised(each, failure),
    )
