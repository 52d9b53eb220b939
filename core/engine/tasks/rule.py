"""Having the reviewer rule on rebuttals."""

from reviewtui.core.engine.effects.rulings import ask_for_rulings
from reviewtui.core.engine.job import Job
from reviewtui.core.prompts import prompts
from reviewtui.core.review.rules import answers


def run(job: Job) -> None:
    ask_for_rulings(
        job,
        "rule",
        job.findings[0].roles[0],
        lambda context: prompts.rule_prompt(job.review, job.findings, context),
        lambda _, each, by, said: [
            answers.ruled(each, by, said.word, said.reason, said.suggestion)
        ],
    )
