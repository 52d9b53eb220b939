"""Who is at work on a review, and what waits its turn."""

from collections import Counter
from typing import NamedTuple

from reviewtui.core.engine import queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.agent_names import named
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import KINDS
from reviewtui.core.review.rules import scheduler
from reviewtui.core.store import workers
from reviewtui.core.text.safe import plural


class Work(NamedTuple):
    """Someone who is waited for, or a parallel reviewer who is through."""

    who: str
    what: str
    stage: str  # queued, picked up, working, done or failed
    text: str = ""
    started: float | None = None
    heard: float | None = None
    live: bool = False


def under_way(checkout: Checkout, review: Review) -> tuple[Work, ...]:
    waiting = [*scheduler.pending(review), *scheduler.extras(review)]
    if not waiting:
        return ()
    calls = queries.activity(checkout.ledger, review)
    rows = [
        Work(
            named(asked.agent).label,
            _task(review, asked.task, asked.role, asked.findings),
            each.stage,
            each.text,
            each.call.started,
            each.at,
            named(asked.agent).is_live,
        )
        for each in calls
        for asked in [each.call.request]
    ]
    running = workers.runs(checkout.ledger, review.id)
    rows += [Work("", each.what, "working", each.line, each.started) for each in running]
    called = {(each.call.request.task, each.call.request.findings) for each in calls}
    called |= {(each.task, each.findings) for each in running}
    roles = {each.call.request.role for each in calls}
    queued = Counter(
        batch.kind
        for batch in waiting
        if not (batch.role in roles if batch.role else (batch.kind, batch.findings) in called)
    )
    for task, count in queued.items():
        if KINDS[task].agent is None:
            rows.append(Work("", KINDS[task].doing, "working"))
        else:
            rows.append(Work("", plural(count, f"{task} call"), "queued"))
    return (*rows, *_finished_roles(review))


def _task(review: Review, task: str, role: str, findings: tuple[int, ...]) -> str:
    if task == "review":
        return role if len(review.workflow.reviewers) > 1 else task
    return f"{task} {findings[0]}" + (f" +{len(findings) - 1}" if findings[1:] else "")


def _finished_roles(review: Review) -> list[Work]:
    if review.phase != "reviewing" or len(review.workflow.reviewers) < 2:
        return []
    this = [each for each in review.findings if review.number in each.rounds]
    raised = Counter(role for each in this for role in each.roles)
    ended = [(each.role, "failed", each.failure.message) for each in review.round.failed]
    ended += [(a.role, "done", plural(raised[a.role], "finding")) for a in review.round.answers]
    return [Work(review.agent_of(role).label, role, how, text) for role, how, text in ended]
