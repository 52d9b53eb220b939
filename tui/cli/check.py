"""`check`: runs the project's check as a fix would get it."""

import os
import signal
from argparse import Namespace

from reviewtui.core.engine.api import checking
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.checks.check_runs import remedy
from reviewtui.core.review.rules.summary import Document
from reviewtui.tui.cli import output

_NOT_RUN = ("no_check", "no_sandbox", "disk_full")
_EXIT_CODES = {"passed": 0, "failed": 1, "unchecked": 2}


def tried(checkout: Checkout) -> Document:
    line = output.StatusLine()
    try:
        done = checking.check(checkout, lambda last: line.show(lambda: f"check: {last}"))
    except UserError as error:
        if error.code not in _NOT_RUN:
            raise
        return {"result": "unchecked", "sandbox": None, "output": "", "reason": error.message}
    finally:
        line.end()
    passed = done.code == 0
    return {
        "result": "passed" if passed else "failed",
        "sandbox": done.sandbox,
        "output": done.output,
        "reason": f"{done.about}." if passed else f"{done.about}. {remedy(done.sandbox)}",
    }


def told(result: Document) -> str:
    where = f" in a copy (sandbox: {result['sandbox']})" if result["sandbox"] else ""
    verb = "did not run" if result["result"] == "unchecked" else result["result"]
    return f"The check {verb}{where}. {result['reason']}"


def check(options: Namespace) -> int:
    try:
        result = tried(Checkout.open(os.getcwd()))
    except KeyboardInterrupt:
        output.progress("Interrupted. The check has been stopped.")
        return 128 + signal.SIGINT
    if options.json:
        output.document(result)
    else:
        output.result("\n\n".join(filter(None, (result["output"].rstrip(), told(result)))))
    return _EXIT_CODES[result["result"]]


COMMANDS = {"check": check}
