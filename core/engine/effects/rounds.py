"""The steps that open, seal and close a round."""

from reviewtui.core.engine import agent_choice, holding, outgoing, queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.job import Job, origin_of, require_same_branch
from reviewtui.core.repo import diffs, history, patching
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.files import is_unread
from reviewtui.core.repo.filters import Filters
from reviewtui.core.repo.git import Status
from reviewtui.core.repo.git_diffs import submodule_commits
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Blobs, Change, Snapshot, same, unaccounted
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.model.terms import HeldTerms
from reviewtui.core.review.rules import fixing, review_actions
from reviewtui.core.review.rules.scheduler import pending
from reviewtui.core.text import patch_text


def stored_event(
    checkout: Checkout, tree: Tree, number: int, change: diffs.Reviewed, commit: str | None = None
) -> ev.RoundOpened:
    """The event, with its diff masked and in the ledger."""
    outgoing.learn_sides(checkout, tree, change.base, commit, change.diff)
    return opened_event(checkout.ledger, number, change, checkout.ledger.put_text(change.diff))


def opened_event(blobs: Blobs, number: int, change: diffs.Reviewed, diff: str) -> ev.RoundOpened:
    return ev.RoundOpened(
        number,
        change.snapshot.save(blobs),
        change.files,
        diff,
        *patch_text.counts(change.diff),
        change.left_out,
        change.base or "",
        change.unsent,
        change.staged_apart,
    )


def reviews_commit(review: Review) -> bool:
    """The first round of --commit sees that commit alone; later ones see the work tree."""
    return review.settings.target.commit is not None and review.number == 1


def reviewed_snapshot(tree: Tree, review: Review) -> Snapshot:
    """The code as this round's reviewers get it."""
    if reviews_commit(review):
        return Snapshot(review.settings.target.commit, {})
    if not review.round.opened.snapshot:  # a round that forge ran
        return tree.snapshot()
    return Snapshot.load(review.round.opened.snapshot, tree.blobs)


def _collect(job: Job, tree: Tree, status: Status, first: bool) -> diffs.Reviewed:
    review, target = job.review, job.review.settings.target
    own = history.Change(target.base)
    if target.kind in ("diff", "branch"):
        own = history.own_change(tree.git, target, origin_of(job.checkout, review), status.head)
    also = {*review.files, *review.patched_files}
    root, target = job.checkout.root, target._replace(base=own.base)
    denied = agent_choice.denied_to_all(job.config, review.settings, root, review.reviewers)
    return diffs.collect(tree, target, status, first, also, own.theirs, denied)


def _if_still_due(job: Job, *events: ev.Event) -> None:
    """A decision made meanwhile may have put other work first; then this step comes again."""
    began = job.review
    job.record(
        lambda now: events if job.step in pending(now) and now.writes == began.writes else []
    )


def open_round(job: Job) -> None:
    review = job.review
    number = review.number + (review.round.closed is not None)
    with tree_lock(job.checkout, job.cancel):
        change = _collect(job, job.tree, job.tree.git.status(), first=number == 1)
        if not (review.settings.target.commit and number == 1):
            require_same_branch(job.checkout, review)
        since = _since_last_round(job, change) if number > 1 else ""
    commit = review.settings.target.commit if number == 1 else None
    opened = stored_event(job.checkout, job.tree, number, change, commit)
    held = _held(job, change)
    _if_still_due(job, opened._replace(empty=not change.files, since=since, held=held))


def _held(job: Job, change: diffs.Reviewed) -> HeldTerms | None:
    """Commits that came in since the last round may change the terms too."""
    settings, first = job.review.settings, job.review.rounds[0].opened
    began = Snapshot.load(first.snapshot, job.ledger) if first.snapshot else Snapshot(None, {})
    # The snapshot has the committed files under review too, and those that were held stay so.
    own = {
        p: each for p, each in began.entries.items() if not (first.held and p in first.held.paths)
    }
    target, head = settings.target._replace(base=change.base), change.snapshot.head
    return holding.held(job.checkout, target, head, settings.ignore_repo_config, own)


def _since_last_round(job: Job, change: diffs.Reviewed) -> str:
    """The key of the diff between the files that the last round sent and those of this one."""
    last = next(each for each in reversed(job.review.rounds) if each.closed)
    if not last.opened.snapshot:
        return ""
    began, tree = Snapshot.load(last.opened.snapshot, job.ledger), job.tree
    left_out = {each.rpartition(" (")[0] for each in (*change.left_out, *last.opened.left_out)}
    sent = {*change.files, *last.opened.files} - left_out - {*change.unsent}
    sent -= Filters(tree.git).among(sent)  # their earlier bytes were not kept
    changes = tree.stored((c for c in tree.since(began) if c.path in sent), began, lambda *_: None)
    known = [each for each in changes if not (is_unread(each.before) or is_unread(each.after))]
    shown = outgoing.files(job.checkout)
    return job.ledger.put_text(queries.changes_diff(job.ledger, known, shown))


def edited_in_place(job: Job) -> tuple[str, ...]:
    """What changed while a live reviewer had the user's tree. Nothing says who changed it."""
    if not job.review.round.opened.snapshot:
        return ()
    began = Snapshot.load(job.review.round.opened.snapshot, job.ledger)
    writes = job.ledger.load(job.review.id).round_writes
    return tuple(each.path for each in unaccounted(job.tree.since(began), writes))


def seal(job: Job) -> None:
    tree, review = job.tree, job.review
    moved = not reviews_commit(review) and tree.since(reviewed_snapshot(tree, review))
    _if_still_due(job, review_actions.sealed(not moved))


def close_round(job: Job) -> None:
    """Compare the whole tree with the round's start, whatever the fixes say of themselves."""
    # Imported here, since `review` opens the first round itself and must start quickly.
    from reviewtui.core.engine.effects import project_check
    from reviewtui.core.engine.effects.patch_checks import stray_checks

    review, tree = job.review, job.tree._replace(blobs=InMemory(job.ledger))
    if not review.round.opened.snapshot:  # forge kept none, and its author asked for a re-review
        _if_still_due(job, ev.RoundClosed(True, review.scope))
        return
    with tree_lock(job.checkout, job.cancel):
        status, began = tree.git.status(), Snapshot.load(review.round.opened.snapshot, tree.blobs)
        changes, now = tree.since(began, status), _collect(job, tree, status, first=False)
        gone = [each for each in review.findings if _fix_is_gone(job, each)]
        if changes or gone:
            require_same_branch(job.checkout, review)
        if review.files and not now.files and not (reviews_commit(review) and not changes):
            _if_still_due(job, ev.RoundClosed(True, empty=True))
            return
        ours = {
            *review.files,
            *now.files,
            *(c.path for w in review.round_writes for c in w.changes),
        }
        # A file that only a commit has changed, and that is not under review, is someone else's.
        touched = {*ours, *status.dirty, *status.untracked, *began.entries}
        stray = unaccounted((c for c in changes if c.path in touched), review.round_writes)
        stray = [c for c in tree.stored(stray, began, lambda *_: None) if _is_stray(job, tree, c)]
        checks = stray_checks(tree, job.config, stray)
    checked = project_check.at_close(job, bool(stray or gone))
    joined = review.settings.target.kind in ("diff", "branch") and set(now.files) - set(
        review.files
    )
    changed = bool(joined) or any(each.path in ours for each in changes)
    changed = changed or _a_submodule_moved(job, now)
    closed = ev.RoundClosed(changed, now.files, tuple(each.path for each in stray), checks)
    reverted = (event for each in gone for event in fixing.reverted(each))
    _if_still_due(job, *reverted, *checked, closed)


def _a_submodule_moved(job: Job, now: diffs.Reviewed) -> bool:
    """A snapshot holds only files, so the two diffs are compared."""
    if not (commits := submodule_commits(now.diff)) or job.review.settings.target.commit:
        return False
    return commits != submodule_commits(job.ledger.get_text(job.review.round.opened.diff))


def _is_stray(job: Job, tree: Tree, change: Change) -> bool:
    """Edits that were marked done one by one need not have been recorded in their own order."""
    writes = job.review.round_writes
    try:
        return not same(
            patching.accounted(change.path, change.before, writes, tree.blobs), change.after
        )
    except patching.PatchConflict:
        return True


def _fix_is_gone(job: Job, finding: Finding) -> bool:
    if finding.state != "fixed" or not finding.applied:
        return False
    write = next(each for each in job.review.writes if each.patch == finding.applied[-1])
    return patching.is_absent(job.checkout.root, write.changes, InMemory(job.ledger))
