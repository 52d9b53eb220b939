"""The part of the fold that concerns one finding: its moves, its fixes and its extras."""

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import at_least
from reviewtui.core.review.model.fix import Fix, Stage
from reviewtui.core.review.model.patch import Change, Patch, Write
from reviewtui.core.review.model.review import Finding, HistoryEntry, Review, Wish
from reviewtui.core.review.rules.table import UNDECIDED

# The acts after which a finding that was being reworked still is.
_STILL_REWORKING = ("failed", "retry", "conflict", "patched")
_OUTDATING = ("restate", "compromise")  # advice and previews were for the finding as it was before


def apply(review: Review, event: ev.OnFinding, at: float) -> Review:
    if isinstance(event, ev.Raised):
        return _with_finding(review, _raised(review, event, at))
    finding = review.finding(event.n)
    match event:
        case ev.Moved():
            finding = _moved(review, event, at)
            if event.follows:
                leader = review.finding(event.follows)._replace(leads=True)
                return _with_finding(_with_finding(review, finding), leader)
            if event.act in ("done", "edit"):  # no part of a fix that others shared before an undo
                for each in (f for f in review.followers(finding) if f.undecided):
                    review = _with_finding(review, each._replace(follows=0))
        case ev.Watching() | ev.Proposed():
            finding = _attempted(finding, event)
        case ev.Written() | ev.Reformatted() | ev.Unformatted():
            return _written(review, event)
        case ev.Wished():
            wish = Wish(event.task, review.seq, review.number, event.by == ev.PERSON, event.note)
            others = (each for each in finding.wishes if each.task != event.task)
            preview = None if event.task == "preview" else finding.preview
            finding = finding._replace(wishes=(*others, wish), preview=preview)
        case ev.WishEnded():
            finding = _wish_ended(finding, event.task, event.failure)
        case ev.Refreshed():
            preview = finding.preview if event.claim.edits == finding.claim.edits else None
            finding = finding._replace(claim=event.claim, anchor=event.anchor, preview=preview)
        case ev.Advised():
            finding = finding._replace(advice=event.advice)
        case ev.Previewed():
            finding = finding._replace(preview=event.preview)
        case ev.Proved():
            finding, fix = _take(finding, "applied")
            return _with_fix(review, finding, fix.with_proof(event.proof))
    return _with_finding(review, finding)


def confirmed(review: Review, n: int) -> Review:
    finding, fix = _take(review.finding(n), "applied")
    return _with_fix(review, finding, fix._replace(confirmed=True))


def checked(review: Review, event: ev.Checked) -> Review:
    for finding in (each for each in map(review.finding, event.findings) if each.fixes):
        finding, fix = _take(finding)
        others = (each for each in fix.patch.checks if each.name != event.check.name)
        patch = fix.patch._replace(checks=(*others, event.check))
        review = _with_fix(review, finding, fix._replace(patch=patch))
    return review


def grouped(review: Review, event: ev.Grouped) -> Review:
    group = min(event.findings) if event.findings[1:] else 0
    for each in map(review.finding, event.findings):
        follows = each.follows if each.follows in event.findings or not each.undecided else 0
        placed = each.placed or event.by == ev.PERSON
        review = _with_finding(review, each._replace(group=group, placed=placed, follows=follows))
    return review


def _with_finding(review: Review, finding: Finding) -> Review:
    findings = (*review.findings[: finding.n - 1], finding, *review.findings[finding.n :])
    if finding.leads:
        findings = tuple(
            each._replace(shared=finding.fix) if each.follows == finding.n else each
            for each in findings
        )
    return review._replace(findings=findings)


def _wish_ended(finding: Finding, task: str, failure: ev.Failure | None = None) -> Finding:
    wishes = (
        each._replace(ended=True, failure=failure) if each.task == task else each
        for each in finding.wishes
    )
    return finding._replace(wishes=tuple(wishes))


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
    # A plain `fix` takes the preview that is under way, so that it is not paid for twice.
    awaits_preview = event.act == "fix" and not event.note
    if finding.wants("preview") and event.state not in UNDECIDED and not awaits_preview:
        finding = _wish_ended(finding, "preview")
    if event.act in _OUTDATING:
        finding = finding._replace(advice=None, preview=None)
    revises = event.act == "done" and finding.state in ("fixed", "flagged")
    goes_on = finding.reworks and event.act in _STILL_REWORKING
    return finding._replace(
        reworks=revises or goes_on or event.act in ("repair", "revise"),
        preview=None if event.todo in ("apply", "check") else finding.preview,
        follows=event.follows or finding.follows * (event.state == finding.state),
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
    elif finding.revised and (event.state in ("flagged", "fixed") or event.todo == "undo"):
        finding, fix = _take(finding, "applied")  # the revision came to nothing
    elif (
        event.act != "follows"
        and finding.fixes
        and {finding.state, event.state} == {"flagged", "fixed"}
    ):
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
            if fix.patch.step and not fix.removed:  # one id, so that one undo takes back both
                finding, old = _take(finding, "applied")
                finding = finding._replace(fixes=(*finding.fixes, old._replace(stage="revised")))
                fix = fix._replace(stage="applied", id=old.id, formatting=old.formatting)
            else:
                fix = fix._replace(stage="applied", id=review.seq)
            write = Write(fix.id, event.n, number, event.changes, False)
        case ev.Written():
            finding, fix = _take(finding, "applied")
            back = tuple(Change(each.path, each.after, each.before) for each in event.changes)
            fix = fix._replace(stage="undone", removed=back, confirmed=False, proof=None)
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
            partial=event.partial,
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
        partial=old.partial and event.partial,
    )
    if number not in old.rounds:
        finding = finding._replace(advice=None, preview=None, wishes=())
    if old.state in ("skipped", "refuted") and number not in old.rounds:
        return finding  # the decision was about the claim as it was worded then
    return finding._replace(claim=event.claim._replace(severity=worst), anchor=event.anchor)
