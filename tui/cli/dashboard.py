"""Opening the dashboard. Textual is imported only here, and only then."""

import gc
import os
import sys

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.tui.cli.here import checkout_if_any, open_checkout

# After a frame, Textual waits up to two periods before the next. An idle screen draws none.
_RATE, FRAMES_A_SECOND = "TEXTUAL_FPS", "240"


def on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def run(checkout: Checkout | None, review_id: str | None, everywhere: bool = False) -> None:
    gc.disable()  # until the first frame is up
    given = os.environ.get(_RATE)
    os.environ[_RATE] = given or FRAMES_A_SECOND
    from reviewtui.tui.app import run_dashboard

    if given is None:  # Textual has read it, and the programs that we start should not
        del os.environ[_RATE]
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
