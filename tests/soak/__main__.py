"""The long soak: python -m tests.soak [KILLS [FIRST_SEED]]. A failed episode's folder is kept."""

import shutil
import sys
import tempfile
from collections import Counter

from tests.soak.episode import Episode, play
from tests.soak.publishing import Publishing
from tests.soak.second_tries import SecondTries

KINDS = (Episode, SecondTries, Episode, SecondTries, Publishing)


def main(wanted=1000, seed=1000):
    kills = Counter()
    while kills.total() < wanted:
        folder = tempfile.mkdtemp(prefix="soak-")
        kills += play(folder, seed, KINDS[seed % len(KINDS)])
        shutil.rmtree(folder)
        print(f"seed {seed}: {kills.total()} kills", file=sys.stderr)
        seed += 1
    print(*(f"{count:5} {victim}" for victim, count in kills.most_common()), sep="\n")


main(*map(int, sys.argv[1:]))
