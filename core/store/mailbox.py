"""The messages to live sessions. The hook imports this, so it stays light.

A message is `queued`; `claimed` by a hook; `sent` once the hook has printed it; `mixed` if a prompt
came in between, so that the next answer may be to something else; then `answered` or `failed`; and
`done` once the ledger has acted on it. Callers hold the transaction.
"""

import sqlite3
import time

from reviewtui.core.disk import write_private
from reviewtui.core.prompts import live_messages
from reviewtui.core.store.paths import bell_path

TYPE_CHECKING = False  # importing `typing` would slow the hook
if TYPE_CHECKING:
    from reviewtui.core.review.model.masks import Masked

OUT = ("claimed", "sent", "mixed")
MOST_DELIVERIES = 10
INTAKE = "intake"  # the worker that starts the reviews which sessions ask for through the hook
REFUSAL = "refusal"  # the key of the message that says why such a request was refused
INTERRUPTED = "The turn was interrupted."
_OPEN = "state IN ('queued', 'claimed', 'sent', 'mixed')"


class Mail:
    id: int
    review: str
    key: str
    session: str
    header: str
    body: str
    expects: str
    state: str
    deliveries: int
    turn: str
    reply: str
    at: float

    def __init__(self, row: sqlite3.Row) -> None:
        vars(self).update(row)


def _all(db: sqlite3.Connection, where: str, *values: object) -> list[Mail]:
    return [Mail(row) for row in db.execute(f"SELECT * FROM mail WHERE {where}", values)]


def _first(db: sqlite3.Connection, where: str, *values: object) -> Mail | None:
    return next(iter(_all(db, f"{where} ORDER BY state = 'queued', id LIMIT 1", *values)), None)


def get(db: sqlite3.Connection, mail: int) -> Mail:
    return _all(db, "id = ?", mail)[0]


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


def ring(session: str) -> None:
    write_private(bell_path(session), f"{time.time()}\n".encode())


def post(
    db: sqlite3.Connection,
    review: str,
    key: str,
    session: str,
    header: str,
    body: "Masked",
    expects: str,
) -> int:
    """Queue a message, unless this call's message is already on its way or answered."""
    if mail := _first(
        db, f"review = ? AND key = ? AND ({_OPEN} OR state = 'answered')", review, key
    ):
        return mail.id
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


def head(db: sqlite3.Connection, session: str) -> Mail | None:
    """The one message that a session has been given, or else the next that it will get."""
    return _first(db, f"session = ? AND {_OPEN}", session)


def first_awaited(db: sqlite3.Connection, session: str) -> Mail | None:
    """The first message that a worker waits on. That worker alone wakes the session."""
    awaited = "expects != ? AND review IN (SELECT id FROM reviews WHERE busy)"
    return _first(db, f"session = ? AND {_OPEN} AND {awaited}", session, live_messages.NOTHING)


def has_mail(db: sqlite3.Connection, session: str, review: str) -> bool:
    return bool(_first(db, f"session = ? AND review = ? AND {_OPEN}", session, review))


def was_given(db: sqlite3.Connection, session: str, review: str) -> bool:
    return bool(_first(db, "session = ? AND review = ? AND deliveries", session, review))


def drop_outcome(db: sqlite3.Connection, session: str, review: str) -> None:
    """The session has learnt from a command how the review stands, so no message need say it."""
    db.execute(
        "UPDATE mail SET state = 'done', body = ''"
        " WHERE session = ? AND review = ? AND state = 'queued' AND expects = ?",
        (session, review, live_messages.NOTHING),
    )


def is_under_way(db: sqlite3.Connection, review: str) -> bool:
    sql = "SELECT 1 FROM reviews WHERE id = ? AND status IN ('reviewing', 'fixing', 'triage')"
    return bool(db.execute(sql, (review,)).fetchone())


def answer(db: sqlite3.Connection, mail: Mail, reply: str) -> None:
    mark(db, mail.id, "answered", reply)
    # A worker that is just leaving looks at this once more.
    db.execute("UPDATE reviews SET busy = 1 WHERE id = ?", (mail.review,))


def fail_turn(db: sqlite3.Connection, session: str, said: str) -> None:
    """A failed turn fails the message that it held, or else the one that it was woken for."""
    mail = head(db, session)
    if mail and mail.state not in OUT:
        mail = first_awaited(db, session)
    if mail:
        why = " ".join(said.split())[:300].rstrip(".") or "no cause was given"
        mark(db, mail.id, "failed", f"The session's turn failed: {why}.")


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


def unfinished(db: sqlite3.Connection, review: str) -> list[Mail]:
    return _all(db, "review = ? AND state != 'done'", review)


def send_again(db: sqlite3.Connection, review: str, key: str | None = None) -> int:
    """Queue the messages that a session was given and has not answered."""
    sql = (
        "UPDATE mail SET state = 'queued', deliveries = min(deliveries, 1), at = ?"
        f" WHERE review = ? AND key = coalesce(?, key) AND {_OPEN}"
    )
    return db.execute(sql, (time.time(), review, key)).rowcount
