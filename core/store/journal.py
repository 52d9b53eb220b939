"""The journal: for each checkout, the write that has begun and that no event records yet."""

import json
import os
from collections.abc import Sequence

from reviewtui.core.review.model.patch import Change
from reviewtui.core.store import codec
from reviewtui.core.store.ledger import Ledger


def begin(ledger: Ledger, checkout: bytes, changes: Sequence[Change]) -> None:
    entry = json.dumps(codec.encode(tuple(changes)))
    with ledger.connection() as db:
        db.execute("PRAGMA synchronous = FULL")  # the old bytes must outlast a power cut
        try:
            db.execute("INSERT INTO journal VALUES (?, ?)", (checkout, entry))
        finally:
            db.execute("PRAGMA synchronous = NORMAL")


def end(ledger: Ledger, checkout: bytes) -> None:
    ledger.query("DELETE FROM journal WHERE checkout = ?", checkout)


def unfinished(ledger: Ledger) -> dict[bytes, tuple[Change, ...]]:
    rows = ledger.query("SELECT checkout, changes FROM journal")
    return {key: codec.decode(tuple[Change, ...], json.loads(changes)) for key, changes in rows}


def unfinished_in(ledger: Ledger, checkout_id: str, root: str) -> dict[bytes, tuple[Change, ...]]:
    keys = (os.fsencode(checkout_id), os.fsencode(root))  # formats 1 and 2 may name the path
    return {key: changes for key, changes in unfinished(ledger).items() if key in keys}
