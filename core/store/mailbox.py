"""Live sessions and their mail. The hook imports this, so it stays light.

A message is `queued`; `claimed` by a hook; `sent` once the hook has printed it; `mixed` if a prompt
came in between, so that the next answer may be to something else; then `answered` or `failed`; and
`done` once the ledger has acted on it. Callers hold the transaction.
"""

import os
import sqlite3
import time

from reviewtui.core.protocol import live_messages
from reviewtui.core.store.paths import bell_path, write_private

OUT = ("claimed", "sent", "mixed")
MOST_DELIVERIES = 10
INTAKE = "intake"  # the worker that starts the reviews which sessions ask for through the hook
REFUSAL = "refusal"  # the key of the message that says why such a request was refused
EPHEMERAL = "-"  # the transcript of a Codex thread that keeps none
INTERRUPTED = "The turn was interrupted."
_OPEN = "state IN ('queued', 'claimed', 'sent', 'mixed')"


def see_session(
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


def succeed(db: sqlite3.Connection, session: str, pid: int) -> None:
    """One Claude Code process has one session: after /clear or /resume, mail follows it."""
    others = "SELECT id FROM sessions WHERE client = 'claude' AND pid = ?2 AND id != ?1"
    db.execute(
        "UPDATE mail SET session = ?1, state = 'queued', deliveries = 0, at = ?3"
        f" WHERE {_OPEN} AND session IN ({others})",
        (session, pid, time.time()),
    )
    db.execute(
        "UPDATE sessions SET state = 'gone', successor = ?1"
        f" WHERE id IN ({others}) OR successor IN ({others})",
        (session, pid),
    )


def ring(home: str, session: str) -> None:
    write_private(bell_path(home, session), f"{time.time()}\n".encode())


def find_session(db: sqlite3.Connection, session: str) -> sqlite3.Row | None:
    """The session, or the one that took its place."""
    row: sqlite3.Row | None = db.execute(
        "SELECT * FROM sessions"
        " WHERE id = (SELECT coalesce(successor, id) FROM sessions WHERE id = ?)",
        (session,),
    ).fetchone()
    return row


def is_alive(session: sqlite3.Row) -> bool:
    try:
        if session["pid"]:
            os.kill(session["pid"], 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return bool(session["state"] != "gone")


def live_sessions(db: sqlite3.Connection, checkout: str) -> list[sqlite3.Row]:
    """The sessions open in a checkout, the most recently active first."""
    rows = db.execute(
        "SELECT * FROM sessions WHERE checkout = ? AND state != 'gone' ORDER BY seen DESC",
        (os.fsencode(checkout),),
    )
    return [row for row in rows if is_alive(row) and not _is_one_shot(row)]


def _is_one_shot(session: sqlite3.Row) -> bool:
    """`codex exec` runs the hooks too, and a message would replace the answer that it owes."""
    if session["client"] != "codex":
        return False
    if session["transcript"] == EPHEMERAL:
        return True
    try:
        with open(session["transcript"], "rb") as file:
            return b'"source":"exec"' in file.readline(1 << 16)
    except (OSError, ValueError):
        return False


def post(
    db: sqlite3.Connection,
    review: str,
    key: str,
    session: str,
    header: str,
    body: str,
    expects: str,
) -> int:
    """Queue a message, unless this call's message is already on its way or answered."""
    row = db.execute(
        f"SELECT id FROM mail WHERE review = ? AND key = ? AND ({_OPEN} OR state = 'answered')",
        (review, key),
    ).fetchone()
    if row:
        return int(row["id"])
    # An outcome that the session has not yet been told is no longer true.
    db.execute(
        "UPDATE mail SET state = 'done' WHERE review = ? AND state = 'queued' AND expects = ?",
        (review, live_messages.NOTHING),
    )
    cursor = db.execute(
        "INSERT INTO mail (review, key, session, header, body, expects, state, at)"
        " VALUES (?, ?, ?, ?, ?, ?, 'queued', ?)",
        (review, key, session, header, body, expects, time.time()),
    )
    return cursor.lastrowid or 0


def last_of(db: sqlite3.Connection, review: str, session: str) -> int | None:
    """The message that the next one in this thread replies to."""
    sql = "SELECT max(id) FROM mail WHERE review = ? AND session = ?"
    found: int | None = db.execute(sql, (review, session)).fetchone()[0]
    return found


def head(db: sqlite3.Connection, session: str) -> sqlite3.Row | None:
    """The one message that a session has been given, or else the next that it will get."""
    row: sqlite3.Row | None = db.execute(
        f"SELECT * FROM mail WHERE session = ? AND {_OPEN} ORDER BY state = 'queued', id LIMIT 1",
        (session,),
    ).fetchone()
    return row


def first_awaited(db: sqlite3.Connection, session: str) -> sqlite3.Row | None:
    """The first message that a worker waits on. That worker alone wakes the session."""
    row: sqlite3.Row | None = db.execute(
        f"SELECT id, review FROM mail WHERE session = ? AND {_OPEN} AND expects != ?"
        " AND review IN (SELECT id FROM reviews WHERE busy) ORDER BY state = 'queued', id LIMIT 1",
        (session, live_messages.NOTHING),
    ).fetchone()
    return row


def has_mail(db: sqlite3.Connection, session: str, review: str) -> bool:
    sql = f"SELECT 1 FROM mail WHERE session = ? AND review = ? AND {_OPEN}"
    return db.execute(sql, (session, review)).fetchone() is not None


def fail_turn(db: sqlite3.Connection, session: str, said: str) -> None:
    """A failed turn fails the message that it held, or else the one that it was woken for."""
    mail = head(db, session)
    if mail and mail["state"] not in OUT:
        mail = first_awaited(db, session)
    if mail:
        why = " ".join(said.split())[:300].rstrip(".") or "no cause was given"
        mark(db, mail["id"], "failed", f"The session's turn failed: {why}.")


def mark(db: sqlite3.Connection, mail: int, state: str, reply: str = "") -> None:
    db.execute(
        f"UPDATE mail SET state = ?, reply = ?, at = ? WHERE id = ? AND {_OPEN}",
        (state, reply, time.time(), mail),
    )


def expect(db: sqlite3.Connection, mail: int, expects: str) -> None:
    db.execute("UPDATE mail SET expects = ? WHERE id = ?", (expects, mail))


def claim(db: sqlite3.Connection, mail: int, turn: str) -> None:
    db.execute("UPDATE mail SET deliveries = deliveries + 1, turn = ? WHERE id = ?", (turn, mail))
    mark(db, mail, "claimed")


def finish(db: sqlite3.Connection, review: str, key: str) -> None:
    """The ledger holds the prompt and the reply, so the mailbox need not."""
    db.execute(
        "UPDATE mail SET state = 'done', body = '', reply = '' WHERE review = ? AND key = ?",
        (review, key),
    )


def unfinished(db: sqlite3.Connection, review: str) -> list[sqlite3.Row]:
    sql = (
        "SELECT key, state, session FROM mail WHERE review = ? AND state != 'done' AND expects != ?"
    )
    return db.execute(sql, (review, live_messages.NOTHING)).fetchall()


def send_again(db: sqlite3.Connection, review: str, key: str | None = None) -> int:
    """Queue the messages that a session was given and has not answered."""
    sql = (
        "UPDATE mail SET state = 'queued', deliveries = min(deliveries, 1), at = ?"
        f" WHERE review = ? AND key = coalesce(?, key) AND {_OPEN}"
    )
    return db.execute(sql, (time.time(), review, key)).rowcount
