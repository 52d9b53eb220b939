"""The program's entry. A command that will call an agent starts its worker before all else."""

import os
import sys

from reviewtui.core.store.locks import start_standby

_CALLING_AGENTS = (["review"], ["fix"])
_READING = (["show"], ["list"])


def main() -> None:
    if sys.argv[1:2] in _CALLING_AGENTS and "REVIEWTUI_TASK" not in os.environ:
        start_standby()
    from reviewtui.tui.cli import main as command  # the worker loads its scanner meanwhile

    try:
        command.main()
    except SystemExit as ended:
        if sys.argv[1:2] in _READING and isinstance(ended.code, int):
            os._exit(ended.code)  # all is flushed, and unloading Python takes a tenth of the time
        raise
