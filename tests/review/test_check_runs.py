"""The project's check excuses only the very failure that was there before the fix."""

import pytest

from reviewtui.core.review.checks.check_runs import Run, verdict

PYTEST = """test_a.py:12: in test_old
FAILED test_a.py::test_old - ImportError
1 failed, 5 passed in 0.12s"""
UNITTEST = "ERROR: test_old (tests.A.test_old)\nRan 6 tests in 0.003s\n\nFAILED (errors=1)"
GO = "--- FAIL: TestOld (0.00s)\n    a_test.go:9: got 1\nFAIL\nFAIL\tshop\t0.004s"
TAP = "ok 1 - new\nnot ok 2 - old\n  duration_ms: 1.52\n# pass 1\n# fail 1"


def result(before, after, codes=(1, 1)):
    return verdict(Run(codes[1], "it exited", after), Run(codes[0], "", before)).result


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PYTEST, PYTEST.replace("0.12s", "3.40s").replace(":12:", ":14:")),
        (PYTEST, PYTEST.replace("5 passed", "6 passed")),
        (UNITTEST, UNITTEST.replace("0.003s", "0.010s")),
        (GO, GO.replace("0.004s", "0.120s").replace(":9:", ":11:")),
        (TAP, TAP.replace("1.52", "0.9")),
        ("Error at 0x7f01 in /tmp/a1/b", "Error at 0x7e99 in /tmp/z9/b"),
    ],
)
def test_the_same_failure_is_excused_whatever_its_times_and_line_numbers(before, after):
    assert result(before, after) == "preexisting"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PYTEST, PYTEST.replace("1 failed, 5", "2 failed, 4")),
        (PYTEST, PYTEST.replace("test_old", "test_other")),
        (PYTEST, PYTEST.replace("ImportError", "TypeError")),
        (PYTEST, PYTEST.replace("5 passed", "2 passed")),
        (PYTEST, "no tests ran in 0.01s"),
        (PYTEST, ""),
        (UNITTEST, UNITTEST.replace("errors=1", "failures=1, errors=1")),
        (UNITTEST, UNITTEST.replace("Ran 6 tests", "Ran 1 test")),
        (GO, f"--- FAIL: TestNew (0.00s)\n{GO}"),
        (GO, GO.replace("got 1", "got 2")),
        (TAP, TAP.replace("ok 1 - new\nnot ok 2", "not ok 1 - new\nok 2")),
    ],
)
def test_another_failure_more_of_them_or_fewer_tests_are_not(before, after):
    assert result(before, after) == "failed"


@pytest.mark.parametrize("codes", [(1, 2), (1, 139), (139, 139), (-11, -11), (None, None), (0, 1)])
def test_a_crash_a_time_out_or_another_exit_code_is_never_excused(codes):
    assert result(PYTEST, PYTEST, codes) == "failed"


def test_with_no_baseline_nothing_is_excused():
    assert verdict(Run(1, "it exited", PYTEST), None).result == "failed"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("6 passed", "passed"),
        ("7 passed", "passed"),
        ("5 passed", "failed"),
        ("5 passed, 1 skipped", "failed"),
        ("no tests ran", "failed"),
    ],
)
def test_a_check_that_passes_by_running_fewer_tests_has_failed(after, expected):
    assert result(PYTEST, after, (1, 0)) == expected


def test_a_failure_shows_the_end_of_its_output():
    detail = verdict(Run(1, "it exited", "noise\n" * 9000 + "the cause"), None).detail
    assert detail.startswith("it exited\n") and detail.endswith("the cause") and len(detail) < 4000
