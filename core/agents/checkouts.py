"""Where a repository's folders are, and which of its files are the user's own."""

import os

from reviewtui.core import process
from reviewtui.core.disk import (
    git_folders,
    is_within,
    linked_worktrees,
    read_text,
    real_path,
)

_GIT_SECONDS = 60


def main_checkout(checkout: str) -> str:
    """The checkout that a linked worktree was made from. Any other is its own main one."""
    parent, name = os.path.split(git_folders(checkout)[1])
    return parent if name == ".git" else checkout


def repository_folders(checkout: str) -> list[str]:
    """Every folder that holds the repository's files or history: worktrees, git folders, stores."""
    own, common = git_folders(checkout)
    objects = os.path.join(common, "objects")
    alternates = os.path.join(objects, "info/alternates")
    borrowed = read_text(alternates).splitlines() if os.path.isfile(alternates) else []
    stores = [os.path.realpath(os.path.join(objects, each)) for each in (".", *borrowed)]
    trees = (checkout, main_checkout(checkout), *linked_worktrees(common))
    return list(dict.fromkeys((*trees, own, common, *stores)))


def is_users_own(root: str, name: str) -> bool:
    """Whether git tracks neither this file, nor a link or submodule on the way to it."""
    target = real_path(root, name)
    paths = {name} if target.startswith("../") else {name, target}
    # Case is ignored, as the file system may ignore it.
    tops = [f":(icase,literal){path.partition('/')[0]}" for path in paths]
    argv = ["git", "--no-literal-pathspecs", "ls-files", "-z", "--", *tops]
    done = process.run(argv, root, _GIT_SECONDS)
    tracked = filter(None, os.fsdecode(done.stdout).lower().split("\0"))
    return not done.code and not any(
        is_within(path.lower(), each) for each in tracked for path in paths
    )
