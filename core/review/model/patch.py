"""Patches as values."""

import hashlib
import json
import re
import stat
from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple, Protocol


class Blobs(Hashable, Protocol):
    """Raw bytes, kept by their hash."""

    def put(self, data: bytes) -> str: ...

    def get(self, key: str) -> bytes: ...

    def holds(self, key: str) -> bool: ...


def blob_key(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


PLAIN_FILE = stat.S_IFREG | 0o644  # the mode of a new file


class Entry(NamedTuple):
    mode: int
    blob: str

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)


class Snapshot(NamedTuple):
    head: str | None
    entries: dict[str, Entry | None]  # None: the file is absent
    unseen: tuple[str, ...] = ()  # ignored files and folders, and nested repositories

    def save(self, blobs: Blobs) -> str:
        return blobs.put(json.dumps(self, sort_keys=True).encode())

    @staticmethod
    def load(key: str, blobs: Blobs) -> "Snapshot":
        stored = Snapshot(*json.loads(blobs.get(key)))
        found = {path: each and Entry(*each) for path, each in stored.entries.items()}
        return Snapshot(stored.head, found, tuple(stored.unseen))


class Change(NamedTuple):
    path: str
    before: Entry | None
    after: Entry | None


class Check(NamedTuple):
    name: str
    result: Literal["passed", "failed", "unchecked", "preexisting", "justified"]
    detail: str = ""
    sandbox: str = ""  # of a run of the project's check: the level of its confinement
    justified: bool = False  # it failed, but the author has given a reason


class Patch(NamedTuple):
    changes: tuple[Change, ...]
    by: str
    explanation: str = ""
    checks: tuple[Check, ...] = ()
    in_place: bool = False  # made in the user's tree, so their own edits may be mixed in
    step: tuple[Change, ...] = ()  # of a revision: what it does to the attempt in the tree
    tests: tuple[str, ...] = ()  # the test files that came with it, where they can be run
    title: str = ""  # the subject that its author gave for a commit

    @property
    def to_write(self) -> tuple[Change, ...]:
        return self.step or self.changes

    @property
    def faults(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if check.result == "failed")


class Proof(NamedTuple):
    """The runs of a fix's own tests, without it and with it."""

    proven: bool
    reason: str
    without: str = ""  # the end of each run's output
    with_fix: str = ""
    failing: bool = False  # its own new test fails with it, which is a fault of the fix

    @property
    def faults(self) -> tuple[Check, ...]:
        return (Check(OWN_TEST, "failed", self.with_fix),) if self.failing else ()


class Write(NamedTuple):
    """A patch going into the user's tree, or coming out of it again."""

    patch: int
    n: int
    round: int
    changes: tuple[Change, ...]
    undo: bool


AUTHORSHIP = "authorship"
OF_EXTENT = frozenset({"scope", AUTHORSHIP})  # checks of which files a fix has, not of their code
OWN_TEST = "own test"
PROJECT_CHECK = "project check"
COPY_CHECK = "check in a copy"  # on a preview; only the run after it has landed is evidence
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
    differs_in_mode = one.is_link != other.is_link or (one.mode ^ other.mode) & stat.S_IXUSR
    return one.blob == other.blob and not differs_in_mode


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
