"""Running a fix's own tests on one snapshot of the tree, without the fix and with it."""

import contextlib
from functools import partial

from reviewtui.core.config.load import FILES
from reviewtui.core.engine.effects import runs
from reviewtui.core.engine.effects.runs import Code, Runs
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.repo import patching
from reviewtui.core.review.checks import proof
from reviewtui.core.review.checks.check_runs import Run
from reviewtui.core.review.checks.fix_checks import is_test_path
from reviewtui.core.review.checks.new_names import Files, Versions
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.patch import Proof
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import fixing


def run(job: Job) -> None:
    job.site.config.require_trust("test", "sandbox")
    try:
        found = _proof(Runs(job.site, job.batch), job.fix)
    except patching.PatchConflict as conflict:
        found = Proof(False, f"The fix cannot be told apart from later changes to {conflict.path}.")
    job.finish(job.each(lambda now, task: fixing.proved(now, task, found)))


def _proof(run: Runs, fix: Fix) -> Proof:
    if not (command := run.site.config.test):
        return Proof(False, "No `test` is set.")
    if FILES not in command:
        return Proof(False, f"`test` has no {FILES}, so it cannot run the fix's own tests.")
    code = runs.code_now(run.site)
    if code.lacks({fix.write}):
        return Proof(False, "The fix is no longer in the files.")
    fixed = _before_the_next_fix(code, run.site.review, fix)
    undo, blobs = fixed.undoing(fix.write), code.tree.blobs
    unfixed = fixed.changed(each for each in undo if not is_test_path(each.path))

    def trial(base: Code, what: str, files: Files) -> Run:
        return run.test(fix.patch.tests, base.with_files(files), f"test {what}")

    files = [
        Versions(path, *(each and blobs.get(each.blob) for each in (before, after)))
        for path, after, before in undo
        if not any(each and each.is_link for each in (before, after))
    ]
    return proof.prove(files, proof.Trials(partial(trial, unfixed), partial(trial, fixed)))


def _before_the_next_fix(code: Code, review: Review, fix: Fix) -> Code:
    """A later fix stays in only where the user has built on it."""
    order = [each.patch for each in code.writes]
    places = [at for at, patch in enumerate(order) if patch == fix.write]
    landed = places[-1] if fix.patch.step else places[0]  # a revision builds on all before it
    applied = {each.patch for each in code.writes} - {w.patch for w in code.writes if w.undo}
    applied -= {write for each in review.fixes for write in each.formatting}
    for later in sorted(applied.difference(order[: landed + 1]), reverse=True):
        with contextlib.suppress(patching.PatchConflict):
            code = code.without({later})
    return code
