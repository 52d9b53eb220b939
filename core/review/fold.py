"""State as a pure fold of events. No rule is applied here."""

from reviewtui.core.review import events as ev
from reviewtui.core.review.claims import at_least
from reviewtui.core.review.patches import Write
from reviewtui.core.review.state import Call, Finding, HistoryEntry, Review, Round


def begin(review_id: str, event: ev.Started, at: float) -> Review:
    settings = event.settings
    return Review(review_id, settings, at, at, settings.workflow, settings.mode, settings.limits)


def apply(review: Review, event: ev.Event, at: float) -> Review:
    review = review._replace(seq=review.seq + 1, updated=at)
    match event:
        case ev.Raised() | ev.Moved() | ev.Watching() | ev.Proposed() | ev.Written():
            return _apply_to_finding(review, event, at)
        case ev.Reviewed() | ev.Missed() | ev.Sealed() | ev.RoundClosed():
            return _with_round(review, _apply_to_round(review.round, event))
        case ev.RoundOpened():
            again = review.number == event.number
            misses = review.round.misses if again else ()
            this = Round(event, review.workflow, at, len(review.writes), misses=misses)
            return review._replace(
                rounds=(*review.rounds[: -1 if again else None], this),
                scope=review.scope or event.files,
                phase="reviewing",
                reason="",
            )
        case ev.CallStarted():
            return review._replace(calls=(*review.calls, Call(event, review.number, at)))
        case ev.CallEnded():
            return review._replace(calls=tuple(_ended(call, event, at) for call in review.calls))
        case ev.Checked():
            for n in event.findings:
                finding = review.finding(n)
                if patch := finding.patch:
                    others = (each for each in patch.checks if each.name != event.check.name)
                    patch = patch._replace(checks=(*others, event.check))
                    review = _with_finding(review, finding._replace(patch=patch))
            checks = (*review.round.checks, event.check)
            return _with_round(review, review.round._replace(checks=checks))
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
            return _with_round(review, review.round._replace(failed=()))._replace(stall=None)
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


def _with_finding(review: Review, finding: Finding) -> Review:
    findings = review.findings
    return review._replace(findings=(*findings[: finding.n - 1], finding, *findings[finding.n :]))


def _apply_to_round(
    current: Round, event: ev.Reviewed | ev.Missed | ev.Sealed | ev.RoundClosed
) -> Round:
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
        case ev.Sealed():
            return current._replace(sealed=True)
        case ev.RoundClosed():
            return current._replace(closed=event)


def _apply_to_finding(
    review: Review, event: ev.Raised | ev.Moved | ev.Watching | ev.Proposed | ev.Written, at: float
) -> Review:
    if isinstance(event, ev.Raised):
        return _with_finding(review, _raised(review, event, at))
    finding = review.finding(event.n)
    match event:
        case ev.Moved():
            text = (
                event.note
                if event.note and event.reason == finding.reason
                else event.reason or event.note
            )
            entry = HistoryEntry(at, review.number, event.by, event.act, event.state, text)
            finding = finding._replace(
                state=event.state,
                reason=event.reason,
                todo=event.todo,
                ticket=review.seq,
                requested=event.by == ev.PERSON or (finding.requested and bool(finding.todo)),
                note=event.note,
                suggestion=event.suggestion or finding.suggestion,
                failure=event.failure,
                failed_todo=finding.todo if event.failure else None,
                history=(*finding.history, entry),
            )
        case ev.Watching():
            finding = finding._replace(watching=event.snapshot)
        case ev.Proposed():
            finding = finding._replace(patch=event.patch)
        case ev.Written():
            patch = finding.applied[-1] if event.undo else review.seq
            applied = finding.applied[:-1] if event.undo else (*finding.applied, patch)
            finding = finding._replace(applied=applied)
            write = Write(patch, event.n, review.number, event.changes, event.undo)
            review = review._replace(writes=(*review.writes, write))
    return _with_finding(review, finding)


def _raised(review: Review, event: ev.Raised, at: float) -> Finding:
    number = review.number
    if event.n > len(review.findings):
        entry = HistoryEntry(at, number, event.role, "raised", "open", "")
        return Finding(
            event.n,
            event.claim,
            event.anchor,
            (event.role,),
            (number,),
            ticket=review.seq,
            remembered=event.remembered,
            history=(entry,),
        )
    old = review.finding(event.n)
    entry = HistoryEntry(at, number, event.role, "raised again", old.state, event.claim.title)
    worst = old.severity if at_least(old.severity, event.claim.severity) else event.claim.severity
    finding = old._replace(
        roles=tuple(dict.fromkeys((*old.roles, event.role))),
        rounds=tuple(dict.fromkeys((*old.rounds, number))),
        history=(*old.history, entry),
    )
    if old.state in ("skipped", "refuted") and number not in old.rounds:
        return finding  # the decision was about the claim as it was worded then
    return finding._replace(claim=event.claim._replace(severity=worst), anchor=event.anchor)
