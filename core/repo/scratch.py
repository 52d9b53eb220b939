"""Scratch copies of a checkout, where agents work instead of in the user's tree.

They live in the user's cache folder, because both clients refuse to edit anything under `.git`.
"""

import contextlib
import fcntl
import hashlib
import itertools
import os
import re
import shutil
import stat
from collections.abc import Iterator
from typing import NamedTuple

from reviewtui.core.errors import UserError
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.files import is_unread, read_entry, write_all
from reviewtui.core.repo.git import Git, fields
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.patches import Change, Entry, Snapshot

_COPIED_SETTINGS = r"^core\.(autocrlf|eol|symlinks|filemode|sparsecheckout(cone)?)$"
_TOOL_LITTER = b"\n__pycache__/\n.pytest_cache/\n.ruff_cache/\n.mypy_cache/\n.DS_Store\n"
# What building and testing leave behind. Where git ignores these, they are no part of a fix.
_BUILD_OUTPUT = re.compile(
    r"__pycache__|\.\w*_?cache|\.DS_Store|node_modules|\.?venv|\.[tn]ox|\.hypothesis|\.gradle|\.next"
    r"|target|\.?coverage(\..*)?|htmlcov|.*\.(egg-info|py[co]|log|o|class|tsbuildinfo)"
)
MOST_IGNORED_FILES = 20
_CONFIG = "[core]\nhooksPath = /dev/null\nfsmonitor = false\n[gc]\nauto = 0\n"
_READY = ".git/reviewtui-ready"


class Made(NamedTuple):
    """What was done to a copy."""

    changes: tuple[Change, ...] = ()
    ignored: tuple[str, ...] = ()  # those of the changes that git ignores
    lost: tuple[str, ...] = ()  # what cannot be brought into the user's tree


class Scratch(NamedTuple):
    tree: Tree
    start: Snapshot
    origin: Tree  # the user's
    lock: int  # a child that inherits it keeps the copy reserved for as long as it lives

    def edited(self) -> list[str]:
        return [each.path for each in self.tree.since(self.start)]

    def made(self) -> Made:
        """Every change, with its bytes stored: also where git would not show it."""
        root, status = self.tree.git.root, self.tree.git.status(ignored=True)
        changes = self.tree.since(self.start, status)
        known = {*self.start.entries, *(each.path for each in changes)}
        ignored: list[str] = []
        lost = [*status.nested, *(p for p in _submodules(self.tree.git) if _names(f"{root}/{p}"))]
        for path in status.ignored:
            found = [each for each in _files_under(root, path) if each not in known]
            theirs = any(os.path.lexists(os.path.join(self.origin.git.root, p)) for p in found)
            if theirs or len(ignored) + len(found) > MOST_IGNORED_FILES:
                lost.append(path)
            else:
                ignored += found
        changes += [Change(path, None, None) for path in ignored]
        whole = self.tree.stored(changes, self.start, lambda path, _: self.origin.read(path))
        lost += [c.path for c in whole if self.tree.private(c.path) or is_unread(c.after)]
        return Made(tuple(c for c in whole if c.path not in lost), tuple(ignored), tuple(lost))


def _files_under(root: str, path: str) -> Iterator[str]:
    full = os.path.join(root, path)
    if _BUILD_OUTPUT.fullmatch(os.path.basename(path)):
        return
    if os.path.islink(full) or not os.path.isdir(full):
        yield path
        return
    for name in os.listdir(full):
        yield from _files_under(root, f"{path}/{name}")


def _submodules(git: Git) -> list[str]:
    """In a copy these are empty folders, and git shows nothing that is written there."""
    if not os.path.exists(os.path.join(git.root, ".gitmodules")):
        return []
    listed = fields(git.run("ls-files", "-z", "--stage"))
    return [row.partition("\t")[2] for row in listed if row.startswith("160000")]


def cache_folder() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.realpath(os.path.join(base, "reviewtui"))


class Pool:
    """A checkout's copies. Resetting one is far cheaper than making one, so they are reused."""

    def __init__(self, git: Git) -> None:
        self._git = git
        name = hashlib.sha256(os.fsencode(git.root)).hexdigest()[:16]
        self.folder = os.path.join(cache_folder(), name)

    @contextlib.contextmanager
    def lease(self, origin: Tree, snapshot: Snapshot, keep: bool = True) -> Iterator[Scratch]:
        """A copy that holds `snapshot`. Unless kept for reuse, it is removed afterwards."""
        with _reserved(self.folder, keep) as (path, lock):
            git, start = self._fill(path, origin, snapshot)
            yield Scratch(origin._replace(git=git), start, origin, lock)

    def _fill(self, path: str, origin: Tree, snapshot: Snapshot) -> tuple[Git, Snapshot]:
        from concurrent.futures import ThreadPoolExecutor  # slow to import

        git = Git(path, {"GIT_OPTIONAL_LOCKS": "1", "GIT_CEILING_DIRECTORIES": self.folder})
        ready = os.path.join(path, _READY)
        reusable = snapshot.head and os.path.exists(ready)
        if reusable and not os.path.exists(os.path.join(path, ".git/index.lock")):
            os.unlink(ready)
        else:
            self._create(path, git)
        if snapshot.head:
            self._reset(git, snapshot.head)
        entries = {p: entry for p, entry in snapshot.entries.items() if not is_unread(entry)}
        with ThreadPoolExecutor(1) as beside:  # each is as slow as `git status`
            cleaning = beside.submit(_clean, git)
            listed = (*fields(git.run("ls-files", "-z")), *snapshot.entries)
            entries |= dict.fromkeys(filter(origin.private, listed))
            cleaning.result()
        # Removals go first: a file may have taken a folder's name, or the other way round.
        write_all(path, {p: None for p, entry in entries.items() if entry is None}, origin.blobs)
        entries |= {p: _copy(origin, path, p, entry) for p, entry in entries.items() if entry}
        with open(ready, "wb") as file:
            file.write(os.fsencode(self._git.root))
        return git, Snapshot(snapshot.head, entries)

    def _reset(self, git: Git, head: str) -> None:
        reset = ("reset", "-q", "--hard", "--no-recurse-submodules", head)
        try:
            git.run(*reset)
        except UserError:
            # A partial clone fetches files as a diff needs them, and only the original knows how.
            self._git.run("diff-tree", "-r", "--shortstat", "HEAD", head)
            git.run(*reset)

    def _create(self, path: str, git: Git) -> None:
        """An empty repository that borrows the user's objects and runs none of their filters."""
        for name in os.listdir(path):
            _delete(os.path.join(path, name))
        wanted = ("objects", "shallow", "info/exclude", "info/sparse-checkout")
        asked = (part for name in wanted for part in ("--git-path", name))
        answer = os.fsdecode(self._git.run("rev-parse", "--show-object-format", *asked))
        hash_name, *places = answer.splitlines()
        theirs = {n: os.path.join(self._git.root, p) for n, p in zip(wanted, places, strict=True)}
        git.run("init", "-q", "--template=", f"--object-format={hash_name}")
        settings = (self._git.ask("config", "--get-regexp", _COPIED_SETTINGS) or "").splitlines()
        copied = "".join(
            f"{each.removeprefix('core.').replace(' ', '=', 1)}\n" for each in settings
        )
        additions = {
            "objects/info/alternates": os.fsencode(theirs["objects"]) + b"\n",
            "info/attributes": b"* -filter\n",
            "info/exclude": _read(theirs["info/exclude"]) + _TOOL_LITTER,
            "info/sparse-checkout": _read(theirs["info/sparse-checkout"]),
            "shallow": _read(theirs["shallow"]),
            "config": f"[core]\n{copied}{_CONFIG}".encode(),
        }
        for name, data in additions.items():
            if data:
                os.makedirs(
                    os.path.dirname(place := os.path.join(path, ".git", name)), exist_ok=True
                )
                with open(place, "ab") as file:
                    file.write(data)

    def clear(self, keep_reusable: bool) -> None:
        """Remove the copies that nobody is using."""
        _clear(self.folder, keep_reusable)


def _clean(git: Git) -> None:
    git.run("clean", "-q", "-ffdx")
    for folder in (os.path.join(git.root, each) for each in _submodules(git)):
        for name in _names(folder):
            _delete(os.path.join(folder, name))


def _copy(origin: Tree, root: str, path: str, entry: Entry) -> Entry | None:
    """The ledger holds only the files under review. The others come as they are now."""
    blobs = InMemory(origin.blobs)
    now = entry if blobs.holds(entry.blob) else read_entry(origin.git.root, path, blobs)
    now = None if is_unread(now) else now
    write_all(root, {path: now}, blobs)
    return now


@contextlib.contextmanager
def temporary_folder() -> Iterator[str]:
    """Unlike the system's, one that a kill leaves behind is removed at the next start."""
    with _reserved(os.path.join(cache_folder(), "tools"), keep=False) as (path, _):
        yield path


@contextlib.contextmanager
def _reserved(folder: str, keep: bool) -> Iterator[tuple[str, int]]:
    os.makedirs(cache_folder(), 0o700, exist_ok=True)
    numbers, lock = itertools.count(1), None
    while lock is None:
        path = os.path.join(folder, f"{'copy' if keep else 'once'}-{next(numbers)}")
        with contextlib.suppress(FileNotFoundError):  # another process is clearing the pool
            os.makedirs(path, 0o700, exist_ok=True)
            lock = _lock(path)
    try:
        yield path, lock
    finally:
        if not keep:
            _delete(path)
        os.close(lock)


def clear_orphans() -> None:
    """Remove the copies of checkouts that are gone."""
    for name in _names(cache_folder()):
        _clear(os.path.join(cache_folder(), name), keep_reusable=True)


def _clear(folder: str, keep_reusable: bool) -> None:
    for name in _names(folder):
        path = os.path.join(folder, name)
        if not name.startswith(("copy-", "once-")):
            continue
        with contextlib.suppress(FileNotFoundError):
            if (lock := _lock(path)) is None:
                continue
            origin = _read(os.path.join(path, _READY))
            if not (keep_reusable and name.startswith("copy-") and os.path.isdir(origin)):
                _delete(path)
            os.close(lock)
    with contextlib.suppress(OSError):
        os.rmdir(folder)


def _lock(path: str) -> int | None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(descriptor), os.stat(path)):
            return descriptor
    except (BlockingIOError, FileNotFoundError):
        pass
    os.close(descriptor)
    return None


def _names(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def _read(path: str) -> bytes:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError), open(path, "rb") as file:
        return file.read()
    return b""


def _delete(path: str) -> None:
    if os.path.islink(path) or not os.path.isdir(path):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        return
    shutil.rmtree(path, ignore_errors=True)
    if os.path.exists(path):  # some tools leave read-only folders
        for parent, folders, _ in os.walk(path):
            for each in (os.path.join(parent, name) for name in folders):
                if not os.path.islink(each):
                    os.chmod(each, stat.S_IRWXU)
        shutil.rmtree(path, ignore_errors=True)
