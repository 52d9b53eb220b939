"""Removing old reviews, and what they left outside the ledger."""

import os
import shutil
from typing import NamedTuple

from reviewtui.core.disk import remove
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import notifications
from reviewtui.core.repo import pool
from reviewtui.core.store import listing, pruning, repositories
from reviewtui.core.store.locks import lock_path, log_path


class Pruned(NamedTuple):
    reviews: list[str]
    bytes_before: int
    bytes_after: int


def prune(checkout: Checkout, days: float, keep: int, everything: bool, dry_run: bool) -> Pruned:
    """Remove old reviews that have ended; with `everything`, also those that wait for a person."""
    ledger = checkout.ledger
    before = pruning.size(ledger)
    with ledger.transaction():
        gone = pruning.old_reviews(ledger, days, keep, everything)
        if dry_run:
            return Pruned(gone, before, before)
        pruning.remove(ledger, gone)
        listing.rebuild_summaries(ledger)
    for review_id in gone:
        notifications.clear_sidebar(checkout.home, review_id)
        shutil.rmtree(os.path.join(checkout.home, "work", review_id), ignore_errors=True)
    for path in (log_path(checkout.home), *(lock_path(checkout.home, each) for each in gone)):
        remove(path)
    pool.clear_checkout(checkout.root)
    pool.clear_orphans()
    for home in filter(repositories.is_gone, [each.home for each in repositories.known()]):
        repositories.forget(home)
    pruning.compact(ledger)
    return Pruned(gone, before, pruning.size(ledger))
