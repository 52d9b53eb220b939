"""`init`: proposes settings for this project, and writes them only after a yes."""

import contextlib
import os
from argparse import Namespace

from reviewtui.core.engine.api import configuring
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.patch import SETTINGS_FILE
from reviewtui.tui.cli import check, output
from reviewtui.tui.cli.dashboard import on_terminal

LAST_LINES = 15
_PURPOSES = {
    "check": "Runs after each fix",
    "test": "Runs a fix's own test without the fix and with it",
}


def init(options: Namespace) -> int:
    checkout = Checkout.open(os.getcwd())
    offer = configuring.offer(checkout)
    if not options.json:
        _show(offer)
    written = bool(offer.proposals) and (options.yes or (not options.json and _agrees()))
    trusted = configuring.accept(checkout, offer) if written else not checkout.config().untrusted
    # Only now, since nothing of the project runs before the user's yes.
    tries = written and trusted and any(each.key == "check" for each in offer.proposals)
    if options.json:
        output.document(
            {
                "proposed": [
                    {"key": e.key, "value": e.value, "reason": e.reason} for e in offer.proposals
                ],
                "kept": offer.kept,
                "warnings": offer.warnings,
                "written": written,
                "trusted": trusted,
                "check": check.tried(checkout) if tries else None,
            }
        )
        return 0
    if written:
        output.result(f"Wrote {SETTINGS_FILE}{', and trusted its commands' if trusted else ''}.")
    elif offer.proposals:
        output.result(f"Nothing was written. `reviewtui init --yes` adds this to {SETTINGS_FILE}.")
    if not trusted:
        output.result(f"{SETTINGS_FILE} has untrusted settings. Read it, then `reviewtui trust`.")
    if tries:
        _try(checkout)
    return 0


def _try(checkout: Checkout) -> None:
    output.result("Trying the check as a fix would get it. Ctrl+C skips this.")
    with contextlib.suppress(KeyboardInterrupt):
        result = check.tried(checkout)
        last = result["output"].rstrip().splitlines()[-LAST_LINES:]
        output.result(
            "\n".join([*(last if result["result"] == "failed" else ()), check.told(result)])
        )


def _show(offer: configuring.Offer) -> None:
    for each in offer.proposals:
        reason = " ".join(each.reason.split())
        output.result(f"# {_PURPOSES[each.key]} ({reason}).\n{configuring.line(each)}")
    if offer.kept:
        output.result(f"{SETTINGS_FILE} keeps its own {', '.join(offer.kept)}.")
    if "check" not in (*offer.kept, *(each.key for each in offer.proposals)):
        output.result(
            "No tests were found for pytest, npm, cargo, go or make. "
            f'Put your own command in {SETTINGS_FILE}: check = "./run-tests"'
        )
    for warning in offer.warnings:
        output.progress(f"warning: {warning}")


def _agrees() -> bool:
    if not on_terminal():
        return False
    try:
        answer = input(f"Add this to {SETTINGS_FILE}, and let these commands run? [y/N] ")
    except EOFError:
        return False
    return answer.strip().lower() in ("y", "yes")


COMMANDS = {"init": init}
