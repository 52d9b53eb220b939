"""Whether a skeptic's test reproduces a finding, found out by running it on variants."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from reviewtui.core.review.checks.check_runs import SHOWN_OUTPUT, Run, fails_alike, read
from reviewtui.core.review.checks.fix_checks import only_adds
from reviewtui.core.review.checks.harm.edited import TEST_PATH, Edited
from reviewtui.core.review.checks.new_names import Files, Versions
from reviewtui.core.review.checks.proof import GIBBERISH, NONE_RAN, NOT_LOADED
from reviewtui.core.review.model.reproduction import OnBase, Reproduction

_UNLOADABLE = re.compile(
    r"\b(ModuleNotFoundError|ImportError|IndentationError)\b|^(E +)?SyntaxError\b(?!.*JSON)"
    r"|Cannot find (module|package)|ERR_MODULE_NOT_FOUND|ERR_REQUIRE_ESM|LoadError",
    re.MULTILINE,
)
_UNKNOWN_NAME = re.compile(
    r"NameError: name '(\w+)'|ReferenceError: (\w+) is not defined"
    r"|(?:module '[\w.]+'|type object '\w+') has no attribute '(\w+)'"
    r"|(\w+) is not a (?:function|constructor)"
)
# The lines that say why a test failed, the most telling kind first.
_FAILURE_LINES = tuple(
    re.compile(each)
    for each in (
        r"^E {3,}(\S.*)",
        r"^(?:error: )?['\"]?(\w*(?:Error|Exception)\b.*[:\]] *\S.*)",
        r"^(?:error: |not ok \d+ (?:- )?)(\S.*)",
        r"^(\S+\.\w+:\d+: \S.*|assertion .*|.*panicked at.*)",
        r"^(\w*(?:Error|Exception)\b.*)",
    )
)
# TAP's own line may only say "should be equal". The values follow it.
_TAP_FAILURE = re.compile(r"^ *not ok \d+ (?:- )?(\S.*)\n +---\r?\n((?: +\S.*\n)+)", re.MULTILINE)
_TAP_VALUE = re.compile(r"^ +(expected|actual): +(?:\|-?\s+)?(\S.*)", re.MULTILINE)


class Trials(NamedTuple):
    """Each runs the test, given what to call the run and the files to put in place first."""

    now: Callable[[str, Files], Run]
    on_base: Callable[[str, Files], Run] | None


def reproduce(
    test: Reproduction, files: Sequence[Versions], sources: Mapping[str, bytes], run: Trials
) -> Reproduction:
    """`files` are the test's, and `sources` the code that it must load to count."""
    first = run.now("test", {})
    test = test._replace(output=f"{first.about}\n{first.output[-SHOWN_OUTPUT:]}".strip())
    why = _why_no_result(first, sources) or _doubt(first, files, sources, run)
    if why:
        return test._replace(result="inconclusive", summary=why)
    if first.code == 0:
        return test._replace(result="passes", summary="")
    on_base: OnBase = "unknown"
    if run.on_base and not _why_no_result(before := run.on_base("test on the base", {}), {}):
        on_base = "fails" if before.code else "passes"
    return test._replace(result="reproduced", summary=failing_line(first.output), on_base=on_base)


def _why_no_result(done: Run, sources: Mapping[str, bytes]) -> str:
    if done.code is None or not 0 <= done.code < 126:
        return f"It gave no result: {done.about}."
    report = read(done.output)
    counted = any(kind in report.tallies for kind in ("passed", "ran", "skipped"))
    if NONE_RAN.search(done.output) or (counted and report.executed < 1 and not done.code):
        return "No test ran."
    if done.code == 0:
        return ""
    # A name that the code never mentions is the test's own mistake.
    names = ("".join(groups).encode() for groups in _UNKNOWN_NAME.findall(done.output))
    is_made_up = any(all(name not in text for text in sources.values()) for name in names)
    if is_made_up or NOT_LOADED.search(done.output) or _UNLOADABLE.search(done.output):
        return f"It could not be loaded: {failing_line(done.output)}"
    return ""


def _doubt(first: Run, files: Sequence[Versions], sources: Mapping[str, bytes], run: Trials) -> str:
    if (first.code == 0) != (run.now("test, again", {}).code == 0):
        return "It failed once and passed once."
    broken: Files = {path: GIBBERISH + text + GIBBERISH for path, text in sources.items()}
    without_code = run.now("test with the code made unreadable", broken)
    if without_code.code == 0 or fails_alike(first, without_code):
        return "It ends the same when the code is unreadable, so it never runs that code."
    older: Files = {each.path: each.before for each in files if each.before is not None}
    if first.code and len(older) == len(files):
        as_they_were = run.now("the tests that were there before", older)
        if fails_alike(as_they_were, first):
            return "Only tests that were there before fail."
    return ""


def failing_line(output: str) -> str:
    if (tap := _TAP_FAILURE.search(output)) and "operator:" in tap[2] and "error:" not in tap[2]:
        values = dict(_TAP_VALUE.findall(tap[2].partition("stack:")[0]))
        if len(values) == 2:
            expected, actual = (values[each].strip()[:100] for each in ("expected", "actual"))
            return f"expected {expected}, got {actual}: {tap[1].strip()[:100]}"
    lines = [each.strip()[:300] for each in output.splitlines() if each.strip()]
    for pattern in _FAILURE_LINES:
        if found := next(filter(None, map(pattern.match, lines)), None):
            line = found[1].removesuffix("'") if found[0].endswith(f"'{found[1]}") else found[1]
            return line.removeprefix("AssertionError: ")
    return lines[-1] if lines else "It printed nothing."


def kept_tests(files: Sequence[Edited]) -> list[Edited]:
    """Of all that a skeptic has changed, only additions to tests count."""
    return [
        each
        for each in files
        if each.after and TEST_PATH.search(each.path) and only_adds(each.before, each.after)
    ]


def other_name(path: str, n: int) -> str:
    """For a new test whose name another file has taken. Runners still know it for a test."""
    return re.sub(r"(([._](test|spec))?\.\w+)?$", rf"_{n}\g<0>", path, count=1)
