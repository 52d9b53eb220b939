"""The search for the fix that broke the check."""

from itertools import combinations

import pytest

from reviewtui.core.review.checks import culprits
from reviewtui.core.review.checks.check_runs import Run

FIXES = range(1, 9)
PASSED, FAILED, HUNG = Run(0, "", ""), Run(1, "", "1 failed"), Run(None, "", "")


def search(bad, failure=FAILED, unlucky=0, can_stand=lambda kept: True):
    """Whether each fix is blamed, and the runs made. Run number `unlucky` fails by chance."""
    runs = []

    def run_with(kept):
        runs.append(kept)
        return failure if bad & set(kept) or len(runs) == unlucky else PASSED

    found = culprits.search(FIXES, failure._replace(), PASSED, run_with, can_stand)
    return {n: run.code != 0 for fixes, run in found for n in fixes}, len(runs)


@pytest.mark.parametrize("failure", [FAILED, HUNG])
@pytest.mark.parametrize("culprit", FIXES)
def test_one_of_eight_takes_at_most_four_runs_after_the_first_four(culprit, failure):
    blamed, runs = search({culprit}, failure)
    assert blamed == {n: n == culprit for n in FIXES} and runs <= 4


def test_no_failure_by_chance_blames_a_good_fix_or_clears_a_bad_one():
    for bad in (set(each) for size in (1, 2, 3) for each in combinations(FIXES, size)):
        for unlucky in range(12):
            assert search(bad, unlucky=unlucky)[0] == {n: n in bad for n in FIXES}, (bad, unlucky)


def test_a_fix_that_builds_on_the_culprit_is_left_for_later():
    blamed, _ = search({3}, can_stand=lambda kept: 6 not in kept or 3 in kept)
    assert blamed == {n: n == 3 for n in FIXES if n != 6}
