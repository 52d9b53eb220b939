"""Whole commands whose agents take two seconds each, with the default settings."""

import statistics
from functools import partial

from tests.bench.figures import Figure, fresh_project, medians, timed
from tests.support.project import BIN, finding

RUNS = 5


def four_reviewers():
    with fresh_project() as project:
        project.script({"review": {"sleep": 2}})
        flags = ("--workflow", "adversarial", "--spec", "other.py")
        took = timed(project, BIN / "reviewtui", "review", *flags)
        assert len(project.calls()) == 4
        return took


def reviewers(names):
    """The slower one takes four seconds, and the other three."""
    with fresh_project() as project:
        project.configure(project.second_agent("two", {"review": {"sleep": 3}})[0])
        project.script({"review": {"sleep": 4}})
        return timed(project, BIN / "reviewtui", "review", "--reviewer", names)


def eight_fixes():
    with fresh_project() as project:
        paths = {n: f"part{n}.py" for n in range(1, 9)}
        project.write(dict.fromkeys(paths.values(), "x = 1\n"))
        fixes = {f"fix/#{n}": {"sleep": 2, "write": {p: "x = 2\n"}} for n, p in paths.items()}
        project.review(*(finding(file=p, line=1, title=p) for p in paths.values()), script=fixes)
        return timed(project, BIN / "reviewtui", "fix", *paths)


def measure():
    for what, run, target in (
        ("four reviewers of 2 s each", four_reviewers, 3),
        ("eight fixes of 2 s each", eight_fixes, 6),
    ):
        yield Figure(what, statistics.median(run() for _ in range(RUNS)), "s", target)
    alone, together = medians(RUNS, partial(reviewers, "bot"), partial(reviewers, "bot,two"))
    yield Figure("two reviewers", together / alone, "x the slower", 1.1)
