"""Closing a round: the whole tree is compared with its start, whatever the fixes say."""

from reviewtui.core.engine.effects import project_check, rounds
from reviewtui.core.engine.effects.patch_checks import stray_checks
from reviewtui.core.engine.effects.rounds import reviews_commit
from reviewtui.core.engine.effects.runs import Runs
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.site import Site, require_same_branch
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.repo import diffs, patching
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.git_diffs import submodule_commits
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.checks.harm.edited import is_test_path
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Change, Snapshot, same, unaccounted
from reviewtui.core.review.rules import fixing
from reviewtui.core.review.rules.steps import Events


def run(job: Job) -> None:
    site = job.site
    review, tree = site.review, site.tree.in_memory()
    if not review.round.opened.snapshot:  # forge kept none, and its author asked for a re-review
        job.finish(job.if_still_due(ev.RoundClosed(True, review.scope)))
        return
    with tree_lock(site.checkout, site.cancel):
        status, began = tree.git.status(), Snapshot.load(review.round.opened.snapshot, tree.blobs)
        changes, now = tree.since(began, status), rounds.collect(site, tree, status, first=False)
        gone = _reverted(site)
        if changes or gone:
            require_same_branch(site.checkout, review)
        if review.files and not now.files and not (reviews_commit(review) and not changes):
            job.finish(job.if_still_due(ev.RoundClosed(True, empty=True)))
            return
        ours = {
            *review.files,
            *now.files,
            *(c.path for w in review.round_writes for c in w.changes),
        }
        # A file that only a commit has changed, and that is not under review, is someone else's.
        touched = {*ours, *status.dirty, *status.untracked, *began.entries}
        stray = unaccounted((c for c in changes if c.path in touched), review.round_writes)
        stray = [c for c in tree.stored(stray, began) if _is_stray(site, tree, c)]
        checks = stray_checks(tree, site.config, stray)
    checked = project_check.at_close(Runs(site, job.batch), bool(stray or gone))
    joined = review.settings.target.follows_tree and set(now.files) - set(review.files)
    changed = bool(joined) or any(each.path in ours for each in changes)
    changed = changed or _a_submodule_moved(site, now)
    closed = ev.RoundClosed(changed, now.files, tuple(each.path for each in stray), checks)
    job.finish(job.if_still_due(*gone, *checked, closed))


def _a_submodule_moved(site: Site, now: diffs.Reviewed) -> bool:
    """A snapshot holds only files, so the two diffs are compared."""
    if not (commits := submodule_commits(now.diff)) or site.review.settings.target.commit:
        return False
    return commits != submodule_commits(site.ledger.get_text(site.review.round.opened.diff))


def _is_stray(site: Site, tree: Tree, change: Change) -> bool:
    """Edits that were marked done one by one need not have been recorded in their own order."""
    writes = site.review.round_writes
    try:
        return not same(
            patching.accounted(change.path, change.before, writes, tree.blobs), change.after
        )
    except patching.PatchConflict:
        return True


def _reverted(site: Site) -> Events:
    """A fix is gone once one of its files lacks it. Its new test may well have stayed."""
    review, events, blobs = site.review, [], InMemory(site.ledger)
    for fix in (f for f in review.fixes if f.in_tree and f.accepted and review.settled_by(f)):
        changes = next(each for each in review.writes if each.patch == fix.write).changes
        absent = [c.path for c in changes if patching.is_absent(site.checkout.root, [c], blobs)]
        if (wholly := len(absent) == len(changes)) or not all(map(is_test_path, absent)):
            events += fixing.reverted(review, fix, wholly)
    return events
