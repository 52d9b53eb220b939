"""`publish`."""

from argparse import Namespace

from reviewtui.core.engine.api import publish
from reviewtui.core.views import publishing
from reviewtui.tui.cli import output
from reviewtui.tui.cli.here import open_checkout


def run(options: Namespace) -> int:
    checkout = open_checkout()
    act = publish.publish if options.yes else publish.preview
    done = act(checkout, publish.resolve(checkout, options.id), output.progress)
    if options.json:
        output.document(publishing.document(done))
    else:
        output.result(publishing.text(done))
        if done.plan.answers and not options.yes:
            output.progress("Nothing was posted. To post this, add --yes.")
    return done.exit_code


COMMANDS = {"publish": run}
