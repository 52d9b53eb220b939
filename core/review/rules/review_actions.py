"""What moves a review as a whole: a person's commands, and the steps of a round."""

from typing import cast

from reviewtui.core.errors import Refused, UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.review import SETTLED, Review
from reviewtui.core.review.model.settings import Limits
from reviewtui.core.review.model.spending import estimated_cost, spending
from reviewtui.core.review.model.task import TASKS, Extra
from reviewtui.core.review.rules import answers
from reviewtui.core.review.rules.moves import move
from reviewtui.core.review.rules.scheduler import Step, current, unanswered
from reviewtui.core.review.rules.status import EXIT_CODES, status


def reopen(review: Review) -> list[ev.Event]:
    """What must come before work on a finding, once the round's triage is over."""
    if review.abandoned:
        return []
    if review.outcome:
        return [ev.TakenOver(), ev.Entered("deciding")]
    # A held request, or one on its way, is built again from the tree as it will be.
    return [ev.Entered("closing")] if review.phase == "closing" else []


def submit(review: Review) -> list[ev.Event]:
    now = status(review)

    def refuse(message: str) -> UserError:
        return UserError("refused", message, EXIT_CODES.get(now, 1))

    if review.abandoned:
        raise refuse(f"Review {review.short_id} is {now}. Start a new review.")
    if flagged := [str(each.n) for each in review.findings if each.state == "flagged"]:
        raise refuse(f"Keep or undo each flagged fix first: {', '.join(flagged)}.")
    if review.phase in ("opening", "closing") or review.hold:
        return []
    if review.phase == "reviewing":
        if now == "incomplete":
            raise refuse("This round has no complete review. Retry it, or cancel the review.")
        raise refuse("This round's review is still under way. Wait for its findings.")
    # Submitting gives up on fixes and rulings that failed; their findings stay as they are.
    given_up = [move(each, "left", each.reason) for each in review.findings if each.failure]
    return [*given_up, *([ev.TakenOver()] if review.outcome else []), ev.Entered("closing")]


def resume(review: Review, rounds: int | None) -> list[ev.Event]:
    """Lift a hold. A limit that was reached grows by its original size, or by `rounds`."""
    if review.hold is None:
        return []
    first, (limit, minutes, cost) = review.settings.limits, review.limits
    if rounds is not None or review.hold.cause == "rounds":
        limit = review.number + (rounds or first.rounds)
    if first.minutes and (used := spending(review.calls).seconds / 60) >= (minutes or 0):
        minutes = used + first.minutes
    if first.cost and (used := estimated_cost(review)) >= (cost or 0):
        cost = used + first.cost
    again = [ev.Entered("closing")] if review.phase == "closing" else []
    return [ev.Resumed(Limits(limit, minutes, cost)), *again]


def end(review: Review) -> list[ev.Event]:
    """Give up a held request: the review ends, and says that it was not approved."""
    if status(review) != "held":
        raise Refused("Only a held review can be ended here. Submit or cancel this one.")
    if review.phase != "closing":
        return cancel(review)
    return [
        ev.Ended("unresolved", "You ended the held review; its last fixes were not re-reviewed.")
    ]


def retry(review: Review, only: str = "") -> list[ev.Event]:
    """Take up again all that failed, or `only` what failed with this kind of failure."""
    if review.abandoned:
        return []
    events: list[ev.Event] = []
    for each in review.findings:
        if (todo := each.failed_todo) and each.failure and only in ("", each.failure.kind):
            state = TASKS[todo].state or each.state
            by = ev.PERSON if each.requested else ev.ENGINE
            why = each.reason if state in SETTLED else ""
            events.append(move(each, "retry", why, by=by, to=state, todo=todo, note=each.note))
    if only:
        return [*events, *[ev.Retried()] * bool(review.stall and review.stall.kind == only)]
    if review.stall or review.round.failed or review.limited or review.retry_at:
        events.append(ev.Retried())
    if review.round.failed and not (review.round.answers or unanswered(review)):
        events.append(ev.Entered("opening"))  # nobody has seen the old snapshot, so take a new one
    return events


def cancel(review: Review) -> list[ev.Event]:
    if review.abandoned:
        return []
    if review.outcome and status(review) == review.outcome:
        raise Refused(f"Review {review.short_id} has already ended ({review.outcome}).")
    why = "The review was cancelled."
    stopped = [
        move(each, "cancelled", each.reason_at_rest(why), to=each.state_at_rest)
        for each in review.findings
        if each.todo
    ]
    return [*stopped, ev.Ended("cancelled", "You cancelled the review.")]


def sealed(unchanged: bool) -> ev.Event:
    why = "The code moved under the frozen review. A new review is needed."
    return ev.Sealed() if unchanged else ev.Ended("stale", why)


def late_reply() -> list[ev.Event]:
    """A live reviewer has answered after its time ran out."""
    return [ev.Retried()]


def step_failed(review: Review, step: Step, failure: ev.Failure) -> list[ev.Event]:
    """Our own side of a step failed. Whatever it was, the step must not simply come again."""
    if step.task == "review":
        return [ev.Missed(step.role, failure, final=True)]
    if step.task == "measure":
        (n,) = step.findings
        why = f"The edit could not be measured, and stays in the tree: {failure.message}"
        return [ev.Watching(n), move(review.finding(n), "dropped", why)]
    if step.task in ("advise", "preview"):
        task = cast(Extra, step.task)
        return [ev.WishEnded(each.n, task, failure) for each in current(review, step)]
    if step.task == "baseline":  # the check of the fix takes it instead
        return []
    if step.task == "pause":
        return [ev.RetryPlanned(0)]
    if not step.findings:
        return [ev.Stalled(failure)]
    return [answers.failed(review, each, ev.ENGINE, failure) for each in current(review, step)]
