"""What the benchmarks share."""

import contextlib
import statistics
import subprocess
import tempfile
import time
from typing import NamedTuple

from tests.support.project import Project, until


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    target: float | None = None  # the most that it may be


@contextlib.contextmanager
def fresh_project(seed=True):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, seed)
        try:
            yield project
        finally:
            rest(project)
        assert "Traceback" not in project.worker_log(), project.worker_log()


def rest(project):
    until(lambda: not project.workers(), "the workers to exit", 300)


def timed(project, *argv, codes=(0,)):
    """Seconds of wall time."""
    began = time.perf_counter()
    done = subprocess.run([*map(str, argv)], cwd=project.root, env=project.env, capture_output=True)
    elapsed = time.perf_counter() - began
    assert done.returncode in codes, done
    return elapsed


def medians(runs, *measures):
    """The measures take turns, so that a slow moment of the machine hits them alike."""
    rows = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*rows, strict=True)]
