"""Snapshots of a work tree: its commit, plus every file that may differ from it.

Nothing goes into git's object store, so no filter rewrites the bytes and `gc` cannot take them.
"""

import os
import stat
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from reviewtui.core.errors import UserError
from reviewtui.core.repo.blobs import InMemory, Unkept
from reviewtui.core.repo.files import UNREAD, is_unread, locate, read_bytes, read_entry
from reviewtui.core.repo.git import SUBMODULE, Git, Status
from reviewtui.core.review.model.patch import Blobs, Change, Entry, Snapshot, blob_key, same


class Tree(NamedTuple):
    """A work tree. Whatever is sent or stored is read through this, so no secret gets past it."""

    git: Git
    blobs: Blobs
    private: Callable[[str], str]  # why a path is neither sent nor stored, if it is not

    def in_memory(self) -> "Tree":
        """What is read through the result is not stored."""
        return self._replace(blobs=InMemory(self.blobs))

    def read(self, path: str | None) -> bytes | None:
        return read_bytes(self.git.root, path) if path and not self.private(path) else None

    def entry(self, path: str, keep: bool = True) -> Entry | None:
        """Unless the file is kept, the entry holds the hash of bytes that are stored nowhere."""
        if not self.private(path):
            return read_entry(self.git.root, path, self.blobs if keep else Unkept())
        full = locate(self.git.root, path)
        found = os.lstat(full) if full and os.path.lexists(full) else None
        if found is None or stat.S_ISDIR(found.st_mode):
            return None
        return Entry(found.st_mode, f"{UNREAD}{found.st_size}:{found.st_mtime_ns}")

    def snapshot(self, keep: Collection[str] = (), status: Status | None = None) -> Snapshot:
        """Only the bytes of `keep` are stored, and those even if they are clean or ignored."""
        status, keep = status or self.git.status(), set(keep)
        paths = sorted({*status.dirty, *status.untracked, *keep})
        entries = {path: self.entry(path, path in keep) for path in paths}
        return Snapshot(status.head, entries, (*status.ignored, *status.nested))

    def committed(self, commit: str | None, paths: Collection[str]) -> dict[str, Entry]:
        """Those of `paths` that a commit holds, as a checkout would write them."""
        if commit is None or not paths:
            return {}
        entries: dict[str, Entry] = {}
        batch: dict[str, tuple[int, str]] = {}
        for octal, name, path in self.git.tree_rows(commit, paths):
            if octal == SUBMODULE:
                continue
            mode = int(octal, 8)
            how = ("blob",) if stat.S_ISLNK(mode) else ("--filters", f"--path={path}")
            if self.private(path):
                entries[path] = Entry(mode, f"{UNREAD}{name}")
            elif stat.S_ISLNK(mode) or path != path.strip() or "\n" in path:  # unfit for a batch
                entries[path] = Entry(mode, self.blobs.put(self.git.run("cat-file", *how, name)))
            else:
                batch[path] = (mode, name)
        contents = self._checked_out([f"{name} {path}" for path, (_, name) in batch.items()])
        for (path, (mode, _)), data in zip(batch.items(), contents, strict=True):
            entries[path] = Entry(mode, self.blobs.put(data))
        return entries

    def _checked_out(self, requests: list[str]) -> list[bytes]:
        """They are told apart by a marker, since git gives each size from before the filters."""
        if not requests:
            return []
        marker, asked = os.urandom(16).hex(), os.fsencode("\n".join([*requests, ""]))
        said = self.git.run("cat-file", f"--batch={marker}", "--filters", given=asked)
        parts = [each[:-1] for each in said.split(f"{marker}\n".encode())[1:]]
        if len(parts) != len(requests):
            raise UserError("git_failed", "git lacks a committed file. Run `git fetch`, and retry.")
        return parts

    def since(self, old: Snapshot, status: Status | None = None) -> list[Change]:
        """What has changed since a snapshot, committed or not. Nothing is stored."""
        status = status or self.git.status()
        moved = self.git.changed_between(old.head, status.head)
        paths = {*status.dirty, *status.untracked, *old.entries, *moved}
        hashing = self._replace(blobs=Unkept())
        before = {**hashing.committed(old.head, paths - old.entries.keys()), **old.entries}
        unseen = set(old.unseen)
        return [
            Change(path, before.get(path), entry)
            for path in sorted(paths)
            if not same(before.get(path), entry := self.entry(path, keep=False))
            # What git did not show then may well have been there, so nobody has made it.
            if path in before or unseen.isdisjoint(with_folders(path))
            if not os.path.isdir(os.path.join(self.git.root, path, ".git"))
        ]

    def stored(
        self, changes: Iterable[Change], old: Snapshot, spare: Blobs | None = None
    ) -> list[Change]:
        """The changes with both sides' bytes stored. A side that cannot be had becomes unread.

        `spare` may hold the earlier bytes of a file.
        """
        changes = list(changes)
        self.committed(old.head, {c.path for c in changes if c.before} - old.entries.keys())
        whole = []
        for path, before, _ in changes:
            if before and not (is_unread(before) or self.blobs.holds(before.blob)):
                data = spare.get(before.blob) if spare and spare.holds(before.blob) else None
                if data is not None and blob_key(data) == before.blob:
                    self.blobs.put(data)
                else:
                    before = before._replace(blob=UNREAD + before.blob)
            whole.append(Change(path, before, self.entry(path)))
        return whole


def with_folders(path: str) -> Iterable[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
