"""Locks, and git's own folders. The hook imports this, so it runs no git and stays light."""

import fcntl
import os


def take_lock(descriptor: int, shared: bool = False, wait: bool = False) -> bool:
    """Whether the lock was got. The kernel frees it when the descriptor is closed."""
    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    try:
        fcntl.flock(descriptor, kind if wait else kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def git_folders(checkout: str) -> tuple[str, str]:
    """The checkout's own git folder, and the one that all of its worktrees share."""
    own = os.path.join(checkout, ".git")
    own = pointed_at(own) or os.path.realpath(own)
    return own, pointed_at(os.path.join(own, "commondir")) or own


def pointed_at(file: str) -> str | None:
    """The path in one of git's pointer files, such as the `.git` of a linked worktree."""
    if not os.path.isfile(file) or not (named := read_text(file).removeprefix("gitdir: ")):
        return None
    return os.path.realpath(os.path.join(os.path.dirname(file), named))


def read_text(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.read().rstrip(b"\r\n"))


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
