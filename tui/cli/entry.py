"""The program's entry. A command that will call an agent starts its worker before all else."""

import os
import sys

from reviewtui.core.store.locks import start_standby

_CALLING_AGENTS = (["review"], ["fix"])


def main() -> None:
    if sys.argv[1:2] in _CALLING_AGENTS and "REVIEWTUI_TASK" not in os.environ:
        start_standby()
    from reviewtui.tui.cli import main as command  # the worker loads its scanner meanwhile

    command.main()
