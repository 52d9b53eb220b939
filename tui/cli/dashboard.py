"""Opening the dashboard. Textual is imported only here, and only then."""

import gc
import sys

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.tui.cli.show import checkout_if_any, open_checkout


def on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def run(checkout: Checkout | None, review_id: str | None, everywhere: bool = False) -> None:
    # What Textual's import makes lasts, and searching it for garbage would only delay keys.
    gc.disable()
    from reviewtui.tui.app import run_dashboard

    gc.freeze()
    gc.set_threshold(5000, 20, 100)
    gc.enable()
    run_dashboard(checkout, review_id, everywhere)


def open_default(everywhere: bool) -> int:
    checkout = checkout_if_any() if everywhere else open_checkout()
    if not on_terminal():
        raise UserError(
            "no_terminal",
            "The dashboard needs a terminal. Try `reviewtui list` or `reviewtui --help`.",
        )
    run(checkout, None, everywhere)
    return 0
