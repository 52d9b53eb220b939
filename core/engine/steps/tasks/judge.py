"""Having the author weigh findings before they are fixed unattended."""

from reviewtui.core.engine.job import Job
from reviewtui.core.engine.steps.rulings import ask_for_rulings
from reviewtui.core.protocol import prompts
from reviewtui.core.review.transitions import answers


def run(job: Job) -> None:
    ask_for_rulings(
        job,
        "judge",
        "author",
        lambda context: prompts.judge_prompt(job.review, job.step.task, job.findings, context),
        lambda now, each, by, said: answers.judged(now, each, by, said.word, said.reason),
    )
