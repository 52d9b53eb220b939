"""Opening the ledger's SQLite file: its schema, format version and migrations."""

import os
import sqlite3

from reviewtui.core.disk import write_private
from reviewtui.core.errors import UserError
from reviewtui.core.store.paths import folder

# Script i takes format i to format i + 1. Append here; never edit a released script.
MIGRATIONS = (
    """
    CREATE TABLE events (
        review TEXT NOT NULL, seq INTEGER NOT NULL, at REAL NOT NULL,
        type TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (review, seq));
    CREATE TABLE reviews (
        id TEXT PRIMARY KEY, checkout BLOB NOT NULL, created REAL NOT NULL, updated REAL NOT NULL,
        status TEXT NOT NULL, busy INTEGER NOT NULL, told TEXT NOT NULL DEFAULT '',
        summary TEXT NOT NULL);
    CREATE INDEX reviews_by_age ON reviews (created);
    CREATE INDEX reviews_by_checkout ON reviews (checkout, created);
    CREATE INDEX reviews_by_status ON reviews (status);
    CREATE INDEX reviews_busy ON reviews (id) WHERE busy;
    CREATE TABLE blobs (key TEXT PRIMARY KEY, used REAL NOT NULL, data BLOB NOT NULL);
    CREATE TABLE memory (
        key TEXT PRIMARY KEY, file TEXT NOT NULL, forgotten INTEGER NOT NULL DEFAULT 0,
        data TEXT NOT NULL);
    CREATE INDEX memory_by_file ON memory (file);
    CREATE TABLE journal (checkout BLOB PRIMARY KEY, changes TEXT NOT NULL);
    CREATE TABLE activity (
        review TEXT NOT NULL, key TEXT NOT NULL, stage TEXT NOT NULL, text TEXT NOT NULL,
        at REAL NOT NULL, PRIMARY KEY (review, key));
    CREATE TABLE drafts (
        review TEXT PRIMARY KEY, action TEXT NOT NULL, findings TEXT NOT NULL, text TEXT NOT NULL);
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY, client TEXT NOT NULL, checkout BLOB NOT NULL, pid INTEGER,
        state TEXT NOT NULL, seen REAL NOT NULL, successor TEXT,
        streak INTEGER NOT NULL DEFAULT 0, has_bell INTEGER NOT NULL DEFAULT 0,
        transcript TEXT NOT NULL DEFAULT '');
    CREATE TABLE mail (
        id INTEGER PRIMARY KEY AUTOINCREMENT, review TEXT NOT NULL, key TEXT NOT NULL,
        session TEXT NOT NULL, header TEXT NOT NULL, body TEXT NOT NULL, expects TEXT NOT NULL,
        state TEXT NOT NULL, deliveries INTEGER NOT NULL DEFAULT 0, turn TEXT NOT NULL DEFAULT '',
        reply TEXT NOT NULL DEFAULT '', at REAL NOT NULL);
    CREATE INDEX mail_by_session ON mail (session, state);
    CREATE INDEX mail_by_review ON mail (review, key);
    CREATE INDEX mail_answered ON mail (review) WHERE state = 'answered';
    CREATE TABLE requests (
        id TEXT PRIMARY KEY, session TEXT NOT NULL, checkout BLOB NOT NULL, body TEXT NOT NULL,
        done INTEGER NOT NULL DEFAULT 0);
    """,
    "",  # format 2 adds events and fields, which format 1's reader must not misread
    # Format 3 has new events. The old ones stay as they are, and `old_events` reads them.
    """
    ALTER TABLE reviews ADD masked INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE reviews ADD checkout_id TEXT NOT NULL DEFAULT '';
    UPDATE reviews SET checkout_id = coalesce((
        SELECT coalesce(
            json_extract(data, '$.settings.git_folder'),
            CASE WHEN json_extract(data, '$.settings.linked') THEN '' ELSE '.' END)
        FROM events WHERE review = id AND seq = 1 AND json_valid(data)), '');
    ALTER TABLE memory ADD deferred INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE memory ADD masked INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX memory_deferred ON memory (key) WHERE deferred;
    CREATE TABLE lessons (checkout BLOB PRIMARY KEY, due INTEGER NOT NULL, data TEXT NOT NULL);
    """,
)
FORMAT = len(MIGRATIONS)
Connection = sqlite3.Connection


def ledger_path(home: str) -> str:
    return os.path.join(home, "ledger.db")


def connect(home: str, timeout: float = 30) -> sqlite3.Connection:
    """A connection in autocommit mode to a ledger of the current format, made if there is none."""
    path = ledger_path(home)
    if not os.path.exists(path):
        _create(folder(home), path)
    # A sandbox may only read, and SQLite cannot make its log there. With no log, nobody writes.
    still = not os.access(home, os.W_OK) and not os.path.exists(f"{path}-wal")
    name = f"file:{''.join(f'%{b:02x}' for b in os.fsencode(path))}?immutable=1" if still else path
    db = sqlite3.connect(
        name, timeout=timeout, isolation_level=None, check_same_thread=False, uri=still
    )
    db.row_factory = sqlite3.Row
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version < 1:
        raise sqlite3.DatabaseError("it has no format version")
    if version > FORMAT:
        raise UserError(
            "ledger_too_new",
            f"{path} has format {version}, and this reviewtui reads up to {FORMAT}. "
            "Upgrade reviewtui; the file has not been changed.",
        )
    if version < FORMAT:
        _migrate(db)
    db.execute("PRAGMA synchronous = NORMAL")
    return db


def begin(db: Connection) -> None:
    db.execute("BEGIN IMMEDIATE")


def _create(home: str, path: str) -> None:
    # Built aside and linked into place, so a ledger without a schema is always a damaged one.
    draft = os.path.join(home, f"new-{os.urandom(6).hex()}.db")
    write_private(draft, b"")
    try:
        db = sqlite3.connect(draft, isolation_level=None)
        db.execute("PRAGMA synchronous = OFF")
        _migrate(db)
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA journal_mode = WAL")
        db.close()
        os.link(draft, path)
    except FileExistsError:
        pass
    finally:
        os.unlink(draft)


def _migrate(db: sqlite3.Connection) -> None:
    with db:
        begin(db)
        for script in MIGRATIONS[db.execute("PRAGMA user_version").fetchone()[0] :]:
            for statement in script.split(";"):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def explain(error: sqlite3.Error, home: str) -> UserError:
    path, name = ledger_path(home), getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        message = f"Cannot write {path} ({error}). Free some disk space and try again."
        return UserError("disk_full", message)
    if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        return not_writable(home, error)
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return UserError("ledger_busy", f"Another process keeps {path} locked. Try again.")
    return UserError(
        "ledger_corrupt",
        f"The ledger {path} is corrupt ({error}). It has not been changed. Restore it from a "
        "backup, try `sqlite3 FILE .recover`, or move it aside to start an empty one.",
    )


def not_writable(home: str, cause: Exception) -> UserError:
    message = f"Cannot write the ledger in {home} ({cause}). Make that folder writable."
    return UserError("not_writable", message)
