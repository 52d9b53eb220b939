"""Making one folder equal to another, by copying only the files that differ since last time."""

import contextlib
import ctypes
import fcntl
import os
import shutil
import stat
import sys
import threading
from collections.abc import Callable, Collection
from typing import NamedTuple

from reviewtui.core.process import Cancelled
from reviewtui.core.repo.pool import delete

_FICLONE = 0x40049409
Stamps = dict[str, str]  # by path: what the original and its copy looked like when it was copied


class Plan(NamedTuple):
    source: str
    target: str
    ignored: Collection[str]  # the files and folders that git ignores
    hollow: Collection[str]  # folders that are left empty, for a mount
    kept: Collection[str]  # folders that are copied once, and are then the copy's own
    left_out: Collection[str]
    link: Callable[[str], str]  # where a link of the copy leads, given where the original's does


def mirror(plan: Plan, known: Stamps, cancel: threading.Event) -> Stamps:
    """Whatever a run has written, removed or added is put right. No link is followed."""
    stamps: Stamps = {}
    folders = [("", False)]
    while folders:
        if cancel.is_set():
            raise Cancelled
        folder, ignored = folders.pop()
        ours = _entries(f"{plan.target}/{folder}")
        theirs = {} if folder[:-1] in plan.hollow else _entries(f"{plan.source}/{folder}")
        for name, entry in theirs.items():
            path = folder + name
            if path in plan.left_out or (not ignored and _is_left_out(entry)):
                continue
            old, below_ignored = ours.pop(name, None), ignored or path in plan.ignored
            if entry.is_dir(follow_symlinks=False):
                existed = _make_folder(f"{plan.target}/{path}", old)
                if not (existed and path in plan.kept):
                    folders.append((f"{path}/", below_ignored))
                continue
            # It may be deleted just then, and the user's own run could not read the other.
            with contextlib.suppress(FileNotFoundError, PermissionError):
                now = _stamp(entry.stat(follow_symlinks=False))
                if old and known.get(path) == now + _stamp(old.stat(follow_symlinks=False)):
                    stamps[path] = known[path]
                elif made := _copy(plan, entry, path, below_ignored or _keeps_time(name, known)):
                    stamps[path] = now + _stamp(made)
        for name, entry in ours.items():
            if folder + name not in plan.kept or not entry.is_dir(follow_symlinks=False):
                delete(entry.path)
    return stamps


def _is_left_out(entry: os.DirEntry[str]) -> bool:
    if entry.name == ".git":  # a submodule's names a folder that the copy lacks
        return not entry.is_dir(follow_symlinks=False)
    # Python would take a module from there if a fix kept its size and came within the second.
    return entry.name == "__pycache__"


def _keeps_time(name: str, known: Stamps) -> bool:
    """Build tools go by times, so a source that replaces another version must look new.

    cargo must also build Rust afresh once, since it compiles the project's path in.
    """
    return not known and not name.endswith(".rs")


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return {each.name: each for each in listing}
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return {}


def _stamp(found: os.stat_result) -> str:
    return f"{found.st_ctime_ns} {found.st_mtime_ns} {found.st_size} "


def _make_folder(path: str, old: os.DirEntry[str] | None) -> bool:
    """Returns whether it was there already."""
    if old and old.is_dir(follow_symlinks=False):
        if old.stat().st_mode & stat.S_IRWXU != stat.S_IRWXU:
            os.chmod(path, 0o755)
        return True
    delete(path)
    os.mkdir(path)
    return False


def _copy(plan: Plan, entry: os.DirEntry[str], path: str, dated: bool) -> os.stat_result | None:
    """None for a socket, a pipe or a device, which are not copied."""
    found, target = entry.stat(follow_symlinks=False), f"{plan.target}/{path}"
    delete(target)
    if stat.S_ISLNK(found.st_mode):
        os.symlink(plan.link(os.readlink(entry.path)), target)
    elif stat.S_ISREG(found.st_mode):
        if not _cloned(entry.path, target):
            shutil.copyfile(entry.path, target)
        os.chmod(target, found.st_mode & 0o777)
        if dated:
            os.utime(target, ns=(found.st_atime_ns, found.st_mtime_ns))
        else:
            os.utime(target)
    else:
        return None
    return os.lstat(target)


def _cloned(source: str, target: str) -> bool:
    """Shares the blocks, where the disk can. Never a hard link, which a write would go through."""
    if sys.platform == "darwin":
        return not ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), 0)
    with open(source, "rb") as old, open(target, "wb") as new, contextlib.suppress(OSError):
        fcntl.ioctl(new, _FICLONE, old.fileno())
        return True
    return False
