"""Folders in the user's cache that are leased under a lock, so that a kill strands none."""

import contextlib
import hashlib
import itertools
import os
import shutil
import stat
import threading
import time
from collections.abc import Iterator
from typing import Literal

from reviewtui.core.disk import cache_folder, names_in, remove, take_lock, temporary_folders
from reviewtui.core.process import Cancelled

# An agent's copy, a copy for the project's commands, and a folder that serves only once.
Kind = Literal["copy", "check", "once"]
# The file in which a reusable folder names the checkout that it was made of.
ORIGIN = {"copy": ".git/reviewtui-ready", "check": "origin"}
IDLE_CHECK_SECONDS = 24 * 3600  # `reviewtui check` leaves a copy that no review's end removes


def folder_of(root: str, kind: Kind) -> str:
    """Checks see the user's secrets, so their copies are never beside an agent's."""
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    return os.path.join(cache_folder(), f"c{name[:12]}" if kind == "check" else name)


@contextlib.contextmanager
def temporary_folder() -> Iterator[str]:
    """Unlike the system's, one that a kill leaves behind is removed at the next start."""
    with reserved(temporary_folders(), "once") as (path, _):
        yield path


@contextlib.contextmanager
def reserved(
    folder: str, kind: Kind, most: int | None = None, cancel: threading.Event | None = None
) -> Iterator[tuple[str, int]]:
    """A free folder and its lock. Where all `most` of them are in use, it waits for one."""
    os.makedirs(cache_folder(), 0o700, exist_ok=True)
    for attempt in itertools.count():
        number = attempt % most if most else attempt
        if attempt and not number and (cancel or threading.Event()).wait(0.05):
            raise Cancelled
        path = os.path.join(folder, f"{kind}-{number + 1}")
        with contextlib.suppress(FileNotFoundError):  # another process is clearing the pool
            os.makedirs(folder, 0o700, exist_ok=True)
            os.makedirs(path, 0o700, exist_ok=True)
            if (lock := _lock(path)) is not None:
                break
    assert lock is not None
    try:
        yield path, lock
    finally:
        if kind == "once":
            delete(path)
        os.close(lock)


def clear_checkout(root: str) -> None:
    """Remove those of a checkout's copies that nobody is using."""
    for folder in (folder_of(root, "copy"), folder_of(root, "check")):
        _clear(folder, keep_reusable=False)


def clear_orphans() -> None:
    """Remove what a kill has left half made, and the copies of checkouts that are gone."""
    for name in names_in(cache_folder()):
        _clear(os.path.join(cache_folder(), name), keep_reusable=True)


def _clear(folder: str, keep_reusable: bool) -> None:
    for name in names_in(folder):
        path, kind = os.path.join(folder, name), name.partition("-")[0]
        if kind not in (*ORIGIN, "once"):
            continue
        with contextlib.suppress(FileNotFoundError):
            if (lock := _lock(path)) is None:
                continue
            if not (keep_reusable and _is_reusable(path, kind)):
                delete(path)
            os.close(lock)
    with contextlib.suppress(OSError):
        os.rmdir(folder)


def _is_reusable(path: str, kind: str) -> bool:
    if kind not in ORIGIN or not os.path.isdir(read(mark := os.path.join(path, ORIGIN[kind]))):
        return False
    return kind != "check" or time.time() - os.path.getmtime(mark) < IDLE_CHECK_SECONDS


def _lock(path: str) -> int | None:
    descriptor = os.open(path, os.O_RDONLY)
    with contextlib.suppress(FileNotFoundError):
        if take_lock(descriptor) and os.path.samestat(os.fstat(descriptor), os.stat(path)):
            return descriptor
    os.close(descriptor)
    return None


def read(path: str) -> bytes:
    """A file that is not there is empty."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError), open(path, "rb") as file:
        return file.read()
    return b""


def write(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(data)


def delete(path: str) -> None:
    if os.path.islink(path) or not os.path.isdir(path):
        remove(path)
        return

    def open_up(_: object, name: str, __: object) -> None:
        """Some tools leave read-only folders. Each is opened once, so this comes to an end."""
        for folder in (os.path.dirname(name), name):
            with contextlib.suppress(OSError):
                mode = os.lstat(folder).st_mode
                if folder.startswith(path) and stat.S_ISDIR(mode) and ~mode & stat.S_IRWXU:
                    os.chmod(folder, stat.S_IRWXU)
                    delete(folder)

    shutil.rmtree(path, onerror=open_up)
