"""What moves a review as a whole: a person's commands, and the steps of a round."""

from reviewtui.core.errors import Refused, UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import Decision
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.message import NO_REASON, Message, quote, say
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import Limits
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import answers, fixing, steps
from reviewtui.core.review.rules.scheduler import Batch, current, unanswered
from reviewtui.core.review.rules.spending import estimated_cost, spending
from reviewtui.core.review.rules.status import EXIT_CODES, status
from reviewtui.core.review.rules.steps import Events


def submit(review: Review, note: str = "") -> Events:
    """A note is for the next round's reviewers, so it asks for that round even with no change."""
    now = status(review)

    def refuse(message: str) -> UserError:
        return UserError("refused", message, EXIT_CODES.get(now, 1))

    if review.abandoned:
        raise refuse(f"Review {review.short_id} is {now}. Start a new review.")
    if flagged := [str(each.n) for each in review.findings if each.state == "flagged"]:
        raise refuse(f"Keep or undo each flagged fix first: {', '.join(flagged)}.")
    if note and all(each.is_tool for each in review.reviewers if each):
        raise refuse("This review has no reviewer that could read a note. Submit without one.")
    noted = _note_left(review, note)
    if review.phase in ("opening", "closing") or review.hold:
        return noted
    if review.phase == "reviewing":
        if now == "incomplete":
            raise refuse("This round has no complete review. Retry it, or cancel the review.")
        raise refuse("This round's review is still under way. Wait for its findings.")
    # Submitting gives up on fixes and rulings that failed; their findings stay as they are.
    given_up = _stopped(review, review.failed, "left")
    taken_over = [ev.TakenOver()] if review.outcome else []
    return [*given_up, *taken_over, *noted, ev.Entered("closing")]


def _note_left(review: Review, note: str) -> Events:
    """A second note, as on a held review, is added to the first."""
    earlier = review.round.note if note else ""
    if not note or f"\n{note}\n" in f"\n{earlier}\n":
        return []
    return [ev.NoteLeft(f"{earlier}\n{note}".strip())]


def _stopped(review: Review, tasks: list[Task], act: str, why: Message = NO_REASON) -> Events:
    """End these tasks. What they leave open or flagged says why."""
    events: Events = [ev.TaskEnded(each.id) for each in tasks]
    at_rest = after(review, events)
    for task in tasks:
        reason = quote(task.failure.message) if task.failure else why
        fix = at_rest.fix(task.fix) if task.fix else None
        if fix and fix.in_tree and not (fix.accepted or fix.reason):
            events.append(ev.FixJudged(fix.id, False, reason))
        for each in (f for f in map(at_rest.finding, task.findings) if f.undecided):
            events.append(ev.Decided(each.n, Decision(act, ev.ENGINE, each.state, reason)))
    return events


def resume(review: Review, rounds: int | None) -> Events:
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


def allow_more_rounds(review: Review) -> Events:
    """Raise the round limit as `resume` would, before the review is held at it."""
    if review.hold:
        return resume(review, None) if review.hold.cause == "rounds" else []
    if review.abandoned or review.number < review.limits.rounds:
        return []
    rounds = review.number + review.settings.limits.rounds
    return [ev.Resumed(review.limits._replace(rounds=rounds))]


def end(review: Review) -> Events:
    """Give up a held request: the review ends, and says that it was not approved."""
    if status(review) != "held":
        raise Refused("Only a held review can be ended here. Submit or cancel this one.")
    if review.phase != "closing":
        return cancel(review)
    return [ev.Ended("unresolved", say("ended_held"))]


def retry(review: Review, only: str = "") -> Events:
    """Take up again all that failed, or `only` what failed with this kind of failure."""
    if review.abandoned:
        return []
    events: Events = []
    for task in review.tasks:
        if task.failure and only in ("", task.failure.kind) and (task.blocks or task.by_person):
            # A preview that a person has since asked to apply is a fix, whoever makes it now.
            is_fix = task.kind == "preview" and task.blocks
            events += steps.next_task(task, *(("fix", "fix") if is_fix else (task.kind, "")))
            events.append(
                ev.Noted(task.findings, ev.PERSON if task.by_person else ev.ENGINE, "retry")
            )
    if only:
        return [*events, ev.Retried()] if review.stall and review.stall.kind == only else events
    if review.stall or review.round.failed or review.limited or review.retry_at:
        events.append(ev.Retried())
    if review.round.failed and not (review.round.answers or unanswered(review)):
        events.append(ev.Entered("opening"))  # nobody has seen the old snapshot, so take a new one
    return events


def cancel(review: Review) -> Events:
    if review.abandoned:
        return []
    if review.outcome and status(review) == review.outcome:
        raise Refused(f"Review {review.short_id} has already ended ({review.outcome}).")
    stopped = _stopped(review, review.waiting, "cancelled", say("work_cancelled"))
    extras = (ev.TaskEnded(each.id) for each in review.tasks if not each.blocks)
    return [*stopped, *extras, ev.Ended("cancelled", say("cancelled"))]


def sealed(unchanged: bool) -> ev.Event:
    return ev.CodeUnchanged() if unchanged else ev.Ended("stale", say("stale"))


def late_reply() -> Events:
    """A live reviewer has answered after its time ran out."""
    return [ev.Retried()]


def batch_failed(review: Review, batch: Batch, failure: ev.Failure) -> Events:
    """Our own side of the work failed. Whatever it was, the work must not simply come again."""
    if batch.kind == "review":
        return [ev.Missed(batch.role, failure, final=True)]
    if batch.kind == "measure":
        return fixing.unmeasured(review, review.fix(batch.tasks[0].fix), failure)
    if batch.kind == "baseline":  # the check of the fix takes it instead
        return []
    if batch.kind == "pause":
        return [ev.RetryPlanned(0)]
    if not batch.tasks:
        return [ev.Stalled(failure)]
    tasks = current(review, batch)
    return steps.in_turn(review, tasks, lambda now, t: answers.failed(now, t, ev.ENGINE, failure))
