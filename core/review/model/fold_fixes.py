"""The part of the fold that records fixes, and their writes to the user's tree."""

from bisect import bisect_left
from typing import TypeVar

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.message import NO_REASON
from reviewtui.core.review.model.patch import Change, Write
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task

T = TypeVar("T", Fix, Task)


def with_id(items: tuple[T, ...], item: T, present: bool = True) -> tuple[T, ...]:
    """`items`, which are sorted by id, with this one put in, replaced or taken out."""
    at = bisect_left(items, item.id, key=lambda each: each.id)
    known = at < len(items) and items[at].id == item.id
    return items[:at] + ((item,) if present else ()) + items[at + known :]


def with_fix(review: Review, fix: Fix) -> Review:
    for finding in map(review.finding, fix.findings):
        review = review.with_finding(finding._replace(fixes=with_id(finding.fixes, fix)))
    return review._replace(fixes=with_id(review.fixes, fix))


def on_fix(review: Review, event: ev.OnFix) -> Review:
    if isinstance(event, ev.FixBegun):
        return with_fix(review, Fix(len(review.fixes) + 1, event.findings, event.note))
    fix = review.fix(event.fix)
    match event:
        case ev.EditStarted():
            fix = fix._replace(snapshot=event.snapshot)
        case ev.EditEnded():
            fix = fix._replace(snapshot="")
        case ev.PatchMade():
            fix = fix._replace(attempts=(*fix.attempts, event.patch))
        case ev.PreviewChecked():
            fix = fix._replace(trial=event.check)
        case ev.PreviewOutdated():
            fix = fix._replace(stage="outdated")
        case ev.FixProved():
            fix = fix.with_checks(*event.proof.faults)._replace(proof=event.proof)
        case ev.FixJudged():
            fix = fix._replace(accepted=event.accepted, reason=event.reason, kept=event.kept)
            fix = fix._replace(judged=len(fix.attempts))
        case ev.FixDoubted():
            fix = fix._replace(confirmed=False, gone=fix.gone or event.gone)
    return with_fix(review, fix)


def with_evidence(review: Review, event: ev.OnRound) -> Review:
    if isinstance(event, ev.CheckRan) and event.fix:
        return with_fix(review, review.fix(event.fix).with_checks(event.check))
    for n in event.resolved if isinstance(event, ev.Reviewed) else ():
        review = with_fix(review, review.finding(n).applied[-1]._replace(confirmed=True))
    return review


def on_tree(review: Review, event: ev.OnTree) -> Review:
    """Evidence is for one attempt in one tree, so none outlasts a write of the fix."""
    fix = review.fix(event.fix)
    fresh = fix._replace(accepted=False, reason=NO_REASON, proof=None, confirmed=False, gone=False)
    changes = (event.change,) if isinstance(event, ev.FixFormatted) else event.changes
    write = Write(fix.write, fix.findings[0], review.number, changes, undo=False)
    match event:
        case ev.FixApplied():
            if fix.stage != "undone":
                fresh = fresh._replace(landed=(*fix.landed, len(fix.attempts) - 1), kept=NO_REASON)
            if not fix.in_tree:  # a revision keeps the id, so that one undo takes back all
                write = write._replace(patch=review.seq)
            fix = fresh._replace(stage="applied", write=write.patch)
        case ev.FixUndone():
            back = tuple(Change(each.path, each.after, each.before) for each in changes)
            fix = fresh._replace(stage="undone", removed=back, undone_at=review.seq)
            write = write._replace(undo=True)
            review = review._replace(baselines=review.baselines[:1])
        case ev.TestsWritten():
            fix = fresh.with_patch(event.patch)
        case ev.FixFormatted(apart=True):
            write = write._replace(patch=review.seq)
            fix = fix._replace(formatting=(*fix.formatting, review.seq))
        case ev.FormattingUndone():
            write = write._replace(patch=event.write, undo=True)
            fix = fix._replace(formatting=tuple(i for i in fix.formatting if i != event.write))
    return with_fix(review, fix)._replace(writes=(*review.writes, write))
