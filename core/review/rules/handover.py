"""Usage limits, and handing a part of a review to another agent."""

from collections.abc import Sequence

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.agent_names import AgentName, named
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import review_actions, scheduler, steps
from reviewtui.core.review.rules.spending import resets_at
from reviewtui.core.review.rules.steps import Events
from reviewtui.core.text.safe import plural

RESET_MARGIN = 60  # seconds; agents give their reset time to the minute


def stopped_by_limits(review: Review) -> Events:
    """Work that waits for an agent at its limit fails with no call, and `retry` takes it up."""
    events: Events = []
    for batch in (*scheduler.pending(review), *scheduler.extras(review)) if review.limited else ():
        limit = review.limit_of(scheduler.agent_of(review, batch))
        if (
            limit
            and scheduler.needs_agent(review, batch)
            and not scheduler.is_called(review, batch)
        ):
            events += review_actions.batch_failed(review, batch, limit)
    return events


def plan_retry(review: Review) -> Events:
    if not (at := resets_at(review)):
        raise Refused("No agent has given a time at which its limit resets. Retry by hand.")
    return [ev.RetryPlanned(at + RESET_MARGIN)]


def hand_over(review: Review, reviewers: Sequence[str], author: str | None) -> Events:
    if review.abandoned:
        raise Refused(f"Review {review.short_id} is {review.outcome}. Start a new review.")
    events: Events = []
    if author and author != review.agents.author:
        events.append(ev.Assigned("author", author, review.agents.author))
        for task in review.waiting:
            if task.kind == "preview" and named(author).is_live:  # it could not make one
                events += steps.next_task(task, "fix", "fix")
    verifier = review.agents.verifier
    for old, new in _replaced(review, list(map(named, reviewers))):
        events.append(ev.Assigned("reviewer", new, old))
        if old.headless == verifier != new.headless and not (new.is_tool or new.is_live):
            events.append(ev.Assigned("verifier", new, verifier))
    return events


def _replaced(review: Review, given: list[AgentName]) -> list[tuple[AgentName, AgentName]]:
    now = list(review.reviewers)
    if len(given) == len(now) or not given:
        leaving = [each for each in now if each not in given]
        return list(zip(leaving, (each for each in given if each not in now), strict=False))
    if len(given) == 1:
        (new,) = given
        roles = [*scheduler.unanswered(review), *(each.role for each in review.round.failed)]
        stuck = [a for a in now if review.limit_of(a) or a in map(review.agent_of, roles)]
        if new in now and (new in stuck or not stuck):
            return []
        kindred = [each for each in now if each.label == new.label and each != new]
        for candidates in ([each for each in kindred if each in stuck], kindred, stuck):
            if len(candidates) == 1:
                return [(candidates[0], new)]
    names = ",".join(each.label for each in now)
    count = plural(len(now), "reviewer")
    raise Refused(f"This review has {count} ({names}). Name as many, in the same order.")
