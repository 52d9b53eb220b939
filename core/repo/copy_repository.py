"""The git repository inside an agent's copy: making it, and taking back what was done to it."""

import os

from reviewtui.core.disk import names_in
from reviewtui.core.errors import UserError
from reviewtui.core.repo import pool
from reviewtui.core.repo.files import prune
from reviewtui.core.repo.git import Git, Status, as_fields
from reviewtui.core.repo.masked_commit import BRANCH, Contents

_COPIED_SETTINGS = r"^core\.(autocrlf|eol|symlinks|filemode)$"
_TOOL_LITTER = b"\n__pycache__/\n.pytest_cache/\n.ruff_cache/\n.mypy_cache/\n.DS_Store\n"
_CONFIG = (
    "[core]\nhooksPath = /dev/null\nfsmonitor = false\nlogAllRefUpdates = false\n"
    "[gc]\nauto = 0\n[pack]\ncompression = 1\n"
)


def create(theirs: Git, ours: Git) -> None:
    """An empty repository, with the user's settings for line ends and none of their filters."""
    for name in os.listdir(ours.root):
        pool.delete(os.path.join(ours.root, name))
    answer = theirs.run("rev-parse", "--show-object-format", "--git-path", "info/exclude")
    hash_name, exclude = os.fsdecode(answer).removesuffix("\n").split("\n", 1)
    ours.run("init", "-q", "--template=", f"--object-format={hash_name}")
    settings = (theirs.ask("config", "--get-regexp", _COPIED_SETTINGS) or "").splitlines()
    copied = "".join(f"{each.removeprefix('core.').replace(' ', '=', 1)}\n" for each in settings)
    os.makedirs(os.path.join(ours.root, ".git/info"), exist_ok=True)
    for name, mode, data in (
        ("HEAD", "wb", f"ref: {BRANCH}\n".encode()),
        ("info/attributes", "wb", b"* -filter\n"),
        ("info/exclude", "wb", pool.read(os.path.join(theirs.root, exclude)) + _TOOL_LITTER),
        ("config", "ab", f"[core]\n{copied}{_CONFIG}".encode()),
    ):
        with open(os.path.join(ours.root, ".git", name), mode) as file:
            file.write(data)


def reset(git: Git, contents: Contents | None, status: Status | None = None) -> bool:
    """Make the files those of the copy's commit again. False if it must be made anew."""
    if not (contents and contents.commit) or os.path.exists(f"{git.root}/.git/index.lock"):
        return False
    try:
        status = status or git.status(ignored=True)
        if status.head != contents.commit or f"refs/heads/{status.branch}" != BRANCH:
            return False
        # One walk has named all that differs. A full reset and a clean would walk twice more.
        for path in (*status.untracked, *status.ignored, *status.nested):
            pool.delete(os.path.join(git.root, path))
            prune(git.root, path)
        if status.staged or status.nested or status.unmerged:
            git.run("reset", "-q", "--hard", "--no-recurse-submodules")
            git.run("clean", "-q", "-ffdx")
        elif status.dirty:
            git.run("checkout-index", "--force", "-z", "--stdin", given=as_fields(status.dirty))
        # In a copy these are empty folders, and git shows nothing that is written there.
        for folder in (os.path.join(git.root, each) for each in git.submodules()):
            for name in names_in(folder):
                pool.delete(os.path.join(folder, name))
    except UserError:
        return False
    return True
