"""Scratch copies of a checkout, where agents work instead of in the user's tree.

They live in the user's cache folder, because both clients refuse to edit anything under `.git`.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewtui.core.errors import UserError
from reviewtui.core.repo import pool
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
        lost = [
            *status.nested,
            *(p for p in _submodules(self.tree.git) if pool.names(f"{root}/{p}")),
        ]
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


class Pool:
    """A checkout's copies. Resetting one is far cheaper than making one, so they are reused."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self.folder = pool.folder_of(git.root, "copy")

    @contextlib.contextmanager
    def lease(self, origin: Tree, snapshot: Snapshot, keep: bool = True) -> Iterator[Scratch]:
        """A copy that holds `snapshot`. Unless kept for reuse, it is removed afterwards."""
        with pool.reserved(self.folder, "copy" if keep else "once") as (path, lock):
            git, start = self._fill(path, origin, snapshot)
            yield Scratch(origin._replace(git=git), start, origin, lock)

    def _fill(self, path: str, origin: Tree, snapshot: Snapshot) -> tuple[Git, Snapshot]:
        from concurrent.futures import ThreadPoolExecutor  # slow to import

        git = Git(path, {"GIT_OPTIONAL_LOCKS": "1", "GIT_CEILING_DIRECTORIES": self.folder})
        ready = os.path.join(path, pool.ORIGIN["copy"])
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
            pool.delete(os.path.join(path, name))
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
            "info/exclude": pool.read(theirs["info/exclude"]) + _TOOL_LITTER,
            "info/sparse-checkout": pool.read(theirs["info/sparse-checkout"]),
            "shallow": pool.read(theirs["shallow"]),
            "config": f"[core]\n{copied}{_CONFIG}".encode(),
        }
        for name, data in additions.items():
            if data:
                os.makedirs(
                    os.path.dirname(place := os.path.join(path, ".git", name)), exist_ok=True
                )
                with open(place, "ab") as file:
                    file.write(data)


def _clean(git: Git) -> None:
    git.run("clean", "-q", "-ffdx")
    for folder in (os.path.join(git.root, each) for each in _submodules(git)):
        for name in pool.names(folder):
            pool.delete(os.path.join(folder, name))


def _copy(origin: Tree, root: str, path: str, entry: Entry) -> Entry | None:
    """The ledger holds only the files under review. The others come as they are now."""
    blobs = InMemory(origin.blobs)
    now = entry if blobs.holds(entry.blob) else read_entry(origin.git.root, path, blobs)
    now = None if is_unread(now) else now
    write_all(root, {path: now}, blobs)
    return now
