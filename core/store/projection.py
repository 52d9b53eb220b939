"""The rows that follow from a review: its summary, and the decisions that outlast it."""

import json
import os
import sqlite3
from itertools import zip_longest

from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.summary import review_summary
from reviewtui.core.store import codec


def record(db: sqlite3.Connection, review: Review, before: Review | None) -> None:
    """The caller holds the transaction."""
    summary = review_summary(review)
    db.execute(
        "INSERT INTO reviews (id, checkout, created, updated, status, busy, summary,"
        " checkout_id, masked) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1) ON CONFLICT (id) DO UPDATE"
        " SET updated = excluded.updated, status = excluded.status, busy = excluded.busy,"
        " summary = excluded.summary",
        (
            review.id,
            os.fsencode(review.settings.checkout),
            review.created,
            review.updated,
            summary["status"],
            True,  # until a worker has seen this change and found nothing left to do
            json.dumps(summary),
            review.settings.checkout_id,
        ),
    )
    known = before.findings if before else ()
    same_outcome = before and before.outcome == review.outcome
    for finding, was in zip_longest(review.findings, known):
        if not (was is finding and same_outcome):
            _remember(db, review, finding, (before, was) if before and was else None)


def _remember(
    db: sqlite3.Connection, review: Review, finding: Finding, earlier: tuple[Review, Finding] | None
) -> None:
    """Only a change is written, so what the person has dropped since stays dropped."""
    from reviewtui.core.review.rules import remembering  # `list` and `show` do without it

    had = remembering.worth_remembering(*earlier) if earlier else None
    memory = remembering.worth_remembering(review, finding)
    # Formats 1 and 2 remembered more, so any new decision ends the one on record.
    if memory != had or (earlier and earlier[1].decision != finding.decision):
        db.execute("DELETE FROM memory WHERE key = ?", (f"{review.id}:{finding.n}",))
        if memory:
            file, data = json.dumps(finding.claim.file), json.dumps(codec.encode(memory))
            db.execute(
                "INSERT INTO memory (key, file, data, deferred, masked)"
                " SELECT ?, ?, ?, ?, masked FROM reviews WHERE id = ?",
                (memory.key, file, data, memory.deferred, review.id),
            )
    spent = remembering.spent(review, finding)
    for key in spent ^ (remembering.spent(*earlier) if earlier else set()):
        db.execute("UPDATE memory SET forgotten = ? WHERE key = ?", (key in spent, key))
