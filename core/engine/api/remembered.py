"""Listing what is remembered or put off, and dropping an entry."""

from collections.abc import Sequence

from reviewtui.core.engine.api import catalog
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.memory import Entry
from reviewtui.core.store import memories


def entries(checkout: Checkout) -> list[Entry]:
    """For output, so all are masked."""
    ledger = checkout.ledger
    old = memories.unmasked(ledger)
    return [ledger.masker.record(e) if e.key in old else e for e in memories.entries(ledger)]


def forget(checkout: Checkout, prefixes: Sequence[str]) -> list[Entry]:
    """Drop all of these entries, or none. The findings of their own reviews stay as they are."""
    known = {each.id: each for each in entries(checkout)}
    chosen = []
    for prefix in prefixes:
        catalog.require_long_enough(prefix, "`reviewtui decisions` lists the ids.")
        matches = [entry for name, entry in known.items() if name.startswith(prefix)]
        if not matches:
            message = f"No decision's id starts with `{prefix}`. See `reviewtui decisions`."
            raise UserError("unknown_decision", message)
        if matches[1:]:
            message = f"`{prefix}` matches several decisions. Type more of the id."
            raise UserError("ambiguous_decision", message)
        chosen += matches
    memories.forget(checkout.ledger, (each.key for each in chosen))
    return list(dict.fromkeys(chosen))
