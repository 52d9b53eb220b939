"""The sessions of a repository that has no ledger. The hook imports this, so it stays light.

The hooks run wherever a client does, and most repositories are never reviewed. So a session is
noted in the user's own folder, and enters the ledger once there is one.
"""

import os
import sqlite3
import time

from reviewtui.core.disk import remove, write_private
from reviewtui.core.store import database, sessions
from reviewtui.core.store.paths import session_path, user_folder

KEPT_SECONDS = 30 * 86400  # a client that is killed sends no SessionEnd


class Note:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            fields, self.seen = os.fsdecode(file.read()), os.fstat(file.fileno()).st_mtime
        self.home, self.id, self.client, self.checkout, *rest = fields.split("\0")
        pid, self.state, self.transcript, bell = rest
        self.path, self.pid, self.has_bell = path, int(pid) if pid else None, bool(bell)


def read(path: str) -> Note | None:
    try:
        return Note(path)
    except (FileNotFoundError, ValueError):
        return None


def see(
    home: str,
    session: str,
    client: str,
    checkout: str,
    pid: int | None,
    state: str,
    transcript: str,
    has_bell: bool,
) -> None:
    path = session_path("lobby", session, make=True)
    if known := read(path):
        pid, has_bell = pid or known.pid, has_bell or known.has_bell
    bell = "bell" if has_bell else ""
    fields = (home, session, client, checkout, str(pid or ""), state, transcript, bell)
    write_private(draft := f"{path}.{os.getpid()}", os.fsencode("\0".join(fields)))
    os.replace(draft, path)


def admit(db: sqlite3.Connection, home: str, only: str | None = None) -> None:
    """Move this repository's sessions, or `only` one, into its ledger. No transaction is open."""
    paths = [session_path("lobby", only)] if only else _files("lobby")
    notes = [note for note in map(read, paths) if note and note.home == home]
    if not (notes and os.access(home, os.W_OK)):  # in a sandbox, the next hook does it
        return
    with db:
        database.begin(db)
        for note in notes:
            known = sessions.find(db, note.id)
            if known is None or known.seen < note.seen:
                about = (note.client, note.checkout, note.pid, note.state, note.transcript)
                sessions.see(db, note.id, *about)
                sessions.update(db, note.id, seen=note.seen, has_bell=note.has_bell)
    for note in notes:
        remove(note.path)


def forget(session: str) -> None:
    """Remove all that the user's folder holds of a session, and of those that are long silent."""
    for kind in ("lobby", "tokens", "bells"):
        remove(session_path(kind, session))
        for path in _files(kind):
            try:
                if os.stat(path).st_mtime < time.time() - KEPT_SECONDS:
                    remove(path)
            except FileNotFoundError:
                continue


def _files(kind: str) -> list[str]:
    folder = user_folder(kind)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if "." not in name]
