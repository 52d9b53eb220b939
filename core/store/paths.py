"""Where a checkout keeps its ledger. The hook imports this, so it runs no git and stays light."""

import os

from reviewtui.core.disk import git_folders, pointed_at, read_text, remove, write_private

_SECRET_BYTES, _NONCE_BYTES = 32, 6


def find_checkout(start: str) -> tuple[str, str] | None:
    """The work tree that holds `start`, and our folder under its git common directory."""
    root = os.path.realpath(start)
    while True:
        own, common = git_folders(root)
        if os.path.exists(os.path.join(own, "HEAD")):
            return root, os.path.join(common, "reviewtui")
        if root == (parent := os.path.dirname(root)):
            return None
        root = parent


def is_checkout(root: str, home: str) -> bool:
    """Whether a work tree of this repository is still there."""
    try:
        return find_checkout(root) == (root, home)
    except OSError:
        return False


def locate_checkout(home: str, checkout_id: str, recorded: str) -> str:
    """Where git says that a checkout is now, as after `git worktree move`; else where it was."""
    if checkout_id == ".":
        return main_checkout(home) or recorded
    dot_git = pointed_at(os.path.join(os.path.dirname(home), checkout_id, "gitdir"))
    return os.path.dirname(dot_git) if dot_git else recorded


def main_checkout(home: str) -> str:
    """It is unknown where git's folder lies apart from it, as a submodule's does."""
    parent, name = os.path.split(os.path.dirname(home))
    return parent if name == ".git" else ""


def folder(home: str, *names: str) -> str:
    """A folder of ours, made on demand and private to the user. What holds `home` is never made."""
    path = home
    for name in ("", *names):
        path = os.path.join(path, name) if name else path
        try:
            os.mkdir(path, 0o700)
        except FileExistsError:
            continue
        except FileNotFoundError:
            raise FileNotFoundError(f"{os.path.dirname(path)} has been deleted or moved") from None
    return path


def user_folder(name: str, make: bool = False) -> str:
    """A folder for what belongs to the user's day, and to no repository."""
    base = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    if make:
        os.makedirs(base, 0o700, exist_ok=True)
        return folder(os.path.join(base, "reviewtui"), name)
    return os.path.join(base, "reviewtui", name)


def session_path(kind: str, session: str, make: bool = False) -> str:
    return os.path.join(user_folder(kind, make), _session_file(session))


def _session_file(session: str) -> str:
    return "".join(each for each in session if each.isalnum() or each == "-")[:100] or "unnamed"


def bell_path(session: str) -> str:
    """The file that Claude Code watches for a session."""
    return session_path("bells", session, make=True)


def note_waiting(home: str, session: str, review: str, number: int) -> None:
    """The session waits, in its present turn, for this round of a review."""
    path = os.path.join(folder(home, "waiting"), _session_file(session))
    write_private(path, f"{review} {number}".encode())


def read_waiting(home: str, session: str) -> tuple[str, int] | None:
    try:
        review, number = read_text(os.path.join(home, "waiting", _session_file(session))).split()
        return review, int(number)
    except (FileNotFoundError, ValueError):
        return None


def end_waiting(home: str, session: str) -> None:
    remove(os.path.join(home, "waiting", _session_file(session)))


def renew_nonce(session: str, checkout: str) -> None:
    """Make stale every token given to a session so far."""
    path = session_path("tokens", session, make=True)
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0) as file:
        if len(file.read(_SECRET_BYTES)) < _SECRET_BYTES:
            file.seek(0)
            file.write(os.urandom(_SECRET_BYTES))
        file.write(os.urandom(_NONCE_BYTES) + os.fsencode(checkout))
        file.truncate()


def read_nonce(session: str) -> tuple[bytes, str, str]:
    """A session's lasting secret, its nonce and its checkout; all empty before its first prompt."""
    try:
        with open(session_path("tokens", session), "rb") as file:
            return file.read(_SECRET_BYTES), file.read(_NONCE_BYTES).hex(), os.fsdecode(file.read())
    except FileNotFoundError:
        return b"", "", ""
