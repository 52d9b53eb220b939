"""State as a pure fold of events. No rule is applied here."""

from collections.abc import Iterable

from reviewtui.core.review import events as ev
from reviewtui.core.review.claims import at_least
from reviewtui.core.review.fixes import Fix, Stage
from reviewtui.core.review.patches import Change, Patch, Write
from reviewtui.core.review.state import Call, Finding, HistoryEntry, Review, Round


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
    review = review._replace(seq=review.seq + 1, updated=at)
    match event:
        case ev.Raised():
            return _with_finding(review, _raised(review, event, at))
        case ev.Refreshed():
            finding = review.finding(event.n)._replace(claim=event.claim, anchor=event.anchor)
            return _with_finding(review, finding)
        case ev.Moved():
            return _with_finding(review, _moved(review, event, at))
        case ev.Watching() | ev.Proposed():
            return _with_finding(review, _attempted(review.finding(event.n), event))
        case ev.Written() | ev.Reformatted() | ev.Unformatted():
            return _written(review, event)
        case ev.Baselined():
            return review._replace(baselines=(*review.baselines, event))
        case ev.Reviewed() | ev.Missed() | ev.Sealed() | ev.RoundClosed():
            for finding in map(review.finding, getattr(event, "resolved", ())):
                finding, fix = _take(finding, "applied")
                review = _with_fix(review, finding, fix._replace(confirmed=True))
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
            for finding in (f for f in map(review.finding, event.findings) if f.fix):
                finding, fix = _take(finding)
                others = (each for each in fix.patch.checks if each.name != event.check.name)
                patch = fix.patch._replace(checks=(*others, event.check))
                review = _with_fix(review, finding, fix._replace(patch=patch))
            checks = (*review.round.checks, event.check)
            this = review.round._replace(checks=checks, checked_writes=len(review.writes))
            return _with_round(review, this)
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


def _take(finding: Finding, stage: Stage | None = None) -> tuple[Finding, Fix]:
    """The finding without its latest fix at this stage, and that fix."""
    fixes = list(finding.fixes)
    fix = fixes.pop(max(i for i, each in enumerate(fixes) if stage in (None, each.stage)))
    return finding._replace(fixes=tuple(fixes)), fix


def _with_fix(review: Review, finding: Finding, fix: Fix) -> Review:
    return _with_finding(review, finding._replace(fixes=(*finding.fixes, fix)))


def _moved(review: Review, event: ev.Moved, at: float) -> Finding:
    finding = review.finding(event.n)
    text = event.reason or event.note
    if event.note and event.reason == finding.reason:
        text = event.note
    entry = HistoryEntry(at, review.number, event.by, event.act, event.state, text, event.reason)
    return finding._replace(
        state=event.state,
        reason=event.reason,
        todo=event.todo,
        ticket=review.seq,
        requested=event.by == ev.PERSON or (finding.requested and bool(finding.todo)),
        note=event.note,
        suggestion=event.suggestion or finding.suggestion,
        failure=event.failure,
        failed_todo=finding.todo if event.failure else None,
        fixes=_fixes_after(finding, event),
        history=(*finding.history, entry),
    )


def _fixes_after(finding: Finding, event: ev.Moved) -> tuple[Fix, ...]:
    if (event.act, event.todo) == ("redo", "apply"):
        finding, fix = _take(finding, "undone")
    elif finding.fix and {finding.state, event.state} == {"flagged", "fixed"}:
        finding, fix = _take(finding)
        fix = fix._replace(kept=event.reason if event.state == "fixed" else "")
    else:
        return finding.fixes
    return (*finding.fixes, fix)


def _attempted(finding: Finding, event: ev.Watching | ev.Proposed) -> Finding:
    fixes = [each for each in finding.fixes if each.stage != "editing"]
    if isinstance(event, ev.Proposed):
        fixes.append(Fix(event.patch))
    elif event.snapshot:
        fixes.append(Fix(Patch((), ""), "editing", snapshot=event.snapshot))
    return finding._replace(fixes=tuple(fixes))


def _written(review: Review, event: ev.Written | ev.Reformatted | ev.Unformatted) -> Review:
    finding, number = review.finding(event.n), review.number
    match event:
        case ev.Written(undo=False):
            finding, fix = _take(finding)
            fix = fix._replace(stage="applied", id=review.seq)
            write = Write(fix.id, event.n, number, event.changes, False)
        case ev.Written():
            finding, fix = _take(finding, "applied")
            back = tuple(Change(each.path, each.after, each.before) for each in event.changes)
            fix = fix._replace(stage="undone", removed=back, confirmed=False)
            write = Write(fix.id, event.n, number, event.changes, True)
            review = review._replace(baselines=review.baselines[:1])
        case ev.Reformatted():
            finding, fix = _take(finding, "applied")
            write = Write(
                review.seq if event.apart else fix.id, event.n, number, (event.change,), False
            )
            fix = fix._replace(formatting=(*fix.formatting, *[write.patch] * event.apart))
        case ev.Unformatted():
            finding, fix = _take(finding)
            fix = fix._replace(formatting=tuple(i for i in fix.formatting if i != event.patch))
            write = Write(event.patch, event.n, number, event.changes, True)
    return _with_fix(review, finding, fix)._replace(writes=(*review.writes, write))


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
    text = event.words or event.claim.title
    entry = HistoryEntry(at, number, event.role, "raised again", old.state, text, old.reason)
    worst = old.severity if at_least(old.severity, event.claim.severity) else event.claim.severity
    finding = old._replace(
        roles=tuple(dict.fromkeys((*old.roles, event.role))),
        rounds=tuple(dict.fromkeys((*old.rounds, number))),
        fixes=tuple(each._replace(confirmed=False) for each in old.fixes),
        wordings=tuple(dict.fromkeys(filter(None, (*old.wordings, event.words)))),
        history=(*old.history, entry),
    )
    if old.state in ("skipped", "refuted") and number not in old.rounds:
        return finding  # the decision was about the claim as it was worded then
    return finding._replace(claim=event.claim._replace(severity=worst), anchor=event.anchor)
