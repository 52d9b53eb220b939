"""Has a process SIGKILL itself at moments that are too short for a timer to hit.

With $TRIPWIRE, a worker dies just before its Nth change to a file in the user's tree. That file
holds N, and is removed when it trips. With $KILL_AT_EFFECT, a command dies just before its Nth
write: a statement that changes a database, or a file that is renamed, linked or removed.
"""

import os
import signal
import sys

changes = 0
effects_left = int(os.environ.pop("KILL_AT_EFFECT", "0"))  # its worker does not inherit it


def watch_tree(event, arguments):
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


def count_effect():
    global effects_left
    effects_left -= 1
    if not effects_left:
        os.kill(os.getpid(), signal.SIGKILL)


def watch_files(event, arguments):
    if event in ("os.rename", "os.link", "os.remove") and "__pycache__" not in str(arguments[0]):
        count_effect()


def watch_statements(sql):
    if not sql.lstrip().startswith(("SELECT", "BEGIN", "PRAGMA")) or "user_version =" in sql:
        count_effect()


def traced_connect(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(watch_statements)
    return db


if "TRIPWIRE" in os.environ and "reviewtui.core.engine.worker" in sys.orig_argv:
    sys.addaudithook(watch_tree)
if effects_left:
    import sqlite3

    connect, sqlite3.connect = sqlite3.connect, traced_connect
    sys.addaudithook(watch_files)
