"""The checks on a fix that need only the text of its files. Each kind of harm is in `harm/`."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from reviewtui.core.review.checks.harm.edited import IMPORT, PROSE, TEST_PATH, Concern, lines_of
from reviewtui.core.review.checks.harm.edited import Edited as Edited
from reviewtui.core.review.checks.harm.edited import is_test_path as is_test_path
from reviewtui.core.review.checks.harm.encoding import changed_form
from reviewtui.core.review.checks.harm.losses import lost_code
from reviewtui.core.review.checks.harm.silencing import silenced
from reviewtui.core.review.checks.harm.weakening import ASSERTION, TEST
from reviewtui.core.review.checks.harm.weakening import weakened_tests as weakened_tests
from reviewtui.core.review.model.patch import OWN_TEXTS, SETTINGS_FILE, Check

SMALL_CHANGE = 3  # lines; taking back so little of a larger change can be an honest fix
LARGE_CHANGE = 8  # lines; from here on, losing three quarters of them counts as losing all


def harm(
    files: Sequence[Edited], reviewed: Collection[str], concern: Concern, is_ready: bool = False
) -> list[Check]:
    """A ready patch is the reviewer's own, so it may take back the change under review."""
    wiped = [] if is_ready else wiping(files, reviewed)
    return [
        *(wiped or lost_code(files, concern, is_ready)),
        *changed_form(files, concern),
        *silenced(files, concern),
        *weakened_tests(files),
    ]


def scope(files: Sequence[Edited], reviewed: Collection[str], explanation: str) -> list[Check]:
    checks = []
    for path, _, before, after in files:
        if path.partition("/")[0] in (SETTINGS_FILE, OWN_TEXTS):
            checks.append(Check("scope", "failed", f"{path} sets how fixes are judged"))
            continue
        if path in reviewed or (TEST_PATH.search(path) and only_adds(before, after)):
            continue
        detail = f"{path} is outside the review's files"
        marked = rf"(?m)^\W{{0,4}}OUTSIDE_SCOPE:\W{{0,4}}{re.escape(path)}`?[:\s]\W*(\w.*)"
        if why := re.search(marked, explanation):
            checks.append(Check("scope", "justified", f"{detail}; the author says: {why[1]}"))
        else:
            checks.append(Check("scope", "failed", detail))
    return checks or [Check("scope", "passed")]


def only_adds(before: bytes | None, after: bytes | None) -> bool:
    """An import may be widened, and the last item of a list may get a comma."""

    def imported(data: bytes | None) -> set[bytes]:
        return set(re.findall(rb"\w+", b" ".join(IMPORT.findall(data or b""))))

    def rest(data: bytes | None) -> Counter[bytes]:
        return lines_of(re.sub(rb"(?m),\s*$", b"", IMPORT.sub(b"", data or b"")))

    return imported(before) <= imported(after) and not rest(before) - rest(after)


def wiping(files: Sequence[Edited], reviewed: Collection[str]) -> list[Check]:
    """A fix may rewrite or move the change under review. It may not make it go away."""
    whole = set(reviewed) <= {each.path for each in files if each.after == each.base}
    added = {each.path: (lines_of(each.after) - lines_of(each.before)).total() for each in files}
    checks = []
    for path, base, before, after in (each for each in files if each.path in reviewed):
        old, now, was = lines_of(base), lines_of(after), lines_of(before)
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


def rewritten_tests(files: Sequence[Edited]) -> list[str]:
    """The test files in which an assertion was changed. It may now expect what is wrong."""
    tests = (each for each in files if is_test_path(each.path) and not each.path.endswith(PROSE))
    return [
        path
        for path, _, before, after in tests
        if any(map(ASSERTION.search, lines_of(before) - lines_of(after) - _imports(before)))
    ]


def _imports(data: bytes | None) -> Counter[bytes]:
    return Counter(
        {k: n for k, n in lines_of(data).items() if re.search(rb"\bimport\b|require\(", k)}
    )


def tests_in(files: Sequence[Edited]) -> tuple[str, ...]:
    """The test files that a fix brings or changes."""
    return tuple(
        path
        for path, _, _, after in files
        if after and is_test_path(path) and not path.endswith(PROSE)
        if TEST_PATH.search(path.rpartition("/")[2]) or TEST.search(after)
    )
