"""Removing old reviews, and the stored files that only they used."""

import contextlib
import json
import os
import re
import shutil
import time
from typing import NamedTuple

from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.repo import scratch
from reviewtui.core.store.database import ledger_path
from reviewtui.core.store.locks import lock_path, log_path

DAY = 86400
_BLOB_KEY = re.compile(r"\b[0-9a-f]{64}\b")


class Pruned(NamedTuple):
    reviews: list[str]
    bytes_before: int
    bytes_after: int


def prune(workspace: Workspace, days: float, keep: int, everything: bool, dry_run: bool) -> Pruned:
    """Remove old reviews that have ended; with `everything`, also those that wait for a person.

    Remembered decisions stay, and so does the code that they were made on.
    """
    ledger, now = workspace.ledger, time.time()
    before = _size(workspace)
    ended = "" if everything else "AND status NOT IN ('triage', 'held', 'incomplete')"
    with ledger.transaction() as db:
        rows = db.execute(
            f"SELECT id FROM reviews WHERE NOT busy AND updated < ? {ended}"
            " AND id NOT IN (SELECT id FROM reviews ORDER BY created DESC LIMIT ?)",
            (now - days * DAY, keep),
        )
        gone = [row["id"] for row in rows]
        if dry_run:
            return Pruned(gone, before, before)
        for table, column in (
            ("drafts", "review"),
            ("events", "review"),
            ("mail", "review"),
            ("activity", "review"),
            ("reviews", "id"),
        ):
            db.executemany(f"DELETE FROM {table} WHERE {column} = ?", [(each,) for each in gone])
        db.execute("DELETE FROM sessions WHERE seen < ?", (now - 90 * DAY,))
        db.execute("DELETE FROM requests WHERE done")
        db.execute(
            "DELETE FROM memory WHERE forgotten"
            " AND substr(key, 1, 32) NOT IN (SELECT id FROM reviews)"
        )
        # A running step may have stored bytes that no event names yet.
        working = db.execute("SELECT 1 FROM reviews WHERE busy").fetchone()
        used = _used_blobs(workspace)
        old = db.execute("SELECT key FROM blobs WHERE used < ?", (now - (DAY if working else 0),))
        db.executemany(
            "DELETE FROM blobs WHERE key = ?",
            [(r["key"],) for r in old.fetchall() if r["key"] not in used],
        )
    for review_id in gone:
        shutil.rmtree(os.path.join(workspace.home, "work", review_id), ignore_errors=True)
    for path in (log_path(workspace.home), *(lock_path(workspace.home, each) for each in gone)):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
    scratch.Pool(workspace.git).clear(keep_reusable=False)
    scratch.clear_orphans()
    ledger.query("VACUUM")
    ledger.query("PRAGMA wal_checkpoint(TRUNCATE)")
    return Pruned(gone, before, _size(workspace))


def _used_blobs(workspace: Workspace) -> set[str]:
    used: set[str] = set()
    snapshots = set()
    with workspace.ledger.connection() as db:
        sql = (
            "SELECT type, data FROM events UNION ALL SELECT '', data FROM memory"
            " UNION ALL SELECT '', changes FROM journal"
        )
        for kind, data in db.execute(sql):
            used.update(_BLOB_KEY.findall(data))
            if kind in ("RoundOpened", "Watching"):
                snapshots.add(json.loads(data).get("snapshot"))
    for key in filter(None, snapshots):
        used.update(_BLOB_KEY.findall(workspace.ledger.get_text(key)))
    return used


def _size(workspace: Workspace) -> int:
    paths = (ledger_path(workspace.home) + suffix for suffix in ("", "-wal"))
    return sum(os.path.getsize(path) for path in paths if os.path.exists(path))
