"""Having the author recommend what to do with findings. It decides nothing."""

from reviewtui.core.engine.job import Job
from reviewtui.core.engine.steps.rulings import ask_for_rulings
from reviewtui.core.protocol import prompts
from reviewtui.core.review.transitions import wishes


def run(job: Job) -> None:
    ask_for_rulings(
        job,
        "judge",
        "author",
        lambda context: prompts.judge_prompt(job.review, "judge", job.findings, context),
        lambda now, each, by, said: wishes.advised(now, each, said.as_advice(by), said.same_as),
        lambda _, each, __, failure: wishes.not_advised(each, failure),
    )
