"""Taking a fix out of the user's tree."""

import contextlib
from collections.abc import Sequence

from reviewtui.core.engine.effects.tree_writer import rewrite
from reviewtui.core.engine.site import Decide
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.repo import patching
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Change, Write
from reviewtui.core.review.rules import fixing


def run(job: Job) -> None:
    site, fix = job.site, job.fix

    def plan(writes: Sequence[Write]) -> tuple[Sequence[Change], Decide]:
        draft, writes = patching.Draft(site.checkout.root, site.ledger), list(writes)

        def take_out(write: int) -> tuple[Change, ...]:
            made = tuple(patching.taking_out(draft.entry, writes, write, site.ledger))
            draft.take(made)
            writes.append(Write(write, 0, 0, made, undo=True))
            return made

        own, layout = take_out(fix.write), []
        # The layout that the check changed elsewhere goes too, unless someone has built on it.
        for write in reversed(fix.formatting):
            with contextlib.suppress(patching.PatchConflict):
                layout.append(ev.FormattingUndone(fix.id, write, take_out(write)))
        return [*draft.changed.values()], job.each(
            lambda now, t: [*fixing.undone(now, t, own), *layout]
        )

    try:
        rewrite(site, job.batch, plan)
    except patching.PatchConflict as conflict:
        path = conflict.path
        job.finish(job.each(lambda now, task: fixing.undo_conflicted(now, task, path)))
