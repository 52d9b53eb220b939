"""Requests that sandboxed sessions make through the hook. Callers hold the transaction."""

import os
import sqlite3


def has(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM requests WHERE id = ?", (name,)).fetchone())


def is_done(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM requests WHERE id = ? AND done", (name,)).fetchone())


def add(db: sqlite3.Connection, name: str, session: str, checkout: str, body: str) -> None:
    sql = "INSERT INTO requests (id, session, checkout, body) VALUES (?, ?, ?, ?)"
    db.execute(sql, (name, session, os.fsencode(checkout), body))


def waiting(db: sqlite3.Connection) -> list[tuple[str, str, str, str]]:
    """Each one's name, session, checkout and body."""
    rows = db.execute("SELECT id, session, checkout, body FROM requests WHERE NOT done")
    return [(name, session, os.fsdecode(checkout), body) for name, session, checkout, body in rows]


def finish(db: sqlite3.Connection, name: str) -> None:
    db.execute("UPDATE requests SET done = 1 WHERE id = ?", (name,))
