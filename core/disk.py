"""Small steps on files, and git's folders. The hook imports this, so it stays light."""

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


def cache_folder() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.realpath(os.path.join(base, "reviewtui"))


def temporary_folders() -> str:
    return os.path.join(cache_folder(), "tools")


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


def linked_worktrees(common: str) -> list[str]:
    """Where git's folder says that they are. Some may be gone."""
    linked = os.path.join(common, "worktrees")
    pointers = (os.path.join(linked, name, "gitdir") for name in sorted(names_in(linked)))
    return [os.path.dirname(each) for each in map(pointed_at, pointers) if each]


def real_path(root: str, path: str) -> str:
    """From the root, with every link followed."""
    return os.path.relpath(os.path.realpath(os.path.join(root, path)), root)


def names_in(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def write_private(path: str, data: bytes) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(data)


def replace_private(path: str, data: bytes) -> None:
    """In one step, so that no reader sees a part. The draft's name has a dot in it."""
    write_private(draft := f"{path}.{os.urandom(4).hex()}", data)
    os.replace(draft, path)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        return


def files_under(folder: str) -> list[str]:
    return [os.path.join(top, name) for top, _, names in os.walk(folder) for name in names]
