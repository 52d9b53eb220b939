"""State as a pure fold of events. It records what they say, and decides nothing."""

from collections.abc import Iterable

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import fold_findings, fold_fixes
from reviewtui.core.review.model.agent_names import named
from reviewtui.core.review.model.message import NO_REASON
from reviewtui.core.review.model.review import Call, Review, Round


def begin(review_id: str, event: ev.Started, at: float) -> Review:
    settings = event.settings
    return Review(
        review_id,
        settings,
        at,
        at,
        settings.workflow,
        settings.mode,
        settings.limits,
        settings.first_agents,
    )


def after(review: Review, events: Iterable[ev.Event]) -> Review:
    """The review as it will be once these events are recorded."""
    for event in events:
        review = apply(review, event, review.updated)
    return review


def apply(review: Review, event: ev.Event, at: float) -> Review:
    return record(review._replace(seq=review.seq + 1, updated=at), event)


def record(review: Review, event: ev.Event) -> Review:
    """`review` has the event's number and time already."""
    if isinstance(event, ev.OnFinding):
        return fold_findings.on_finding(review, event)
    if isinstance(event, ev.OnTask):
        return fold_findings.on_task(review, event)
    if isinstance(event, ev.OnFix):
        return fold_fixes.on_fix(review, event)
    if isinstance(event, ev.OnTree):
        return fold_fixes.on_tree(review, event)
    if isinstance(event, ev.OnRound):
        review = fold_fixes.with_evidence(review, event)
        return _with_round(review, _on_round(review.round, event, len(review.writes)))
    at = review.updated
    match event:
        case ev.Baselined():
            return review._replace(baselines=(*review.baselines, event))
        case ev.RoundOpened():
            again = review.number == event.number
            this = Round(event, review.workflow, at, len(review.writes))
            if again:
                this = this._replace(misses=review.round.misses, note=review.round.note)
            return review._replace(
                rounds=(*review.rounds[: -1 if again else None], this),
                scope=review.scope or event.files,
                phase="reviewing",
                reason=NO_REASON,
            )
        case ev.CallStarted():
            limited = tuple(each for each in review.limited if each[0] != event.agent)
            calls = (*review.calls, Call(event, review.number, at))
            return review._replace(calls=calls, limited=limited)
        case ev.CallEnded():
            if event.failure and event.failure.kind == "limit":
                made = (c for c in review.calls if c.request.key == event.key and not c.result)
                hit = ((call.request.agent, event.failure) for call in made)
                review = review._replace(limited=(*review.limited, *hit))
            return review._replace(calls=tuple(_ended(call, event, at) for call in review.calls))
        case ev.Entered():
            if event.phase == "closing":
                review = _with_round(review, review.round._replace(closed=None))
            return review._replace(phase=event.phase, reason=event.reason, outcome=None)
        case ev.TakenOver():
            return review._replace(mode="interactive")
        case ev.Switched():
            return review._replace(workflow=event.workflow, limits=event.limits)
        case ev.Held():
            return review._replace(hold=event)
        case ev.Resumed():
            if review.hold and review.hold.cause == "scope" and review.round.closed:
                review = review._replace(scope=review.round.closed.files)
            return review._replace(hold=None, limits=event.limits)
        case ev.Stalled():
            return review._replace(stall=event.failure)
        case ev.Retried():
            review = _with_round(review, review.round._replace(failed=()))
            return review._replace(stall=None, limited=(), retry_at=0)
        case ev.RetryPlanned():
            return review._replace(retry_at=event.at)
        case ev.Assigned():
            agents = review.agents
            if getattr(agents, event.part) == event.instead_of:
                agents = agents._replace(**{event.part: named(event.agent)})
            return review._replace(agents=agents, assigned=(*review.assigned, event))
        case ev.Ended():
            return review._replace(
                outcome=event.outcome, reason=event.reason, phase="deciding", hold=None
            )
        case ev.Started():
            raise ValueError("a review starts once")


def _ended(call: Call, event: ev.CallEnded, at: float) -> Call:
    if call.result is not None or call.request.key != event.key:
        return call
    # Nobody knows when a killed worker stopped, so the time until the next one is not counted.
    killed = event.failure is not None and event.failure.kind == "killed"
    return call._replace(ended=call.started if killed else at, result=event)


def _with_round(review: Review, current: Round) -> Review:
    return review._replace(rounds=(*review.rounds[:-1], current))


def _on_round(current: Round, event: ev.OnRound, writes: int) -> Round:
    match event:
        case ev.Reviewed():
            return current._replace(
                answers=(*(each for each in current.answers if each.role != event.role), event),
                failed=tuple(each for each in current.failed if each.role != event.role),
            )
        case ev.Missed():
            answers = tuple(each for each in current.answers if each.role != event.role)
            failed = (*current.failed, event) if event.final else current.failed
            return current._replace(answers=answers, misses=(*current.misses, event), failed=failed)
        case ev.CheckRan():
            return current._replace(checks=(*current.checks, event.check), checked_writes=writes)
        case ev.CodeUnchanged():
            return current._replace(sealed=True)
        case ev.NoteLeft():
            return current._replace(note=event.note)
        case ev.RoundClosed():
            return current._replace(closed=event)
