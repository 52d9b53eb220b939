"""Running a fix's own tests on one snapshot of the tree, without the fix and with it."""

import shlex
from collections.abc import Sequence

from reviewtui.core.engine.job import Job
from reviewtui.core.engine.steps import runs
from reviewtui.core.repo import patching
from reviewtui.core.review import proof
from reviewtui.core.review.fix_checks import is_test_path
from reviewtui.core.review.fixes import Fix
from reviewtui.core.review.patches import Proof
from reviewtui.core.review.transitions import fixing

FILES = "{files}"


def prove(job: Job) -> None:
    job.config.require_trust("test", "sandbox")
    fix = job.findings[0].in_tree
    try:
        found = _proof(job, fix) if fix and job.config.test else Proof(False, "No `test` is set.")
    except patching.PatchConflict as conflict:
        found = Proof(False, f"The fix cannot be told apart from later changes to {conflict.path}.")
    job.record(job.for_each(lambda _, each: fixing.proved(each, found)))


def _proof(job: Job, fix: Fix) -> Proof:
    if FILES not in (template := job.config.test or ""):  # of a list: as a word of its own
        return Proof(False, f"`test` has no {FILES}, so it cannot run the fix's own tests.")
    command = _filled(template, fix.patch.tests)
    fixed = runs.code_now(job)
    if fixed.lacks({fix.id}):
        return Proof(False, "The fix is no longer in the files.")
    unfixed = fixed.changed(c for c in fixed.undoing(fix.id) if not is_test_path(c.path))
    without, _ = runs.run(job, command, unfixed, "test without the fix")
    with_fix, _ = runs.run(job, command, fixed, "test with the fix")
    if proof.doubt_of_failure(without) or proof.doubt_of_pass(without, with_fix):
        return proof.judge(without, with_fix, None)
    again, _ = runs.run(job, command, unfixed, "test without the fix, again")
    return proof.judge(without, with_fix, again)


def _filled(command: str | list[str], tests: Sequence[str]) -> str | list[str]:
    files = [f"./{each}" if each[0] in "-@" else each for each in tests]  # never an option
    if isinstance(command, str):
        return command.replace(FILES, shlex.join(files))
    return [word for each in command for word in (files if each == FILES else [each])]
