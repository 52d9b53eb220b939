"""Taking up what a kill has left, as every command does when it starts."""

import contextlib

from reviewtui.core.disk import names_in, temporary_folders
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.store import journal


def recover(checkout: Checkout) -> None:
    """Put half-written files back, start the workers that have work, and remove stray folders.

    A worker puts back its own review's files, but `learn` writes with no worker.
    """
    if journal.unfinished(checkout.ledger):
        from reviewtui.core.engine.effects.tree_writer import tree_lock  # slow to import

        # Either the writer is still alive, or the next write meets the same fault and reports it.
        with contextlib.suppress(UserError), tree_lock(checkout, None):
            pass  # taking the lock puts the files back
    checkout.revive()
    if names_in(temporary_folders()):  # a command's own, which no worker may come to clear
        from reviewtui.core.repo import pool

        pool.clear_orphans()
