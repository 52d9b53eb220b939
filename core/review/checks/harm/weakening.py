"""Tests that a fix skips or removes, and assertions that it removes."""

import re
from collections import Counter
from collections.abc import Sequence

from reviewtui.core.review.checks.harm.blocks import block, defined, enclosing
from reviewtui.core.review.checks.harm.edited import IMPORT, PROSE, Edited, is_test_path, lines_of
from reviewtui.core.review.model.patch import Check

TEST = re.compile(
    rb"\b(def|func|function|void|fun) +(test|Test)\w*|#\[(\w+::)?test\b|@Test\b|\[(Fact|Test)\]"
    rb"|(?<![\w.])(it|test|specify)(\.(each|concurrent|skipIf|runIf)\b|\s*\(\s*['\"`]| +['\"])"
    rb"|\bclass +Test|\bTestCase\)"
)
ASSERTION = re.compile(
    rb"\b(assert\w*|XCTAssert\w*|expect|raises|should|require\.\w+|t\.(Error|Fatal|is|equal)\w*)\b"
    rb"(?![ (!]*(True|true|1)[ );]*$)",
    re.MULTILINE,
)
_COMMENT = re.compile(rb"(?m)^[ \t]*(#(?!\[)|//(?!go:))[^\n]*|^[ \t]*/\*[\s\S]*?\*/")
_STRING = re.compile(rb""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""")
_INLINE_TEST = re.compile(rb"#\[(\w+::)?test\b")
# These mean the same in any file, such as a test runner's settings.
_SKIP_ANYWHERE = re.compile(
    rb"\bcollect_ignore|\bpytest_(ignore_collect|collection_modifyitems)|__test__ *= *False"
    rb"|--deselect\b|\btestPathIgnorePatterns\b|#\[ignore|\b(unittest|mark)\.skip\b"
    rb"|(?<![\w.])(it|test|describe|suite)\.(skip|only|todo|failing|fails)(\.each)?\(\s*['\"`\[]"
)
_SKIP = re.compile(
    rb"@skip\b|(?<![\w.])(xit|xtest|xdescribe|fdescribe)\(|@(Disabled|Ignore)\b|//go:build ignore"
    rb"|(?<![\w.])(it|test|describe|suite)\.(skip|only|todo|fail|fixme)\b"
)
# A new test may rightly hold these, as when it is for one platform.
_SKIP_IF = re.compile(
    rb"\bskip(If|Unless|if|Test)\b|\bSkipTest\b|\bexpectedFailure\b|\bXCTSkip|\.runIf\b"
    rb"|\b(mark|pytest)\.(xfail|importorskip)\b|\b(pytest|this|t|ctx)\.(skip|todo)\("
    rb"|\b[tb]\.Skip(f|Now)?\(|^\s*skip\b(?!\s*[=:,.])|\b(skip|todo): *(true|['\"]).*(=>|function)"
)
_TABLE = re.compile(rb"\bparametrize\b|\.each\b|\[\]struct\b|#\[rstest|@ParameterizedTest|\[Theory")
_RETURN = re.compile(rb"\s*return;?\s*$")
_FUNCTION = re.compile(rb"\b(def|func|function|fn|fun|void)\b|=>|\|.*\| *\{")


def weakened_tests(files: Sequence[Edited]) -> list[Check]:
    """Counted over the whole fix, so that a test may move to another file or get a new name."""
    tests: Counter[str] = Counter()
    assertions: Counter[str] = Counter()
    skips: Counter[str] = Counter()
    code = [
        (path, _COMMENT.sub(b"", before or b""), _COMMENT.sub(b"", after or b""))
        for path, _, before, after in files
        if not path.endswith(PROSE)
    ]
    retired = _retired(code)
    for path, old, new in code:
        if is_test_path(path) or _INLINE_TEST.search(old + new):
            old, new = _tests_part(path, old), _tests_part(path, new)
            due = _without_tests_of(retired, old)
            tests[path] = len(TEST.findall(new)) - len(TEST.findall(due))
            assertions[path] = _assertions(new) - _assertions(due)
            if _are_restated(due, new):
                assertions[path] = max(assertions[path], 0)
            if _became_a_table(old, new):
                tests[path], assertions[path] = max(tests[path], 0), max(assertions[path], 0)
    known = {line.strip() for _, old, _ in code for line in old.splitlines()}
    for path, old, new in code:
        skips[path] = len(_SKIP_ANYWHERE.findall(new)) - len(_SKIP_ANYWHERE.findall(old))
        if path in tests and not old and TEST.search(new):  # its conditions are its own tests'
            skips[path] += len(_SKIP.findall(new))
        elif path in tests:
            older = known if tests.total() > 0 else None
            skips[path] += _skips(new, older) - _skips(old, older)
    is_moved = skips.total() <= 0 and any(not old or not new for _, old, new in code)
    faults = [] if is_moved else [f"it skips a test in {path}" for path in +skips]
    for name, by_file in (("a test", tests), ("an assertion", assertions)):
        if by_file.total() < 0 and not faults:
            faults += [f"it removes {name} from {path}" for path in -by_file]
    return [Check("tests", "failed", each) for each in faults]


def _tests_part(path: str, code: bytes) -> bytes:
    """Above a Rust file's own tests, `expect` and `assert!` are ordinary code."""
    if is_test_path(path):
        return code
    found = re.search(rb"#\[cfg\(test\)\]|" + _INLINE_TEST.pattern, code)
    return code[found.start() :] if found else b""


def _retired(code: Sequence[tuple[str, bytes, bytes]]) -> set[bytes]:
    """The names that the fix takes out of the source, and leaves no use of."""
    source = (old for path, old, _ in code if not is_test_path(path))
    names = {name for old in source for name in defined(_INLINE_TEST.split(old)[0].splitlines())}
    return names - {word for _, _, new in code for word in re.findall(rb"\w+", new)}


def _without_tests_of(names: set[bytes], code: bytes) -> bytes:
    """A test goes with the code that it calls."""
    lines = code.splitlines()
    for i, line in enumerate(lines if names else ()):
        if TEST.search(line) and not line.lstrip().startswith(b"class "):
            is_attribute = line.lstrip().startswith((b"#[", b"@", b"[")) and i + 1 < len(lines)
            end = block(lines, i + 1 if is_attribute else i).stop
            if not names.isdisjoint(
                re.findall(rb"\w+", _STRING.sub(b"", b"\n".join(lines[i:end])))
            ):
                lines[i:end] = [b""] * (end - i)
    return b"\n".join(lines)


def _are_restated(old: bytes, new: bytes) -> bool:
    """Two assertions may become one. That is a rewrite, which costs the fix its proof."""
    had, has = lines_of(old), lines_of(new)
    removed, added = (_assertions(b"\n".join(each.elements())) for each in (had - has, has - had))
    return added * 2 >= removed


def _became_a_table(old: bytes, new: bytes) -> bool:
    """One test over a table of cases does the work of several, and keeps most of their values."""
    if len(_TABLE.findall(new)) <= len(_TABLE.findall(old)):
        return False
    removed, added = lines_of(old) - lines_of(new), lines_of(new) - lines_of(old)
    cases = b" ".join(line for line in removed if not TEST.search(line))
    had, has = (set(re.findall(rb"\w+", each)) for each in (cases, b" ".join(added)))
    return len(had & has) > len(had - has)


def _assertions(code: bytes) -> int:
    """The same words in a test's title or an import assert nothing."""
    return len(ASSERTION.findall(_STRING.sub(b'""', IMPORT.sub(b"", code))))


def _skips(code: bytes, older: set[bytes] | None) -> int:
    """Given the `older` lines, a condition on a test that is not among them does not count."""
    lines, count = code.splitlines(), len(_SKIP.findall(code))
    for i, line in enumerate(lines):
        if _SKIP_IF.search(line):
            owner = _owner(lines, i)
        elif _RETURN.match(line):  # in a helper or a callback it ends no test
            owner = next(filter(_FUNCTION.search, enclosing(lines, i)), b"")
            if not (TEST.search(owner) or re.search(rb"\bfn\b", owner)):
                continue
        else:
            continue
        if older is None or not owner or owner.strip() in older:
            count += 1
    return count


def _owner(lines: Sequence[bytes], i: int) -> bytes:
    """The line that declares the test which line `i` belongs to, or nothing for the whole file."""
    if lines[i].lstrip().startswith(b"@"):
        return next((each for each in lines[i:] if re.match(rb"\s*(async|def|class) ", each)), b"")
    return next(filter(TEST.search, [lines[i], *enclosing(lines, i)]), b"")
