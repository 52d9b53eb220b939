"""The checks on a fix that need only the text of its files: scope, wiping and weakened tests."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from reviewtui.core.review.patches import OWN_TEXTS, SETTINGS_FILE, Check

SMALL_CHANGE = 3  # lines; taking back so little of a larger change can be an honest fix
LARGE_CHANGE = 8  # lines; from here on, losing three quarters of them counts as losing all
_TEST_PATH = re.compile(
    r"(^|/)(tests?|__tests__|spec|testdata)/|(^|/)(test_[^/]*|tests?\.\w+)$|[._](test|spec)\.\w+$"
    r"|Tests?\.\w+$"
)
_COMMENT = re.compile(rb"(?m)^[ \t]*(#(?!\[)|//(?!go:))[^\n]*|^[ \t]*/\*[\s\S]*?\*/")
_INLINE_TEST = re.compile(rb"#\[(\w+::)?test\b")
_TEST = re.compile(
    rb"\b(def|func|function|void|fun) +(test|Test)\w*|#\[(\w+::)?test\b|@Test\b|\[(Fact|Test)\]"
    rb"|(?<![\w.])(it|test|specify)(\.each\b|\s*\(\s*['\"`]| +['\"])|\bclass +Test|\bTestCase\)"
)
_ASSERTION = re.compile(
    rb"\b(assert\w*|XCTAssert\w*|expect|raises|should|require\.\w+|t\.(Error|Fatal|is|equal)\w*)\b"
    rb"(?![ (!]*(True|true|1)[ );]*$)",
    re.MULTILINE,
)
_SKIP = re.compile(
    rb"\bunittest\.skip|@skip|\bskipTest\b|\bSkipTest\b|\bexpectedFailure\b|\bcollect_ignore"
    rb"|\b(mark|pytest)\.(skip|xfail|importorskip)|\bpytest_(ignore_collect|collection_modifyitems)"
    rb"|__test__ *= *False|--deselect\b|\b(it|test|describe|suite|this|t)\.(skip|only|todo|fail)"
    rb"|(?<![\w.])(xit|xtest|xdescribe|fdescribe)\(|\b[tb]\.Skip|#\[ignore|@(Disabled|Ignore)\b"
    rb"|\bXCTSkip|//go:build ignore|\btestPathIgnorePatterns\b"
)
_SKIP_IN_A_TEST = re.compile(rb"(?m)^\s*(return;?|skip\b.*)\s*$|\b(skip|todo): *(true|['\"])")
_PROSE = (".md", ".rst", ".txt")
_JUSTIFIED = "; the author says: "
_FOR_A_PERSON = ("finished", "history", "whole")  # no second try by the author can clear these


class Edited(NamedTuple):
    """A file that a fix changed. None is a file that is not there."""

    path: str
    base: bytes | None  # without the change under review
    before: bytes | None
    after: bytes | None


def _lines(data: bytes | None) -> Counter[bytes]:
    return Counter(filter(None, (line.strip() for line in (data or b"").split(b"\n"))))


def scope(files: Sequence[Edited], reviewed: Collection[str], explanation: str) -> list[Check]:
    checks = []
    for path, _, before, after in files:
        if path.partition("/")[0] in (SETTINGS_FILE, OWN_TEXTS):
            checks.append(Check("scope", "failed", f"{path} sets how fixes are judged"))
            continue
        if path in reviewed or (_TEST_PATH.search(path) and not _lines(before) - _lines(after)):
            continue
        detail = f"{path} is outside the review's files"
        marked = rf"(?m)^\W{{0,4}}OUTSIDE_SCOPE:\W{{0,4}}{re.escape(path)}`?[:\s]\W*(\w.*)"
        if why := re.search(marked, explanation):
            checks.append(Check("scope", "justified", detail + _JUSTIFIED + why[1]))
        else:
            checks.append(Check("scope", "failed", detail))
    return checks or [Check("scope", "passed")]


def wiping(files: Sequence[Edited], reviewed: Collection[str]) -> list[Check]:
    """A fix may rewrite or move the change under review. It may not make it go away."""
    whole = set(reviewed) <= {each.path for each in files if each.after == each.base}
    added = {each.path: (_lines(each.after) - _lines(each.before)).total() for each in files}
    checks = []
    for path, base, before, after in (each for each in files if each.path in reviewed):
        old, now, was = _lines(base), _lines(after), _lines(before)
        moved = sum(added.values()) - added[path]
        size, left = (was - old).total(), (now - old).total() + moved
        if was and not now and moved * 4 < was.total():
            how = "deletes" if after is None else "empties"
        elif after == base and (whole or size + (old - was).total() > SMALL_CHANGE + 4 * moved):
            how = "takes back the whole change to"
        elif size >= LARGE_CHANGE and left * 4 < size:
            how = f"leaves {left} of the {size} lines under review in"
        else:
            continue
        checks.append(Check("change", "failed", f"it {how} {path}"))
    return checks


def weakened_tests(files: Sequence[Edited]) -> list[Check]:
    """Counted over the whole fix, so that a test may move to another file or get a new name."""
    gained: dict[str, Counter[str]] = {"test": Counter(), "assertion": Counter(), "skip": Counter()}
    for path, _, before, after in (each for each in files if not each.path.endswith(_PROSE)):
        is_test = _TEST_PATH.search(path) or _INLINE_TEST.search(before or b"")
        patterns = [("skip", _SKIP)]
        if is_test:
            patterns += [("test", _TEST), ("assertion", _ASSERTION)]
            patterns += [("skip", _SKIP_IN_A_TEST)] if before else []
        old, new = (_COMMENT.sub(b"", each or b"") for each in (before, after))
        for name, pattern in patterns:
            gained[name][path] += len(pattern.findall(new)) - len(pattern.findall(old))
    faults = [f"it skips a test in {path}" for path in +gained.pop("skip")]
    for name, by_file in gained.items():
        if by_file.total() < 0 and not faults:
            article = "an" if name == "assertion" else "a"
            faults += [f"it removes {article} {name} from {path}" for path in -by_file]
    return [Check("tests", "failed", each) for each in faults]


def can_be_repaired(faults: Sequence[Check]) -> bool:
    if any(each.name in _FOR_A_PERSON for each in faults):
        return False
    return any(each.name != "scope" or _JUSTIFIED not in each.detail for each in faults)


def is_test_path(path: str) -> bool:
    """A test, or a file that serves tests."""
    return bool(_TEST_PATH.search(path)) or path.rpartition("/")[2] == "conftest.py"


def rewritten_tests(files: Sequence[Edited]) -> list[str]:
    """The test files in which an assertion was changed. It may now expect what is wrong."""
    tests = (each for each in files if is_test_path(each.path) and not each.path.endswith(_PROSE))
    return [
        path
        for path, _, before, after in tests
        if any(map(_ASSERTION.search, _lines(before) - _lines(after) - _imports(before)))
    ]


def _imports(data: bytes | None) -> Counter[bytes]:
    return Counter(
        {k: n for k, n in _lines(data).items() if re.search(rb"\bimport\b|require\(", k)}
    )


def tests_in(files: Sequence[Edited]) -> tuple[str, ...]:
    """The test files that a fix brings. Where it changes nothing else, they could prove nothing."""
    if all(is_test_path(each.path) for each in files) or rewritten_tests(files):
        return ()
    return tuple(
        path
        for path, _, _, after in files
        if after and is_test_path(path) and not path.endswith(_PROSE)
        if _TEST_PATH.search(path.rpartition("/")[2]) or _TEST.search(after)
    )
