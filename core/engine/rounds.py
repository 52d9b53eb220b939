"""The steps that open, seal and close a round."""

from reviewtui.core.engine import project_check
from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.engine.measuring import static_checks
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.engine.writing import tree_lock
from reviewtui.core.repo import diffs, patching, snapshots
from reviewtui.core.review import events as ev
from reviewtui.core.review import results
from reviewtui.core.review.patches import Change, Check, unaccounted
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.steps import pending

STALE = ev.Ended("stale", "The code moved under the frozen review. A new review is needed.")


def opened_event(workspace: Workspace, number: int, change: diffs.Reviewed) -> ev.RoundOpened:
    ledger = workspace.ledger
    diff = ledger.put(change.diff) if change.diff else ""
    snapshot = change.snapshot.save(ledger)
    return ev.RoundOpened(
        number, snapshot, change.files, diff, change.added, change.removed, change.left_out
    )


def reviews_commit(review: Review) -> bool:
    """The first round of --commit sees that commit alone; later ones see the work tree."""
    return review.settings.target.commit is not None and review.number == 1


def reviewed_snapshot(workspace: Workspace, review: Review) -> snapshots.Snapshot:
    """The code as this round's reviewers get it."""
    if reviews_commit(review):
        return snapshots.Snapshot(review.settings.target.commit, {})
    if not review.round.opened.snapshot:  # a round that forge ran
        return snapshots.take(workspace.git, workspace.ledger)
    return snapshots.load(review.round.opened.snapshot, workspace.ledger)


def _collect(job: Job, first: bool) -> diffs.Reviewed:
    git, review = job.workspace.git, job.review
    also = {*review.files, *review.patched_files}
    return diffs.collect(git, job.ledger, review.settings.target, git.status(), first, also)


def _if_still_due(job: Job, *events: ev.Event) -> None:
    """A decision made meanwhile may have put other work first; then this step comes again."""
    began = job.review
    job.record(
        lambda now: events if job.step in pending(now) and now.writes == began.writes else []
    )


def open_round(job: Job) -> None:
    review = job.review
    number = review.number + (review.round.closed is not None)
    if not (review.settings.target.commit and number == 1):
        require_same_branch(job.workspace, review)
    with tree_lock(job.workspace, job.cancel):
        change = _collect(job, first=number == 1)
    # Fixes that took the whole change back leave no diff, and are still to be confirmed.
    change = change._replace(files=change.files or review.files)
    _if_still_due(job, opened_event(job.workspace, number, change))


def seal(job: Job) -> None:
    moved = not reviews_commit(job.review) and snapshots.since(
        job.workspace.git, job.ledger, reviewed_snapshot(job.workspace, job.review)
    )
    _if_still_due(job, STALE if moved else ev.Sealed())


def close_round(job: Job) -> None:
    """Compare the whole tree with the round's start, whatever the fixes say of themselves."""
    review, git = job.review, job.workspace.git
    if not review.round.opened.snapshot:  # forge kept none, and its author asked for a re-review
        _if_still_due(job, ev.RoundClosed(True, review.scope))
        return
    with tree_lock(job.workspace, job.cancel):
        changes = snapshots.since(
            git, job.ledger, snapshots.load(review.round.opened.snapshot, job.ledger)
        )
        files = _collect(job, first=False).files if review.workflow.watch_scope else ()
        gone = [each for each in review.findings if _fix_is_gone(job, each)]
        if changes or gone:
            require_same_branch(job.workspace, review)
        stray = unaccounted(changes, review.round_writes)
        checks = _checks_on(job, stray) if stray else ()
    reviewed = {*review.files, *(c.path for each in review.round_writes for c in each.changes)}
    changed = any(each.path in reviewed for each in changes)
    closed = ev.RoundClosed(changed, files, tuple(each.path for each in stray), checks)
    _if_still_due(job, *(event for each in gone for event in results.reverted(each)), closed)


def _fix_is_gone(job: Job, finding: Finding) -> bool:
    if finding.state != "fixed" or not finding.applied:
        return False
    write = next(each for each in job.review.writes if each.patch == finding.applied[-1])
    return patching.is_absent(job.workspace.root, write.changes, job.ledger)


def _checks_on(job: Job, stray: list[Change]) -> tuple[Check, ...]:
    static = static_checks(job.workspace, job.config, job.review, stray, "")
    return (*static, project_check.against_baseline(job, stray)) if job.config.check else static
