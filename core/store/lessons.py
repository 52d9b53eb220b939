"""Each checkout's proposed and accepted rules, as one record."""

import json
import os
from collections.abc import Callable

from reviewtui.core.review.model.lessons import Lessons
from reviewtui.core.store import codec
from reviewtui.core.store.ledger import Ledger


def load(ledger: Ledger, checkout_id: str) -> Lessons:
    rows = ledger.query("SELECT data FROM lessons WHERE checkout = ?", os.fsencode(checkout_id))
    return ledger.decode(Lessons, rows[0]["data"]) if rows else Lessons()


def update(ledger: Ledger, checkout_id: str, change: Callable[[Lessons], Lessons]) -> Lessons:
    """The caller has masked any text that it adds."""
    with ledger.transaction():
        now = change(load(ledger, checkout_id))
        row = (os.fsencode(checkout_id), now.due, json.dumps(codec.encode(now)))
        ledger.query("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?)", *row)
        return now


def due(ledger: Ledger) -> list[str]:
    """The checkouts whose agent is still to answer."""
    return [os.fsdecode(each) for (each,) in ledger.query("SELECT checkout FROM lessons WHERE due")]
