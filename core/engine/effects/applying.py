"""The steps that put a fix into the user's tree, and take it out again."""

import contextlib
from collections.abc import Callable
from functools import partial

from reviewtui.core.engine.effects.tree_writer import TreeMoved, tree_lock, write
from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.repo import patching
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Change
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.rules import fixing


def _rewrite(
    job: Job,
    plan: Callable[[Review, Finding], list[Change]],
    events: Callable[[Review, Finding, tuple[Change, ...]], list[ev.Event]],
) -> bool:
    """The caller holds the tree's lock. Raises PatchConflict."""
    (n,) = job.step.findings

    def wanted(review: Review) -> bool:
        return review.finding(n).todo == job.step.task

    def decide(made: tuple[Change, ...], review: Review) -> list[ev.Event]:
        return events(review, review.finding(n), made)

    while wanted(review := job.ledger.load(job.review.id)):
        made = tuple(plan(review, review.finding(n)))
        with contextlib.suppress(TreeMoved):  # the user saved a file just then: merge again
            return write(job.checkout, review.id, made, wanted, partial(decide, made))
    return False


def apply(job: Job) -> None:
    def changes(_: Review, finding: Finding) -> list[Change]:
        wanted = (finding.fix.removed or finding.fix.patch.to_write) if finding.fix else ()
        return patching.applying(job.checkout.root, wanted, job.ledger)

    with tree_lock(job.checkout, job.cancel):
        require_same_branch(job.checkout, job.review)
        try:
            _rewrite(job, changes, fixing.applied)
        except patching.PatchConflict as conflict:
            path = conflict.path
            job.record(job.for_each(lambda now, each: [fixing.conflicted(now, each, path)]))


def undo(job: Job) -> None:
    def changes(review: Review, finding: Finding) -> list[Change]:
        return patching.undoing(job.checkout.root, review.writes, finding.applied[-1], job.ledger)

    with tree_lock(job.checkout, job.cancel):
        require_same_branch(job.checkout, job.review)
        try:
            if _rewrite(job, changes, lambda _, each, made: fixing.undone(each, made)):
                _unformat(job, job.step.findings[0])
        except patching.PatchConflict as conflict:
            path = conflict.path
            job.record(job.for_each(lambda _, each: [fixing.undo_conflicted(each, path)]))


def _unformat(job: Job, n: int) -> None:
    """The layout that the check changed elsewhere goes back too, unless someone has built on it."""
    fix = job.ledger.load(job.review.id).finding(n).fix
    for patch in reversed(fix.formatting if fix else ()):
        writes = job.ledger.load(job.review.id).writes
        with contextlib.suppress(patching.PatchConflict, TreeMoved):
            made = tuple(patching.undoing(job.checkout.root, writes, patch, job.ledger))
            event = ev.Unformatted(n, patch, made)
            write(job.checkout, job.review.id, made, lambda _: True, lambda _: [event])  # noqa: B023
