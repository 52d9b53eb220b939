"""Snapshots of a work tree: its commit, plus the raw bytes of every file that may differ from it.

Nothing goes into git's object store, so no filter rewrites the bytes and `gc` cannot take them.
"""

import json
import os
import stat
from collections.abc import Iterable
from typing import NamedTuple

from reviewtui.core.repo.files import read_entry
from reviewtui.core.repo.git import Git, Status, fields, pathspec
from reviewtui.core.review.patches import Blobs, Change, Entry, same


class Snapshot(NamedTuple):
    head: str | None
    entries: dict[str, Entry | None]  # None: the file is absent

    def save(self, blobs: Blobs) -> str:
        return blobs.put(json.dumps([self.head, self.entries], sort_keys=True).encode())


def load(key: str, blobs: Blobs) -> Snapshot:
    head, entries = json.loads(blobs.get(key))
    return Snapshot(head, {path: entry and Entry(*entry) for path, entry in entries.items()})


def take(
    git: Git, blobs: Blobs, also: Iterable[str] = (), status: Status | None = None
) -> Snapshot:
    """`also` names files whose exact bytes matter even if they are clean or ignored."""
    status = status or git.status()
    paths = sorted({*status.dirty, *status.untracked, *also})
    return Snapshot(status.head, {path: read_entry(git.root, path, blobs) for path in paths})


def committed(git: Git, blobs: Blobs, commit: str | None, paths: set[str]) -> dict[str, Entry]:
    """Those of `paths` that a commit holds, as a checkout would write them."""
    if commit is None or not paths:
        return {}
    entries = {}
    for record in fields(git.run("ls-tree", "-r", "-z", commit, *pathspec(paths))):
        about, _, path = record.partition("\t")
        mode, kind, name = about.split()
        if kind != "blob" or path not in paths:
            continue
        if stat.S_ISLNK(int(mode, 8)):
            data = git.run("cat-file", "blob", name)
        else:
            data = git.run("cat-file", "--filters", f"--path={path}", name)
        entries[path] = Entry(int(mode, 8), blobs.put(data))
    return entries


def since(git: Git, blobs: Blobs, old: Snapshot) -> list[Change]:
    """What has changed in the tree since a snapshot, whether or not it was committed meanwhile."""
    status = git.status()
    moved = git.changed_between(old.head, status.head)
    new = take(git, blobs, [*old.entries, *moved], status)
    before = {**committed(git, blobs, old.head, new.entries.keys() - old.entries), **old.entries}
    return [
        Change(path, before.get(path), entry)
        for path, entry in new.entries.items()
        if not same(before.get(path), entry)
        and not os.path.isdir(os.path.join(git.root, path, ".git"))
    ]
