"""Having an agent split a text that could not be read into findings."""

from functools import cache, partial

from reviewtui.core.engine.effects import calls
from reviewtui.core.engine.effects.replies import admitting, usable_reading
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.prompts import prompts
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.rules import answers


def run(job: Job) -> None:
    site, finding = job.site, job.finding
    reply = calls.ask(site, job.batch, partial(prompts.split_prompt, job.review, finding), "split")
    reading = reply.answer.failure or usable_reading(reply.answer.text, False)
    if isinstance(reading, ev.Failure):
        failure = reading
        job.finish(
            job.each(lambda now, t: answers.failed(now, t, reply.by, failure)), reply, failure
        )
        return
    admit = admitting(site.checkout, job.review, finding.roles[0], reading, cache(site.tree.read))
    job.finish(job.each(lambda now, t: answers.split_up(now, t, reply.by, admit(now))), reply)
