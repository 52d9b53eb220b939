"""Patches as values, and the checks on them that need no tool."""

import re
import stat
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple, Protocol


class Blobs(Protocol):
    """Raw bytes, kept by their hash."""

    def put(self, data: bytes) -> str: ...

    def get(self, key: str) -> bytes: ...


class Entry(NamedTuple):
    mode: int
    blob: str

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)


class Change(NamedTuple):
    path: str
    before: Entry | None
    after: Entry | None


class Check(NamedTuple):
    name: str
    result: Literal["passed", "failed", "unchecked", "preexisting", "justified"]
    detail: str = ""


class Patch(NamedTuple):
    changes: tuple[Change, ...]
    by: str
    explanation: str = ""
    checks: tuple[Check, ...] = ()
    in_place: bool = False  # made in the user's tree, so their own edits may be mixed in

    @property
    def faults(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if check.result == "failed")


class Write(NamedTuple):
    """A patch going into the user's tree, or coming out of it again."""

    patch: int
    n: int
    round: int
    changes: tuple[Change, ...]
    undo: bool


PROJECT_CHECK = "project check"
_TEST_PATH = re.compile(
    r"(^|/)(tests?|__tests__|spec|testdata)/|(^|/)test_[^/]*$|[._](test|spec)\.\w+$|Tests?\.\w+$"
)
_GIVES_REASON = re.compile(
    r"\b(because|since|so that|needed|needs|necessary|requires?d?|had to|must)\b"
    r"|ため|必要",
    re.IGNORECASE,
)
_DENIES = re.compile(
    r"\b(left|leave|alone|unchanged|untouched|unrelated|no (need|change))\b"
    r"|(n't|\bnot) (touch|chang|modif|edit|need)|不要|変更していません",
    re.IGNORECASE,
)
SETTINGS_FILE, OWN_TEXTS = ".reviewtui.toml", ".reviewtui"


def is_inside(path: str) -> bool:
    """Whether `path` is relative and stays in the work tree, symbolic links aside."""
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
    return (
        bool(parts)
        and not path.startswith("/")
        and not re.match(r"[A-Za-z]:[/\\]|\\\\", path)
        and "\x00" not in path
        and not any(part == ".." or part.lower() == ".git" for part in parts)
    )


def same(one: Entry | None, other: Entry | None) -> bool:
    """Equal as git sees it: content, kind and the executable bit."""
    if one is None or other is None:
        return one is other
    return (one.blob, one.is_link, one.mode & 0o100) == (
        other.blob,
        other.is_link,
        other.mode & 0o100,
    )


def check_scope(
    paths: Iterable[str], scope: Collection[str], only_added: Collection[str], explanation: str
) -> list[Check]:
    """`only_added` are the paths that lost no line: adding to tests is always within scope."""
    checks = []
    for path in paths:
        if path.partition("/")[0] in (SETTINGS_FILE, OWN_TEXTS):
            checks.append(Check("scope", "failed", f"{path} sets how fixes are judged"))
            continue
        if path in scope or (path in only_added and _TEST_PATH.search(path)):
            continue
        detail = f"{path} is outside the review's files"
        named = re.compile(rf"(?<![\w./-]){re.escape(path)}(?![\w/-])", re.ASCII)
        lines = (line.strip() for line in explanation.splitlines())
        why = next((line for line in lines if named.search(line) and _justifies(line)), "")
        if why:
            checks.append(Check("scope", "justified", f"{detail}; the author says: {why}"))
        else:
            checks.append(Check("scope", "failed", detail))
    return checks or [Check("scope", "passed")]


def _justifies(line: str) -> bool:
    marked = line.startswith("OUTSIDE_SCOPE:")
    return marked or bool(_GIVES_REASON.search(line) and not _DENIES.search(line))


def unaccounted(changes: Iterable[Change], writes: Iterable[Write]) -> list[Change]:
    """The changes of a round that its recorded writes do not explain, link by link."""
    written: dict[str, list[Change]] = {}
    for write in writes:
        for change in write.changes:
            written.setdefault(change.path, []).append(change)
    stray = []
    for change in changes:
        chain = written.get(change.path, [])
        ends = [change.before, *(link.after for link in chain)]
        starts = [*(link.before for link in chain), change.after]
        if not all(map(same, ends, starts)):
            stray.append(change)
    return stray


_FAILURE_LINE = re.compile(
    r"\b(FAIL(ED)?|ERROR|not ok|\w*Error|error|panicked)\b|[✗✕×]|\w\.\w+[:(]\d"
)
# A task runner says the same, whatever failed under it.
_RUNNER_LINE = re.compile(
    r"g?make\S*: |npm (ERR!|error)|error:? (Recipe|Command|script)|ELIFECYCLE"
)


def fails_as_before(before: str, after: str) -> bool:
    """Whether a failing check names no failure that it did not name already."""

    def failures(output: str) -> Counter[str]:
        # Times and line numbers vary from run to run; the digits in a test's name do not.
        lines = (re.sub(r"(?<![\w\[])\d[\w.]*", "0", line).strip() for line in output.splitlines())
        said = [line for line in lines if line and not _RUNNER_LINE.match(line)]
        return Counter(filter(_FAILURE_LINE.search, said)) or Counter(said)

    return failures(after) <= failures(before)
