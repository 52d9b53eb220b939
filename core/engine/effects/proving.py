"""Running a fix's own tests on one snapshot of the tree, without the fix and with it."""

import contextlib
import shlex
from collections.abc import Sequence
from functools import partial

from reviewtui.core.engine.effects import runs
from reviewtui.core.engine.effects.runs import Code
from reviewtui.core.engine.job import Job
from reviewtui.core.repo import patching
from reviewtui.core.review.checks import proof
from reviewtui.core.review.checks.check_runs import Run
from reviewtui.core.review.checks.fix_checks import is_test_path
from reviewtui.core.review.checks.new_names import Files, Versions
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.patch import Proof
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import fixing

FILES = "{files}"


def prove(job: Job) -> None:
    job.config.require_trust("test", "sandbox")
    fix = job.findings[0].in_tree
    try:
        found = _proof(job, fix) if fix and job.config.test else Proof(False, "No `test` is set.")
    except patching.PatchConflict as conflict:
        found = Proof(False, f"The fix cannot be told apart from later changes to {conflict.path}.")
    job.record(job.for_each(lambda now, each: fixing.proved(now, each, found)))


def _proof(job: Job, fix: Fix) -> Proof:
    if FILES not in (template := job.config.test or ""):  # of a list: as a word of its own
        return Proof(False, f"`test` has no {FILES}, so it cannot run the fix's own tests.")
    command = _filled(template, fix.patch.tests)
    code = runs.code_now(job)
    if code.lacks({fix.id}):
        return Proof(False, "The fix is no longer in the files.")
    fixed = _before_the_next_fix(code, job.ledger.load(job.review.id), fix)
    undo, blobs = fixed.undoing(fix.id), code.tree.blobs
    unfixed = fixed.changed(each for each in undo if not is_test_path(each.path))

    def trial(base: Code, what: str, files: Files) -> Run:
        return runs.run(job, command, base.with_files(files), f"test {what}")[0]

    files = [
        Versions(path, *(each and blobs.get(each.blob) for each in (before, after)))
        for path, after, before in undo
        if not any(each and each.is_link for each in (before, after))
    ]
    return proof.prove(files, proof.Trials(partial(trial, unfixed), partial(trial, fixed)))


def _before_the_next_fix(code: Code, review: Review, fix: Fix) -> Code:
    """A later fix stays in only where the user has built on it."""
    order = [each.patch for each in code.writes]
    places = [at for at, patch in enumerate(order) if patch == fix.id]
    landed = places[-1] if fix.patch.step else places[0]  # a revision builds on all before it
    applied = {patch for each in review.findings for patch in each.applied}
    for later in sorted(applied.difference(order[: landed + 1]), reverse=True):
        with contextlib.suppress(patching.PatchConflict):
            code = code.without({later})
    return code


def _filled(command: str | list[str], tests: Sequence[str]) -> str | list[str]:
    files = [f"./{each}" if each[0] in "-@" else each for each in tests]  # never an option
    if isinstance(command, str):
        return command.replace(FILES, shlex.join(files))
    return [word for each in command for word in (files if each == FILES else [each])]
