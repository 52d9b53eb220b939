"""Where a checkout keeps its ledger. The hook imports this, so it runs no git and stays light."""

import os


def find_checkout(start: str) -> tuple[str, str] | None:
    """The work tree that holds `start`, and our folder under its git common directory."""
    root = os.path.realpath(start)
    while True:
        if common := _common_directory(root):
            return root, os.path.join(common, "reviewtui")
        if root == (parent := os.path.dirname(root)):
            return None
        root = parent


def _common_directory(root: str) -> str | None:
    git = os.path.join(root, ".git")
    if os.path.isfile(git):  # a linked worktree or a submodule
        git = os.path.join(root, _read(git).removeprefix("gitdir: "))
    if not os.path.exists(os.path.join(git, "HEAD")):
        return None
    pointer = os.path.join(git, "commondir")
    return os.path.realpath(os.path.join(git, _read(pointer)) if os.path.exists(pointer) else git)


def _read(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.read().rstrip(b"\r\n"))


def folder(home: str, *names: str) -> str:
    """A folder of ours, made on demand and private to the user."""
    for name in ("", *names):
        home = os.path.join(home, name) if name else home
        os.makedirs(home, 0o700, exist_ok=True)
    return home


def write_private(path: str, data: bytes) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(data)


def bell_path(home: str, session: str) -> str:
    """The file that Claude Code watches for a session."""
    name = "".join(each for each in session if each.isalnum() or each == "-")
    return os.path.join(folder(home, "bells"), name[:100] or "unnamed")
