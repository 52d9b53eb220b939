"""Playing episodes of every kind side by side, until enough kills have hit."""

import itertools
import multiprocessing
import os
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from pathlib import Path

from tests.soak.checks import Checks
from tests.soak.episode import play
from tests.soak.fixes import Fixes
from tests.soak.learning import Learning
from tests.soak.migration import Migration
from tests.soak.publishing import Publishing
from tests.soak.repositories import Repositories
from tests.soak.reproductions import Reproductions
from tests.soak.second_tries import SecondTries
from tests.support import shared_scanner
from tests.support.project import Project
from tests.support.warm_start import WarmStart

KINDS = (Fixes, SecondTries, Checks, Reproductions, Learning, Migration, Repositories, Publishing)
KILLS_IN_EACH = 16
AT_ONCE = 2 * (os.cpu_count() or 1)  # an episode spends half of its time waiting
MOST_FAILURES = 25


def kind_of(seed):
    return KINDS[seed % len(KINDS)]


def share(folder):
    """As in the test suite, most processes are forks of one that has done the imports."""
    Project.warm, Project.more_env = WarmStart(folder), {"PYTHONPATH": folder}


def play_seed(seed):
    """Returns the kills of an episode that passed, or else a line about its failure."""
    folder = tempfile.mkdtemp(prefix="soak-")
    try:
        kills = play(kind_of(seed), folder, seed, KILLS_IN_EACH)
    except Exception as error:
        Path(folder, "failure.txt").write_text(traceback.format_exc())
        where = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{Path(where.filename).name}:{where.lineno} {error!r:.200}"
        return Counter(), f"seed {seed} ({kind_of(seed).__name__}), {folder}/failure.txt: {cause}"
    shutil.rmtree(folder)
    return kills, ""


def soak(pool, wanted, seeds):
    by_victim, by_kind, failures, playing = Counter(), Counter(), [], {}

    def needs_more():
        expected = by_kind.total() + KILLS_IN_EACH * len(playing)
        return expected < wanted and len(failures) < min(MOST_FAILURES, wanted)

    while playing or needs_more():
        while len(playing) < AT_ONCE and needs_more():
            seed = next(seeds)
            playing[pool.submit(play_seed, seed)] = seed
        for done in wait(playing, return_when=FIRST_COMPLETED).done:
            seed, (kills, failure) = playing.pop(done), done.result()
            by_victim += kills
            by_kind[kind_of(seed).__name__] += kills.total()
            failures += [failure] if failure else []
            print(failure or f"seed {seed}: {by_kind.total()} kills so far", file=sys.stderr)
    return by_victim, by_kind, failures


def main(wanted=2000, seed=1000):
    began = time.monotonic()
    with (
        shared_scanner.serving() as folder,
        WarmStart(folder).serving(),
        ProcessPoolExecutor(
            AT_ONCE, multiprocessing.get_context("spawn"), share, (folder,)
        ) as pool,
    ):
        by_victim, by_kind, failures = soak(pool, wanted, itertools.count(seed))
    for counts in (by_victim, by_kind):
        print(*(f"{count:5} {name}" for name, count in counts.most_common()), "", sep="\n")
    print(f"{by_kind.total()} kills in episodes that passed, in {time.monotonic() - began:.0f} s")
    print(f"{len(failures)} failed", *failures, sep="\n")
    return 1 if failures else 0
