"""Has a hook SIGKILL itself just before its Nth effect, or else before it exits.

$KILL_POINT holds N. An effect is a statement, a commit, a write or the start of a worker.
"""

import os
import signal
import sys

EFFECTS = {"execute", "commit", "write", "print", "fork_exec"}
left = int(os.environ.pop("KILL_POINT", "0"))  # a worker that it starts does not inherit it


def watch(frame, event, function):
    global left
    if event == "c_call":
        left -= function.__name__ in EFFECTS
        if not left or function is os._exit:
            os.kill(os.getpid(), signal.SIGKILL)


if left:
    sys.setprofile(watch)
