"""How the cost grows with ten times the lines or fixes, and what the ledger costs."""

import os
import random
import time
from functools import partial

from reviewtui.core.text import merge
from tests.bench.figures import Figure, fresh_project, medians, rest, timed
from tests.support.project import ADD, BIN, FIX_ADD, finding

RUNS, MOST = 3, 15
COMMAND = BIN / "reviewtui"


def show(lines):
    """A finding is followed through a file of repeated lines, every other one of them changed."""
    with fresh_project() as project:

        def text(key):
            half = "".join(f"- {key}: {i}\n  on: true\n" for i in range(lines // 4))
            return f"{half}- middle\n{half}"

        project.write({"jobs.txt": text("id")})
        project.review(finding(file="jobs.txt", line=lines // 2 + 1))
        project.write({"jobs.txt": "# Jobs\n" + text("key")})
        rest(project)
        assert project.run("show").finding(1)["line"] == lines // 2 + 2
        return timed(project, COMMAND, "show", "--json")


def shuffled(count):
    """The diff alone, where no line stays in its place."""
    lines = [b"line %d\n" % n for n in range(count)]
    old, new = b"".join(lines), b"".join(random.Random(1).sample(lines, count))
    began = time.perf_counter()
    merge.hunks(merge.split(old), merge.split(new))
    return time.perf_counter() - began


def lint_fixes(count):
    with fresh_project() as project:
        text = "\n\n".join(f'def step{i}():\n    print(f"step {i}")\n' for i in range(count))
        project.write({"calc.py": text})
        assert len(project.run("review", "--reviewer", "lint").states) == count
        took = timed(project, COMMAND, "fix", *range(1, count + 1))
        assert project.read() == text.replace('f"', '"')
        return took


def ledger_beside(megabytes):
    """Its size after a review and a fix, with an untracked file that neither of them is about."""
    with fresh_project() as project:
        project.write({"dump.bin": os.urandom(megabytes << 20)})
        project.review(ADD, flags=("--files", "calc.py"), script={"fix": FIX_ADD})
        project.run("fix", 1)
        assert project.run("submit").status == "approved"
        rest(project)
        return sum(each.stat().st_size for each in project.ledger_file.parent.rglob("*"))


def measure():
    small, large = medians(15, partial(shuffled, 10_000), partial(shuffled, 100_000))
    yield Figure("the diff of 10,000 shuffled lines", small * 1000, "ms")
    yield Figure("the diff of 100,000 shuffled lines", large / small, "x 10,000", MOST)
    for what, run, size in (("lines to compare", show, 1000), ("lint fixes", lint_fixes, 20)):
        small, large = medians(RUNS, partial(run, size), partial(run, size * 10))
        yield Figure(f"{size:,} {what} in one file", small, "s")
        yield Figure(f"{size * 10:,} {what} in one file", large / small, f"x {size:,}", MOST)
    growth = ledger_beside(24) / ledger_beside(0)
    yield Figure("the ledger beside an unreviewed file of 24 MB", growth, "x without it", 1.5)
