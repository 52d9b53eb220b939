"""`list` and `show` on a ledger of 10,000 reviews, against one of 100."""

import hashlib
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

from tests.bench.figures import Figure, fresh_project, medians, rest, timed
from tests.support.project import ADD, BIN, DIVIDE, FIX_ADD, FIX_DIVIDE, MEAN

MESSAGES = 10  # five calls, each a prompt and a reply
# Through a small parent: a child's peak counts the memory of the process that started it.
PEAK = """import os, sys
print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"""


def grow(project, count):
    """One real review of two rounds, then older copies of it, each with messages of its own."""
    project.review(ADD, DIVIDE, MEAN, script={"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE})
    for command in ("fix 1 2", "refute 3 --note no", "submit"):
        assert project.run(*command.split()).code == 0
    rest(project)
    with closing(sqlite3.connect(project.ledger_file)) as db, db:
        events = db.execute("SELECT seq, at, type, data FROM events").fetchall()
        first, checkout, created, *columns = db.execute("SELECT * FROM reviews").fetchone()
        for number in range(1, count):
            review = hashlib.md5(b"%d" % number).hexdigest()
            own = (
                each.replace(first, review) if isinstance(each, str) else each for each in columns
            )
            row = (review, checkout, created - number, *own)
            db.execute("INSERT INTO reviews VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            for seq, at, kind, data in events:
                fields = json.loads(data)
                for name in fields.keys() & {"prompt", "reply"}:
                    fields[name] = _message(db, review, f"{review} {seq} " * 60)
                row = (review, seq, at, kind, json.dumps(fields))
                db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?)", row)
        assert db.execute("SELECT count(*) FROM mail").fetchone()[0] == (count - 1) * MESSAGES


def _message(db, review, text):
    key = hashlib.sha256(text.encode()).hexdigest()
    db.execute("INSERT INTO blobs VALUES (?, 0, ?)", (key, text.encode()))
    db.execute(
        "INSERT INTO mail (review, key, session, header, body, expects, state, at)"
        " VALUES (?, ?, 'session', '', ?, '', 'done', 0)",
        (review, key, text),
    )
    return key


def peak_megabytes(project, command):
    argv = [sys.executable, "-IS", "-c", PEAK, BIN / "reviewtui", command]
    peak = int(subprocess.check_output(argv, cwd=project.root, env=project.env).split()[-1])
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure():
    with fresh_project() as small, fresh_project() as large:
        grow(small, 100)
        grow(large, 10_000)
        for command in ("list", "show"):
            bare, few, many = medians(
                25,
                partial(timed, small, sys.executable, "-c", "pass"),
                *(partial(timed, each, BIN / "reviewtui", command) for each in (small, large)),
            )
            yield Figure(f"{command} at 100 reviews", few * 1000, "ms")
            yield Figure(f"{command} at 10,000 reviews", many / few, "x at 100", 1.5)
            most = 5 if command == "show" else None
            yield Figure(f"{command} at 10,000 reviews", many / bare, "x bare", most)
            yield Figure(f"{command}, peak memory", peak_megabytes(large, command), "MB", 60)
