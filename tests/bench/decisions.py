"""Keys and a review's intake, with 1,000 findings and 10,000 remembered decisions."""

import json
import random
import sqlite3
import time
from contextlib import closing
from functools import partial

from reviewtui.core.review.model.claim import Claim
from reviewtui.core.review.model.finding import Anchor
from reviewtui.core.review.model.memory import Memory
from reviewtui.core.review.model.patch import blob_key
from reviewtui.core.store import codec
from tests.bench.dashboard import DOWN, OURS, WORDS, latency, opened, review_of
from tests.bench.figures import Figure, fresh_project, medians

FINDINGS, MEMORIES, FILES = 1000, 10_000, 10
FAULTS = ("cache", "retry", "timeout", "encoding", "rounding", "locale", "quota", "cursor")


def remember(project):
    """A tenth are in the file under review, one on each line, and none is about its findings."""
    source, choose = blob_key((project.root / "calc.py").read_bytes()), random.Random(1).sample
    rows = []
    for n in range(MEMORIES):
        file = "calc.py" if n % FILES == 0 else f"other{n % FILES}.py"
        title = f"memory{n}x " + " ".join(choose(FAULTS, 3))
        claim = Claim("major", title, WORDS, file, n // FILES + 1)
        memory = Memory(f"{n:032x}:1", claim, Anchor(source), "skipped", f"reason{n}x", own=True)
        rows.append((memory.key, json.dumps(file), json.dumps(codec.encode(memory))))
    with closing(sqlite3.connect(project.ledger_file)) as db, db:
        db.executemany("INSERT INTO memory (key, file, data, masked) VALUES (?, ?, ?, 1)", rows)


def reviewing(project):
    began = time.perf_counter()
    review_of(project, FINDINGS)
    return time.perf_counter() - began


def keys(project):
    with opened(project, OURS, "body1x") as terminal:
        terminal.drain(1)
        timed = partial(latency, terminal, pause=0.05)
        took = [timed((DOWN, "s", "l")[n % 3], f"body{n}x") for n in range(2, 32)]
        took.append(timed("D", "Decisions"))
        terminal.drain(2)  # the list is read behind the view's first frame
        took.append(timed("G", "reason0x"))
        took += [timed("k", f"reason{n}x") for n in range(1, 20)]
        took.append(timed("1", "body31x"))
    return max(took)


def measure():
    with fresh_project() as bare, fresh_project() as full:
        for project in (bare, full):
            review_of(project, FINDINGS)
        remember(full)
        without, with_them = medians(3, partial(reviewing, bare), partial(reviewing, full))
        yield Figure("a review of 1,000 findings", without * 1000, "ms")
        yield Figure("the same with 10,000 decisions", with_them / without, "x without", 1.5)
        yield Figure("slowest key, 1,000 findings, 10,000 decisions", keys(full) * 1000, "ms", 100)
