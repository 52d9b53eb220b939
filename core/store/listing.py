"""Finding reviews by their summaries, with no need to read their events."""

import json
import os
from functools import cache
from typing import Any

from reviewtui.core.review.rules.summary import review_summary
from reviewtui.core.store.ledger import Ledger
from reviewtui.core.store.paths import is_checkout, locate_checkout

_UNFINISHED = "status IN ('triage', 'held', 'incomplete', 'reviewing', 'fixing')"


def summaries(
    ledger: Ledger, limit: int, checkout: str, checkout_id: str, unfinished: bool = False
) -> list[dict[str, Any]]:
    """The newest reviews, each with its checkout as it is now."""

    @cache
    def place(own_id: str, recorded: str) -> dict[str, Any]:
        here = own_id == checkout_id
        root = checkout if here else locate_checkout(ledger.home, own_id, recorded)
        return {"checkout": root, "checkout_gone": not is_checkout(root, ledger.home)}

    ids = "SELECT * FROM (SELECT rowid FROM reviews ORDER BY created DESC LIMIT ?)"
    if unfinished:  # however old they are
        ids += f" UNION SELECT rowid FROM reviews WHERE {_UNFINISHED}"
    sql = f"SELECT summary, checkout_id, checkout FROM reviews WHERE rowid IN ({ids})"
    return [
        ledger.decode(dict, summary) | place(own_id, os.fsdecode(recorded))
        for summary, own_id, recorded in ledger.query(sql, limit)
    ]


def newest(ledger: Ledger, checkout: str, checkout_id: str) -> tuple[float, str] | None:
    rows = ledger.query(
        "SELECT created, id FROM reviews WHERE checkout = ? OR checkout_id = ?"
        " ORDER BY created DESC LIMIT 1",
        os.fsencode(checkout),
        checkout_id,
    )
    return (rows[0]["created"], rows[0]["id"]) if rows else None


def approvals(ledger: Ledger, branch: str, kind: str) -> list[dict[str, Any]]:
    """The summaries of the latest reviews that approved changes on a branch, newest first."""
    sql = (
        "SELECT summary FROM reviews WHERE status IN ('approved', 'converged')"
        " AND json_extract(summary, '$.branch') = json_extract(?, '$')"
        " AND json_extract(summary, '$.kind') = ?"
        " AND json_extract(summary, '$.target') IN ('diff', 'branch')"
        " ORDER BY created DESC LIMIT 20"
    )
    return [ledger.decode(dict, row[0]) for row in ledger.query(sql, json.dumps(branch), kind)]


def is_going_on(ledger: Ledger, checkout: str, checkout_id: str) -> bool:
    """Whether any review of this checkout has not ended."""
    sql = f"SELECT 1 FROM reviews WHERE {_UNFINISHED} AND (checkout = ? OR checkout_id = ?)"
    return bool(ledger.query(f"{sql} LIMIT 1", os.fsencode(checkout), checkout_id))


def starting_with(ledger: Ledger, prefix: str) -> list[str]:
    sql = "SELECT id FROM reviews WHERE id >= ? AND id < ? LIMIT 5"
    return [row["id"] for row in ledger.query(sql, prefix, prefix + "\U0010ffff")]


def rebuild_summaries(ledger: Ledger) -> None:
    """From the events. What was told, what is due and what is remembered stay as they are."""
    for summary in map(review_summary, map(ledger.load, ledger.ids())):
        sql = "UPDATE reviews SET status = ?, summary = ? WHERE id = ?"
        ledger.query(sql, summary["status"], json.dumps(summary), summary["id"])
