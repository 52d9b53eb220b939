"""Has a worker SIGKILL itself just before its Nth change to a file in the user's tree.

The moments between two files of one patch are too short for a timer to hit. The file named by
$TRIPWIRE holds N, and is removed when it trips.
"""

import os
import signal
import sys

changes = 0


def watch(event, arguments):
    global changes
    if event not in ("os.rename", "os.remove"):
        return
    path, wire = os.fsdecode(arguments[0]), os.environ["TRIPWIRE"]
    if path.startswith(os.environ["TRIPWIRE_TREE"]) and os.path.exists(wire):
        changes += 1
        with open(wire) as file:
            due = int(file.read())
        if changes >= due:
            os.unlink(wire)
            os.kill(os.getpid(), signal.SIGKILL)


if "reviewtui.core.engine.worker" in sys.orig_argv:
    sys.addaudithook(watch)
