"""Having an agent split a text that could not be read into findings."""

from functools import cache

from reviewtui.core.engine.effects import calls
from reviewtui.core.engine.job import Job
from reviewtui.core.engine.tasks.review import admitting, usable_reading
from reviewtui.core.prompts import prompts
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.rules import answers
from reviewtui.core.review.rules.scheduler import current


def run(job: Job) -> None:
    (finding,) = job.findings
    agent, role = job.agent, finding.roles[0]
    said = calls.ask(job, "split", lambda c: prompts.split_prompt(job.review, finding, c))
    reading, by = said.answer.failure or usable_reading(said.answer.text, False), agent.label
    if isinstance(reading, ev.Failure):
        failure = reading
        calls.conclude(
            job, said, job.for_each(lambda now, f: [answers.failed(now, f, by, failure)]), failure
        )
        return
    admit = admitting(job.checkout, job.review, role, reading, cache(job.tree.read))
    calls.conclude(
        job,
        said,
        lambda now: answers.split_up(finding, by, admit(now)) if current(now, job.step) else [],
    )
