"""`publish`."""

from argparse import Namespace

from reviewtui.core.engine.api import publish
from reviewtui.core.views import publishing
from reviewtui.tui.cli import output
from reviewtui.tui.cli.show import open_workspace


def run(options: Namespace) -> int:
    workspace = open_workspace()
    act = publish.publish if options.yes else publish.preview
    done = act(workspace, publish.resolve(workspace, options.id), output.progress)
    if options.json:
        output.document(publishing.document(done))
    else:
        output.result(publishing.text(done))
        if done.plan.answers and not options.yes:
            output.progress("Nothing was posted. To post this, add --yes.")
    return done.exit_code


COMMANDS = {"publish": run}
