"""Raw bytes and modes of a tree's files. No link is ever followed."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterable

from reviewtui.core.review.patches import Blobs, Entry, is_inside

SIZE_LIMIT = 32 << 20
UNREAD = "unread:"  # in place of a blob key, for a file too large to keep
STAGED_SUFFIX = ".reviewtui-new"


def locate(root: str, path: str) -> str | None:
    """The full path, unless it would lead out of the tree or through a link."""
    if not is_inside(path):
        return None
    full = os.path.join(root, path)
    parent = os.path.dirname(full)
    return full if os.path.realpath(parent) == os.path.normpath(parent) else None


def read_bytes(root: str, path: str | None) -> bytes | None:
    """A regular file's content; None for anything else."""
    full = locate(root, path) if path else None
    try:
        found = os.lstat(full) if full else None
        if not (full and found and stat.S_ISREG(found.st_mode) and found.st_size <= SIZE_LIMIT):
            return None
        with open(full, "rb") as file:
            return file.read()
    except OSError:
        return None


def read_entry(root: str, path: str, blobs: Blobs) -> Entry | None:
    if (full := locate(root, path)) is None:
        return None
    try:
        found = os.lstat(full)
        if stat.S_ISLNK(found.st_mode):
            return Entry(stat.S_IFLNK, blobs.put(os.fsencode(os.readlink(full))))
        if not stat.S_ISREG(found.st_mode):
            return None
        if found.st_size > SIZE_LIMIT or not os.access(full, os.R_OK):
            return Entry(found.st_mode, f"{UNREAD}{found.st_size}:{found.st_mtime_ns}")
        with open(full, "rb") as file:
            return Entry(found.st_mode, blobs.put(file.read()))
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_unread(entry: Entry | None) -> bool:
    return entry is not None and entry.blob.startswith(UNREAD)


def content(entry: Entry | None, blobs: Blobs) -> bytes:
    return b"" if entry is None or is_unread(entry) else blobs.get(entry.blob)


def write_all(
    root: str,
    entries: dict[str, Entry | None],
    blobs: Blobs,
    last_look: Callable[[], None] = lambda: None,
) -> None:
    """Stage every file beside its place, then rename them all: a full disk changes nothing."""
    places = {path: _writable(root, path) for path in entries}
    try:
        for path, entry in entries.items():
            if entry:
                _stage(places[path], entry, blobs.get(entry.blob))
        last_look()
        for path, entry in entries.items():
            if entry:
                os.replace(places[path] + STAGED_SUFFIX, places[path])
            else:
                _remove(root, places[path])
    finally:
        discard_staged(root, entries)


def discard_staged(root: str, paths: Iterable[str]) -> None:
    for path in paths:
        if (full := locate(root, path)) and os.path.lexists(full + STAGED_SUFFIX):
            _remove(root, full + STAGED_SUFFIX)


def _writable(root: str, path: str) -> str:
    if (full := locate(root, path)) is None:
        raise PermissionError(f"{path} leads outside the repository or through a link")
    return full


def _stage(full: str, entry: Entry, data: bytes) -> None:
    staged = full + STAGED_SUFFIX
    os.makedirs(os.path.dirname(full), exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(staged)
    if entry.is_link:
        os.symlink(os.fsdecode(data), staged)
        return
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(data)
        with contextlib.suppress(OSError):  # only root may give a file away, and only root must
            owner = os.lstat(full)
            os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
        os.fchmod(file.fileno(), stat.S_IMODE(entry.mode))


def _remove(root: str, full: str) -> None:
    """Like git, leave no folder behind that only held this file."""
    try:
        os.unlink(full)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return
    with contextlib.suppress(OSError):
        while (full := os.path.dirname(full)) != root:
            os.rmdir(full)
