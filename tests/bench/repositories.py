"""The dashboard over 50 repositories of 200 reviews each, against one of them."""

import shutil
import sqlite3
import statistics
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from reviewtui.core.engine.api import actions, catalog
from reviewtui.core.engine.checkout import Checkout
from tests.bench import ledger
from tests.bench.dashboard import OURS, first_frame, idling, opened, review_of
from tests.bench.figures import Figure, fresh_project, medians, rest

REPOSITORIES, REVIEWS, REPLIES = 50, 200, 40
ALL = (*OURS, "--all")


def multiply(project):
    """In each, one review waits for a decision and the others have ended."""
    ledger.grow(project, REVIEWS - 1)
    ruling = {"rulings": [{"n": 1, "ruling": "withdraw", "reason": "True."}]}
    review_of(project, 20, {"rule": {"reply": ruling, "sleep": 0.3}})
    project.run("skip", "2-20")  # or the review would need the person during the ruling too
    rest(project)
    project.ledger_rows("UPDATE reviews SET busy = 0")
    copies = [project.base / f"copy{number}x" for number in range(1, REPOSITORIES)]
    for root in copies:
        shutil.copytree(project.root, root)
        with project.environment():
            Checkout.open(str(root)).enlist()
    return copies


def watches(pid):
    files = Path(f"/proc/{pid}/fdinfo").iterdir()
    return sum(each.read_text().count("inotify wd:") for each in files if each.exists())


def reply_delay(terminal, root):
    """From the transaction that records a reply, to its review's move in the list."""
    checkout = Checkout.open(str(root))
    actions.decide(checkout, catalog.resolve(checkout, None), "refute", [1], "It is guarded.")
    for count in (REPOSITORIES - 1, REPOSITORIES):  # of those that need the person
        terminal.expect(f"m{count} \x1b")  # alone between two colour codes
    seen = time.time()
    with closing(sqlite3.connect(root / ".git/reviewtui/ledger.db")) as db:
        (at,) = db.execute("SELECT max(at) FROM events WHERE type = 'CallEnded'").fetchone()
    terminal.drain(0.3)
    return seen - at


def measure():
    with fresh_project() as project:
        copies = multiply(project)
        one, every = medians(
            11, *(partial(first_frame, project, argv, "body1x") for argv in (OURS, ALL))
        )
        yield Figure("first frame, one repository", one * 1000, "ms")
        yield Figure(f"first frame, {REPOSITORIES} repositories", every / one, "x one", 1.5)
        with opened(project, ALL, "body1x") as terminal, project.environment():
            terminal.expect(f"+{REPOSITORIES - 1} active")
            yield from idling(terminal, f"{REPOSITORIES} repositories", 120)
            yield Figure("folders watched", watches(terminal.process.pid), "", REPOSITORIES + 1)
            terminal.send("bg")
            terminal.expect("Needs you")
            terminal.drain(0.3)
            delays = [reply_delay(terminal, root) for root in copies[:REPLIES]]
            rest(project)
        slow = statistics.quantiles(delays, n=20)[-1]
        yield Figure("a reply anywhere on screen, p95", slow * 1000, "ms", 50)
