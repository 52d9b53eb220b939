"""The steps that put a fix into the user's tree, and take it out again."""

import contextlib
from collections.abc import Callable
from functools import partial

from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.engine.steps import project_check
from reviewtui.core.engine.steps.tree_writer import TreeMoved, tree_lock, write
from reviewtui.core.repo import patching
from reviewtui.core.review import events as ev
from reviewtui.core.review.patches import Change
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.tasks import Todo
from reviewtui.core.review.transitions import fixing


def put_in(job: Job, n: int) -> bool:
    """Apply a fix that is due. The caller holds the tree's lock. Raises PatchConflict."""

    def changes(review: Review) -> list[Change]:
        fix = review.finding(n).fix
        wanted = (fix.removed or fix.patch.to_write) if fix else ()
        return patching.applying(job.workspace.root, wanted, job.ledger)

    return _rewrite(
        job, n, "apply", changes, lambda made, now: fixing.applied(now, now.finding(n), made)
    )


def take_out(
    job: Job, n: int, todo: Todo, move: Callable[[Finding, tuple[Change, ...]], list[ev.Event]]
) -> bool:
    """Undo a finding's latest patch. The caller holds the tree's lock. Raises PatchConflict."""

    def changes(review: Review) -> list[Change]:
        patch = review.finding(n).applied[-1]
        return patching.undoing(job.workspace.root, review.writes, patch, job.ledger)

    return _rewrite(job, n, todo, changes, lambda made, now: move(now.finding(n), made))


def _rewrite(
    job: Job,
    n: int,
    todo: Todo,
    plan: Callable[[Review], list[Change]],
    events: Callable[[tuple[Change, ...], Review], list[ev.Event]],
) -> bool:
    def wanted(review: Review) -> bool:
        return review.finding(n).todo == todo

    while wanted(review := job.ledger.load(job.review.id)):
        made = tuple(plan(review))
        with contextlib.suppress(TreeMoved):  # the user saved a file just then: merge again
            return write(job.workspace, review.id, made, wanted, partial(events, made))
    return False


def apply(job: Job) -> None:
    with tree_lock(job.workspace, job.cancel):
        project_check.take_baseline(job)
        require_same_branch(job.workspace, job.review)
        try:
            put_in(job, job.step.findings[0])
        except patching.PatchConflict as conflict:
            path = conflict.path
            job.record(job.for_each(lambda now, each: [fixing.conflicted(now, each, path)]))


def undo(job: Job) -> None:
    (n,) = job.step.findings
    with tree_lock(job.workspace, job.cancel):
        require_same_branch(job.workspace, job.review)
        try:
            if take_out(job, n, "undo", fixing.undone):
                _unformat(job, n)
        except patching.PatchConflict as conflict:
            path = conflict.path
            job.record(job.for_each(lambda _, each: [fixing.undo_conflicted(each, path)]))


def _unformat(job: Job, n: int) -> None:
    """The layout that the check changed elsewhere goes back too, unless someone has built on it."""
    fix = job.ledger.load(job.review.id).finding(n).fix
    for patch in reversed(fix.formatting if fix else ()):
        writes = job.ledger.load(job.review.id).writes
        with contextlib.suppress(patching.PatchConflict, TreeMoved):
            made = tuple(patching.undoing(job.workspace.root, writes, patch, job.ledger))
            event = ev.Unformatted(n, patch, made)
            write(job.workspace, job.review.id, made, lambda _: True, lambda _: [event])  # noqa: B023
