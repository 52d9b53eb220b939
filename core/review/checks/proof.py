"""Whether a fix's own tests tell the fault from its fix, found out by running them on variants.

A failure without the fix and a pass with it is not enough. The variants part what the code does
from how it reads, and from what its new parts are called.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviewtui.core.review.checks import new_names
from reviewtui.core.review.checks.check_runs import SHOWN_OUTPUT, Run, fails_alike, read
from reviewtui.core.review.checks.fix_checks import Edited, is_test_path, rewritten_tests
from reviewtui.core.review.checks.new_names import Files, Versions
from reviewtui.core.review.checks.source_tokens import with_changes_as_comments, with_comment
from reviewtui.core.review.model.patch import Proof

MOST_NAMES = 8  # that are tried one by one. Further ones are taken for the fix's own.
# How test runners report that they never got to the tests.
NOT_LOADED = re.compile(
    r"errors? during collection|fixture '.*' not found|_FailedTest|Test suite failed to run"
    r"|Failed Suites|\[(build|setup) failed\]|could not compile|COMPILATION ERROR|error TS\d+"
)
NONE_RAN = re.compile(
    r"(?i)no tests? (ran|found|files|to run|were run)|\bRan 0 tests|collected 0 items"
)
GIBBERISH = b"\n)(][}{'\"\n"
_ONLY_TEXT = "The test only reads the source as text, so it never ran the fault."


class Trials(NamedTuple):
    """Each runs the tests, given what to call the run and the files to put in place first."""

    unfixed: Callable[[str, Files], Run]  # on the code without the fix, but with its tests
    fixed: Callable[[str, Files], Run]


def prove(files: Sequence[Versions], run: Trials) -> Proof:
    sources = [each for each in files if not is_test_path(each.path)]
    tests = [each for each in files if is_test_path(each.path)]
    without, with_fix = run.unfixed("without the fix", {}), run.fixed("with the fix", {})
    why = (
        _doubt_of_pass(without, with_fix)
        or _doubt_of_files(sources, tests)
        or _doubt_of_failure(without)
        or _doubt_of_text(sources, run)
        or _doubt_of_arguments(sources, tests, run)
        or _doubt_of_names(sources, tests, without, run)
    )
    shown = [f"{each.about}\n{each.output[-SHOWN_OUTPUT:]}".strip() for each in (without, with_fix)]
    return Proof(
        not why,
        why or "Its test fails without the fix and passes with it.",
        shown[0],
        shown[1],
        failing=_fails_by_itself(tests, with_fix, run),
    )


def _doubt_of_pass(without: Run, with_fix: Run) -> str:
    before, after = read(without.output), read(with_fix.output)
    counted = any(kind in after.tallies for kind in ("passed", "ran", "skipped"))
    if NONE_RAN.search(with_fix.output) or (counted and after.executed < 1 and not with_fix.code):
        return "No test ran with the fix."
    if with_fix.code != 0:
        return f"The test does not pass with the fix: {with_fix.about}."
    if after.tallies["skipped"] > before.tallies["skipped"] or (
        counted and after.executed < before.executed
    ):
        return "Fewer tests ran with the fix than without it."
    return ""


def _doubt_of_files(sources: Sequence[Versions], tests: Sequence[Versions]) -> str:
    if not sources:
        return "The fix changes nothing but tests."
    if rewritten_tests([Edited(path, None, before, after) for path, before, after in tests]):
        return "The fix rewrites an assertion, which may now expect what is wrong."
    return ""


def _doubt_of_failure(without: Run) -> str:
    if without.code is None or not 0 <= without.code < 128:
        return f"Without the fix the test gave no result: {without.about}."
    if NONE_RAN.search(without.output):
        return "No test ran without the fix."
    if without.code == 0:
        return "The test passes without the fix too."
    if NOT_LOADED.search(without.output):
        return "Without the fix the test could not be loaded, so it never met the fault."
    return ""


def _fails_by_itself(tests: Sequence[Versions], with_fix: Run, run: Trials) -> bool:
    """Twice, and not merely as the older tests in the same files did before the fix."""
    if not with_fix.code or NONE_RAN.search(with_fix.output):
        return False
    if not run.fixed("with the fix, again", {}).code:
        return False
    older: Files = {each.path: each.before for each in tests if each.before is not None}
    return not (older and fails_alike(run.unfixed("as it was", older), with_fix))


def _doubt_of_text(sources: Sequence[Versions], run: Trials) -> str:
    """Each version gets the other's text as a comment. A test that runs the code sees no change."""
    old_code: Files = {}
    new_code: Files = {}
    for path, before, after in sources:
        if before is not None and after is not None:
            old = with_comment(path, with_changes_as_comments(path, before, after), after)
            new = with_comment(path, after, before)
            if old and new:
                old_code[path], new_code[path] = old, new
    # This is also the second failure, which tells a fault from chance or a warm-up.
    if _doubt_of_failure(run.unfixed("with the fix as a comment", old_code)):
        if old_code and not _doubt_of_failure(run.unfixed("without the fix, again", {})):
            return _ONLY_TEXT
        return "Without the fix the test failed once and not again, so it may fail by chance."
    others = [each for each in sources if each.path not in new_code]  # data, or whole new files
    as_they_were: Files = {each.path: each.before for each in others}
    what = "with the old code as a comment"
    if new_code and run.fixed(what, new_code | as_they_were).code == 0:
        return ""
    if new_code and (not others or run.fixed(what, new_code).code != 0):
        return _ONLY_TEXT
    broken: Files = {p: data and GIBBERISH + data + GIBBERISH for p, _, data in others}
    if run.fixed("with its files made unreadable", broken).code != 0:
        return ""
    as_they_are: Files = {each.path: each.after for each in others}
    return _ONLY_TEXT if run.unfixed("with only its data", as_they_are).code == 0 else ""


def _doubt_of_arguments(sources: Sequence[Versions], tests: Sequence[Versions], run: Trials) -> str:
    """Tests that pass a new parameter are set aside. Those in other files may prove the fix."""
    wider = {each: names for each in tests if (names := new_names.widened(sources, [each]))}
    if not wider:
        return ""
    aside: Files = {each.path: each.before or b"" for each in wider}
    what = "but not the tests of its new parameters"
    if (
        len(wider) < len(tests)
        and not _doubt_of_failure(run.unfixed(f"without the fix, {what}", aside))
        and run.fixed(f"with the fix, {what}", aside).code == 0
    ):
        return ""
    added = f"an argument that the fix adds to `{min(wider.values())[0]}`"
    return f"The test passes {added}, so it never met the fault."


def _doubt_of_names(
    sources: Sequence[Versions], tests: Sequence[Versions], without: Run, run: Trials
) -> str:
    """The fix is run with other names for what it adds. A test of the fault passes all the same."""

    def hiding(names: set[str]) -> Run:
        return run.fixed("with its new names changed", new_names.renamed(sources, names, False))

    def is_the_fixs_own(name: str) -> bool:
        """A library's name cannot be changed, even if the test changes it too."""
        files = new_names.renamed([*sources, *tests], {name}, in_strings=True)
        return run.fixed(f"with another name for {name}", files).code == 0

    def overrides(name: str) -> bool:
        """Without the fix, a name that was there already fails otherwise than a missing one."""
        missing = run.unfixed(f"with no {name}", new_names.renamed(tests, {name}, in_strings=True))
        output = missing.output.replace(new_names.disguised(name), name)
        return not fails_alike(without, missing._replace(output=output))

    defined, other, again = new_names.introduced(sources)
    used = new_names.used_by(tests)
    own, unsure = defined & used, sorted(other & used)
    own -= {name for name in sorted(own & again)[:MOST_NAMES] if overrides(name)}
    if not (own or unsure) or (hidden := hiding({*own, *unsure})).code == 0:
        return ""
    own |= {*filter(is_the_fixs_own, unsure[:MOST_NAMES]), *unsure[MOST_NAMES:]}
    if not own or (not own.issuperset(unsure) and (hidden := hiding(own)).code == 0):
        return ""
    before, after = read(without.output), read(hidden.output)
    ran_all = after.executed >= before.executed and not _doubt_of_failure(hidden)
    if ran_all and 0 < after.tallies["failed"] < before.tallies["failed"]:
        return ""  # another of its tests is about the fault
    names = ", ".join(f"`{each}`" for each in sorted(own)[:3])
    return f"The test fails only because the fix adds {names}, so it never met the fault."
