"""The runner of every kind that has no file of its own: an agent reads, and says something."""

from functools import partial

from reviewtui.core.engine.effects import calls
from reviewtui.core.engine.effects.calls import Reply
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.prompts import prompts
from reviewtui.core.prompts.schemas import SHAPED, read_words
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.task import KINDS
from reviewtui.core.review.rules import answers
from reviewtui.core.review.rules.scheduler import current


def run(job: Job) -> None:
    write_prompt = partial(prompts.task_prompt, job.review, job.batch.tasks)
    finish(job, calls.ask(job.site, job.batch, write_prompt))


def finish(job: Job, reply: Reply) -> None:
    kind, by, (text, failure) = job.batch.kind, reply.by, (reply.answer.text, reply.answer.failure)
    shape = KINDS[kind].reply or kind
    if failure:
        job.finish(job.each(lambda now, task: answers.failed(now, task, by, failure)), reply)
    elif shape in SHAPED:
        words = read_words(shape, text, job.batch.findings)
        why = f"{by} gave no readable answer. Retry, or read it with `reviewtui show --raw`."
        missing = ev.Failure("bad_reply", why)
        job.finish(
            lambda now: answers.with_words(now, current(now, job.batch), by, words, missing),
            reply,
            None if words else missing,
        )
    else:
        job.finish(job.each(lambda now, t: answers.answered(now, t, by, text.strip())), reply)
