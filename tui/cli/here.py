"""The checkout in which a command is run."""

import contextlib
import os

from reviewtui.core.engine.api import recovery
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.store import repositories
from reviewtui.core.store.paths import find_checkout


def open_checkout() -> Checkout:
    """Any command is the next start after a kill, so each takes up work that was left."""
    checkout = Checkout.open(os.getcwd())
    with contextlib.suppress(OSError):  # in a sandbox that may only read; the hook revives then
        recovery.recover(checkout)
    if not checkout.ledger.is_empty():  # it may have moved, or be from before there was a list
        checkout.enlist()
    return checkout


def checkout_if_any() -> Checkout | None:
    """For `--all`, which makes no ledger, and lists a damaged one with the others."""
    if (found := find_checkout(os.getcwd())) is None:
        return None
    if not repositories.is_gone(found[1]):
        with contextlib.suppress(UserError):
            open_checkout()
    return Checkout(*found)
