"""Where a repository's folders are, and which of its files are the user's own."""

import contextlib
import os

from reviewtui.core import process

_GIT_SECONDS = 60


def git_folders(checkout: str) -> tuple[str, str]:
    """The checkout's own git folder, and the one that all of its worktrees share."""
    own = os.path.join(checkout, ".git")
    own = _pointed_at(own) or os.path.realpath(own)
    return own, _pointed_at(os.path.join(own, "commondir")) or own


def main_checkout(checkout: str) -> str:
    """The checkout that a linked worktree was made from. Any other is its own main one."""
    parent, name = os.path.split(git_folders(checkout)[1])
    return parent if name == ".git" else checkout


def repository_folders(checkout: str) -> list[str]:
    """Every folder that holds the repository's files or history: worktrees, git folders, stores."""
    own, common = git_folders(checkout)
    linked = os.path.join(common, "worktrees")
    names = os.listdir(linked) if os.path.isdir(linked) else []
    pointers = filter(None, (_pointed_at(os.path.join(linked, name, "gitdir")) for name in names))
    objects = os.path.join(common, "objects")
    borrowed = _lines(os.path.join(objects, "info/alternates"))
    stores = [os.path.realpath(os.path.join(objects, each)) for each in (".", *borrowed)]
    trees = (checkout, main_checkout(checkout), *map(os.path.dirname, pointers))
    return list(dict.fromkeys((*trees, own, common, *stores)))


def is_users_own(root: str, name: str) -> bool:
    """Whether git tracks neither this file, nor a link or submodule on the way to it."""
    target = os.path.relpath(os.path.realpath(os.path.join(root, name)), root)
    paths = {name} if target.startswith("../") else {name, target}
    # Case is ignored, as the file system may ignore it.
    tops = [f":(icase,literal){path.partition('/')[0]}" for path in paths]
    argv = ["git", "--no-literal-pathspecs", "ls-files", "-z", "--", *tops]
    done = process.run(argv, root, _GIT_SECONDS)
    tracked = filter(None, os.fsdecode(done.stdout).lower().split("\0"))
    return not done.code and not any(
        is_within(path.lower(), each) for each in tracked for path in paths
    )


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _pointed_at(file: str) -> str | None:
    if not (lines := _lines(file)):
        return None
    return os.path.realpath(os.path.join(os.path.dirname(file), lines[0].removeprefix("gitdir: ")))


def _lines(path: str) -> list[str]:
    missing = contextlib.suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError)
    with missing, open(path, "rb") as file:
        return [os.fsdecode(line) for line in file.read().splitlines() if line]
    return []
