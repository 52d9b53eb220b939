"""Putting a fix into the user's tree."""

from collections.abc import Sequence

from reviewtui.core.engine.effects.tree_writer import rewrite
from reviewtui.core.engine.site import Decide
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.repo import patching
from reviewtui.core.review.model.patch import Change, Write
from reviewtui.core.review.rules import fixing


def run(job: Job) -> None:
    site = job.site

    def plan(writes: Sequence[Write]) -> tuple[Sequence[Change], Decide]:
        made = tuple(patching.applying(site.checkout.root, job.fix.to_write, site.ledger))
        return made, job.each(lambda now, task: fixing.applied(now, task, made))

    try:
        rewrite(site, job.batch, plan)
    except patching.PatchConflict as conflict:
        path = conflict.path
        job.finish(job.each(lambda now, task: fixing.conflicted(now, task, path)))
