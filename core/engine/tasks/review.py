"""Asking a reviewer for its review, and taking the reply in."""

from reviewtui.core.agents import limit_notice
from reviewtui.core.agents.base import Answer
from reviewtui.core.engine.effects import calls, locate_findings, recalling
from reviewtui.core.engine.effects.recalling import Reader
from reviewtui.core.engine.effects.replies import admitting, taking_reply, usable_reading
from reviewtui.core.engine.site import Decide
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.prompts.review_prompts import review_prompt
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Reading
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.scheduler import unanswered


def run(job: Job) -> None:
    checkout, began, role = job.site.checkout, job.review, job.batch.role
    reviewer = next(each for each in began.workflow.reviewers if each.role == role)
    agent = began.agent_of(role)
    read = locate_findings.round_reader(checkout, began)
    memories = [each for each, _ in recalling.dismissals(checkout.ledger, began, began.files, read)]
    reply = calls.ask(
        job.site,
        job.batch,
        lambda context: review_prompt(began, reviewer, context, memories, agent.is_live),
    )
    reading = reply.answer.failure or usable_reading(reply.answer.text, agent.is_live)
    failure = reading if isinstance(reading, ev.Failure) else None
    follows_tree = agent.is_live and began.settings.target.follows_tree
    edited = tuple(path for path in reply.edited if follows_tree or path in began.files)
    take = taking_reply(checkout, began, role, reading, edited)
    salvage = _salvaging(job, reply.answer, read)

    def events(now: Review) -> list[ev.Event]:
        return [*salvage(now), *take(now)] if role in unanswered(now) else []

    job.finish(events, reply, failure)


def _salvaging(job: Job, answer: Answer, read: Reader) -> Decide:
    """What a reviewer found before its time or its plan ran out is kept, marked as partial."""
    if not (answer.failure and answer.failure.kind in ("timeout", "limit")):
        return lambda _: []
    from reviewtui.core.formats.partial import read_partial

    before_the_notice = limit_notice.split(answer.so_far or answer.text)[0]
    reading = Reading("cut_off", claims=read_partial(before_the_notice))
    return admitting(job.site.checkout, job.review, job.batch.role, reading, read)
