"""Half-typed notes, kept so that a closed terminal loses none."""

import json
from typing import NamedTuple

from reviewtui.core.store.ledger import Ledger


class Draft(NamedTuple):
    action: str
    findings: tuple[int, ...]
    text: str = ""


def save(ledger: Ledger, review_id: str, draft: Draft) -> None:
    row = (review_id, draft.action, json.dumps(draft.findings), json.dumps(draft.text))
    ledger.query("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?)", *row)


def load(ledger: Ledger, review_id: str) -> Draft | None:
    for row in ledger.query("SELECT * FROM drafts WHERE review = ?", review_id):
        return Draft(row["action"], tuple(json.loads(row["findings"])), json.loads(row["text"]))
    return None


def discard(ledger: Ledger, review_id: str, text: str) -> None:
    """Only the draft with this text: another dashboard may be typing one of its own."""
    ledger.query("DELETE FROM drafts WHERE review = ? AND text = ?", review_id, json.dumps(text))
