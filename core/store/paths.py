"""Where a checkout keeps its ledger. The hook imports this, so it runs no git and stays light."""

import os

from reviewtui.core.disk import git_folders, read_text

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


def write_private(path: str, data: bytes) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(data)


def _session_file(session: str) -> str:
    return "".join(each for each in session if each.isalnum() or each == "-")[:100] or "unnamed"


def bell_path(home: str, session: str) -> str:
    """The file that Claude Code watches for a session."""
    return os.path.join(folder(home, "bells"), _session_file(session))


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
    try:
        os.unlink(os.path.join(home, "waiting", _session_file(session)))
    except FileNotFoundError:
        return


def renew_nonce(home: str, session: str) -> None:
    """Make stale every token given to a session so far. The caller holds the transaction."""
    path = os.path.join(folder(home, "tokens"), _session_file(session))
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0) as file:
        if len(file.read(_SECRET_BYTES)) < _SECRET_BYTES:
            file.seek(0)
            file.write(os.urandom(_SECRET_BYTES))
        file.write(os.urandom(_NONCE_BYTES))


def read_nonce(home: str, session: str) -> tuple[bytes, str]:
    """A session's lasting secret and its nonce; both empty before its first prompt."""
    try:
        with open(os.path.join(home, "tokens", _session_file(session)), "rb") as file:
            return file.read(_SECRET_BYTES), file.read().hex()
    except FileNotFoundError:
        return b"", ""
