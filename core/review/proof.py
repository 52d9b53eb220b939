"""What the runs of a fix's own tests prove. Only a real failure, then a real pass, counts."""

import re

from reviewtui.core.review.check_runs import SHOWN_OUTPUT, Run, read
from reviewtui.core.review.patches import Proof

# A test that cannot be loaded fails for any fault at all, so its failure says nothing of this one.
_NOT_LOADED = re.compile(
    r"\b(Import|ModuleNotFound|Syntax|Indentation|Load)Error\b|errors? during collection"
    r"|ERROR collecting|fixture '.*' not found|_FailedTest|Cannot find (module|package)"
    r"|ERR_MODULE_NOT_FOUND|does not provide an export|Test suite failed to run|Failed Suites"
    r"|\[(build|setup) failed\]|could not compile|COMPILATION ERROR|error TS\d+"
    r"|module '[\w.]+' has no attribute"
    r"|got an unexpected keyword argument|takes .{1,20} positional arguments? but"
)
_NONE_RAN = re.compile(
    r"(?i)no tests? (ran|found|files|to run|were run)|\bRan 0 tests|collected 0 items"
)


def doubt_of_failure(without: Run) -> str:
    """Why this run without the fix is no sign of the fault, if it is not."""
    if without.code is None or not 0 <= without.code < 128:
        return f"Without the fix the test gave no result: {without.about}."
    if _NONE_RAN.search(without.output):
        return "No test ran without the fix."
    if without.code == 0:
        return "The test passes without the fix too."
    if _NOT_LOADED.search(without.output):
        return "Without the fix the test could not be loaded, so it never met the fault."
    return ""


def doubt_of_pass(without: Run, with_fix: Run) -> str:
    if with_fix.code != 0:
        return f"The test does not pass with the fix: {with_fix.about}."
    before, after = read(without.output), read(with_fix.output)
    counted = any(kind in after.tallies for kind in ("passed", "ran", "skipped"))
    if _NONE_RAN.search(with_fix.output) or (counted and after.executed < 1):
        return "No test ran with the fix."
    if after.tallies["skipped"] > before.tallies["skipped"] or (
        counted and after.executed < before.executed
    ):
        return "Fewer tests ran with the fix than without it."
    return ""


def judge(without: Run, with_fix: Run, again: Run | None) -> Proof:
    """`again` is a second run without the fix, which tells a fault from chance or a warm-up."""
    why = doubt_of_failure(without) or doubt_of_pass(without, with_fix)
    if not why and (again is None or doubt_of_failure(again)):
        why = "Without the fix the test failed once and not again, so it may fail by chance."
    shown = (f"{each.about}\n{each.output[-SHOWN_OUTPUT:]}".strip() for each in (without, with_fix))
    return Proof(not why, why or "Its test fails without the fix and passes with it.", *shown)
