"""Running a fix's own tests in two copies of the tree: one without the fix, and one with it."""

import contextlib
import shlex
from collections.abc import Sequence

from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.engine.steps import copies
from reviewtui.core.engine.steps.tree_writer import tree_lock
from reviewtui.core.repo import patching
from reviewtui.core.review import proof
from reviewtui.core.review.fix_checks import is_test_path
from reviewtui.core.review.fixes import Fix
from reviewtui.core.review.patches import Proof
from reviewtui.core.review.transitions import fixing

FILES = "{files}"


def prove(job: Job) -> None:
    job.config.require_trust("test")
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
    with contextlib.ExitStack() as leases:
        with tree_lock(job.workspace, job.cancel):  # both copies are of one moment
            require_same_branch(job.workspace, job.review)
            writes = job.ledger.load(job.review.id).writes
            undo = patching.undoing(job.workspace.root, writes, fix.id, job.ledger)
            code = [each for each in undo if not is_test_path(each.path)]
            unfixed, fixed = (leases.enter_context(copies.leased(job, c)) for c in (code, []))
        without, with_fix = (copies.run(job, command, root) for root in (unfixed, fixed))
        doubted = proof.doubt_of_failure(without) or proof.doubt_of_pass(without, with_fix)
        return proof.judge(
            without, with_fix, None if doubted else copies.run(job, command, unfixed)
        )


def _filled(command: str | list[str], tests: Sequence[str]) -> str | list[str]:
    files = [f"./{each}" if each[0] in "-@" else each for each in tests]  # never an option
    if isinstance(command, str):
        return command.replace(FILES, shlex.join(files))
    return [word for each in command for word in (files if each == FILES else [each])]
