"""Removing reviews from the ledger, with the stored files that only they used."""

import json
import os
import re
import time

from reviewtui.core.store.database import ledger_path
from reviewtui.core.store.ledger import Ledger

DAY = 86400
_BLOB_KEY = re.compile(r"\b[0-9a-f]{64}\b")


def old_reviews(ledger: Ledger, days: float, keep: int, unfinished: bool) -> list[str]:
    ended = "" if unfinished else "AND status NOT IN ('triage', 'held', 'incomplete')"
    sql = (
        f"SELECT id FROM reviews WHERE NOT busy AND updated < ? {ended}"
        " AND id NOT IN (SELECT id FROM reviews ORDER BY created DESC LIMIT ?)"
    )
    return [each for (each,) in ledger.query(sql, time.time() - days * DAY, keep)]


def remove(ledger: Ledger, gone: list[str]) -> None:
    """Remembered decisions stay, and so does the code that they were made on."""
    now = time.time()
    with ledger.transaction() as db:
        for table in ("drafts", "events", "mail", "activity", "reviews"):
            column = "id" if table == "reviews" else "review"
            db.executemany(f"DELETE FROM {table} WHERE {column} = ?", [(each,) for each in gone])
        db.execute("DELETE FROM sessions WHERE seen < ?", (now - 90 * DAY,))
        db.execute("DELETE FROM requests WHERE done")
        db.execute(
            "DELETE FROM memory WHERE forgotten"
            " AND substr(key, 1, 32) NOT IN (SELECT id FROM reviews)"
        )
        # A running step may have stored bytes that no event names yet.
        working = db.execute("SELECT 1 FROM reviews WHERE busy").fetchone()
        used = _used_blobs(ledger)
        old = db.execute("SELECT key FROM blobs WHERE used < ?", (now - (DAY if working else 0),))
        db.executemany(
            "DELETE FROM blobs WHERE key = ?",
            [(r["key"],) for r in old.fetchall() if r["key"] not in used],
        )


def compact(ledger: Ledger) -> None:
    ledger.query("VACUUM")
    ledger.query("PRAGMA wal_checkpoint(TRUNCATE)")


def _used_blobs(ledger: Ledger) -> set[str]:
    used: set[str] = set()
    snapshots = set()
    with ledger.connection() as db:
        sql = (
            "SELECT type, data FROM events UNION ALL SELECT '', data FROM memory"
            " UNION ALL SELECT '', changes FROM journal UNION ALL SELECT '', data FROM lessons"
        )
        for kind, data in db.execute(sql):
            used.update(_BLOB_KEY.findall(data))
            if kind:  # an event names a snapshot in this field, and that names more blobs
                snapshots.add(json.loads(data).get("snapshot"))
    for key in filter(None, snapshots):
        used.update(_BLOB_KEY.findall(ledger.get_text(key)))
    return used


def size(ledger: Ledger) -> int:
    paths = (ledger_path(ledger.home) + suffix for suffix in ("", "-wal"))
    return sum(os.path.getsize(path) for path in paths if os.path.exists(path))
