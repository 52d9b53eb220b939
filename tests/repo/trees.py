"""A folder of real files, with the record of the patches written into it."""

import hashlib
import os
import stat
from functools import partial

from reviewtui.core.repo import files, patching
from reviewtui.core.review.model.patch import Change, Entry, Write

FILE, SCRIPT, LINK = 0o100644, 0o100750, stat.S_IFLNK


class Blobs(dict):
    reads = 0

    def put(self, data):
        self[key := hashlib.sha256(data).hexdigest()] = data
        return key

    def get(self, key):
        self.reads += 1
        return self[key]


def entry(blobs, held):
    """From bytes, a (mode, bytes) pair or None."""
    if held is None:
        return None
    mode, data = held if isinstance(held, tuple) else (FILE, held)
    return Entry(mode, blobs.put(data))


def changes(blobs, before, after):
    paths = sorted({*before, *after})
    return [Change(p, entry(blobs, before.get(p)), entry(blobs, after.get(p))) for p in paths]


def fill(root, held):
    for name, each in held.items():
        mode, data = each if isinstance(each, tuple) else (FILE, each)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if mode == LINK:
            (root / name).symlink_to(data.decode())
        else:
            (root / name).write_bytes(data)
            (root / name).chmod(stat.S_IMODE(mode))


def listing(root):
    """Everything under a folder, as `fill` takes it; an empty folder is None."""
    found = {}
    for path in root.rglob("*"):
        name, mode = str(path.relative_to(root)), path.lstat().st_mode
        if name.split("/")[0] == ".git":
            continue
        if stat.S_ISLNK(mode):
            found[name] = (LINK, os.readlink(path).encode())
        elif stat.S_ISREG(mode):
            found[name] = path.read_bytes() if mode == FILE else (mode, path.read_bytes())
        elif not (path.is_dir() and os.listdir(path)):
            found[name] = None
    return found


class Tree:
    def __init__(self, root):
        root.mkdir()
        self.root, self.blobs, self.writes = root, Blobs(), []

    def apply(self, patch, before, after):
        wanted = changes(self.blobs, before, after)
        self._write(patch, patching.applying(str(self.root), wanted, self.blobs), False)

    def undo(self, patch):
        on_disk = partial(files.read_entry, str(self.root), blobs=self.blobs)
        made = patching.taking_out(on_disk, self.writes, patch, self.blobs)
        patching.require_room(str(self.root), made)
        self._write(patch, made, True)

    def _write(self, patch, made, undo):
        files.write_all(str(self.root), {each.path: each.after for each in made}, self.blobs)
        self.writes.append(Write(patch, patch, 1, tuple(made), undo))
