"""The sessions that users keep open. The hook imports this. Callers hold the transaction."""

import os
import sqlite3
import time

EPHEMERAL = "-"  # the transcript of a Codex thread that keeps none
HIDDEN_SECONDS = 70  # Codex ends a thread that no pane shows after about a minute


class Session:
    id: str
    client: str
    pid: int | None
    state: str  # idle, busy, paused or gone
    seen: float
    streak: int  # the messages that its turn has been given
    has_bell: bool
    transcript: str

    def __init__(self, row: sqlite3.Row) -> None:
        vars(self).update(row)

    @property
    def agent(self) -> str:
        return f"{self.client}-live:{self.id}"


def see(
    db: sqlite3.Connection,
    session: str,
    client: str,
    checkout: str,
    pid: int | None,
    state: str,
    transcript: str = "",
) -> None:
    db.execute(
        "INSERT INTO sessions (id, client, checkout, pid, state, seen, transcript)"
        " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
        " SET checkout = excluded.checkout, state = excluded.state, seen = excluded.seen,"
        " pid = coalesce(excluded.pid, pid), transcript = excluded.transcript, successor = NULL",
        (session, client, os.fsencode(checkout), pid, state, time.time(), transcript),
    )


def update(db: sqlite3.Connection, session: str, **columns: object) -> None:
    changes = ", ".join(f"{name} = ?" for name in columns)
    db.execute(f"UPDATE sessions SET {changes} WHERE id = ?", (*columns.values(), session))


def find(db: sqlite3.Connection, session: str) -> Session | None:
    """The session, or the one that took its place."""
    successor = "SELECT coalesce(successor, id) FROM sessions WHERE id = ?"
    row = db.execute(f"SELECT * FROM sessions WHERE id = ({successor})", (session,)).fetchone()
    return Session(row) if row else None


def is_alive(session: Session) -> bool:
    try:
        if session.pid:
            os.kill(session.pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return session.state != "gone"


def open_in(db: sqlite3.Connection, checkout: str) -> list[Session]:
    """The sessions open in a checkout, the most recently active first."""
    rows = db.execute(
        "SELECT * FROM sessions WHERE checkout = ? AND state != 'gone' ORDER BY seen DESC",
        (os.fsencode(checkout),),
    )
    return [each for each in map(Session, rows) if is_alive(each) and not _is_one_shot(each)]


def may_be_hidden(session: Session, others: list[Session]) -> bool:
    """After `/new`, Codex's old thread lives on unseen in the same process, until it is ended."""
    since = max(session.seen, time.time() - HIDDEN_SECONDS)
    return any(each.pid and each.pid == session.pid and each.seen > since for each in others)


def _is_one_shot(session: Session) -> bool:
    """`codex exec` runs the hooks too, and a message would replace the answer that it owes."""
    if session.client != "codex":
        return False
    if session.transcript == EPHEMERAL:
        return True
    try:
        with open(session.transcript, "rb") as file:
            return b'"source":"exec"' in file.readline(1 << 16)
    except (OSError, ValueError):
        return False
