"""A finding is put to a test, and its fix is held to that test."""

import pytest

from reviewtui.core.review.checks import reproduction
from reviewtui.core.review.checks.check_runs import Run
from reviewtui.core.review.checks.new_names import Versions
from reviewtui.core.review.model.claim import Advice
from reviewtui.core.review.model.patch import Change, Entry, Patch, Proof
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.model.workflows import ROUNDTRIP
from reviewtui.core.review.rules import advising, fixing, reproducing, scheduler
from reviewtui.core.text.blocks import with_block, without_block
from reviewtui.core.views.models import FindingView
from tests.review.story import CHANGES, CRASH, LEAK, RACE, TYPO, Story, names, triage

TEST = Reproduction(
    (Change("test_a.py", None, Entry(0o100644, "t")),),
    ("test_a.py",),
    "skeptic",
    "confirmed",
    "So.",
)
DOUBTING = ROUNDTRIP._replace(skeptic="all")


def run(story, result, word="confirmed", n=1):
    test = TEST._replace(word=word)
    return story.on(n, reproducing.written, test).on(
        n, reproducing.ran, test._replace(result=result)
    )


def extras(story):
    return names(scheduler.extras(story.review))


def reproduced():
    return run(triage(CRASH).decide("verify", 1), "reproduced")


@pytest.mark.parametrize(
    ("result", "word"), [("passes", "refuted"), ("reproduced", "refuted"), ("passes", "confirmed")]
)
def test_a_result_closes_nothing_and_the_review_never_waits_for_it(result, word):
    story = triage(CRASH).decide("verify", 1)
    assert story.status == "triage"
    assert (run(story, result, word).states, story[1].reproduction.result) == (["open"], result)


@pytest.mark.parametrize(
    ("result", "word", "place"),
    [
        ("reproduced", "refuted", ("open", "judge")),
        ("reproduced", "uncertain", ("open", "judge")),
        ("passes", "confirmed", ("open", "judge")),
        ("passes", "refuted", ("refuted", None)),
    ],
)
def test_in_a_workflow_only_a_failing_test_outweighs_the_skeptics_word(result, word, place):
    assert run(Story(DOUBTING, "auto").reply(CRASH), result, word).at(1) == place


def test_a_test_that_tells_nothing_is_mended_once():
    story = run(triage(CRASH).decide("verify", 1), "inconclusive")
    assert (extras(story), story[1].reproduction) == (["verify 1"], None)
    assert (extras(run(story, "inconclusive")), story[1].reproduction.result) == (
        [],
        "inconclusive",
    )


def test_the_dashboard_tests_the_most_severe_once_a_round_and_its_skeptic_decides_nothing():
    story = triage(TYPO, LEAK, CRASH, RACE).apply(reproducing.prefetch, 2)
    assert extras(story) == ["verify 2", "verify 3"]
    assert story.says(3, "refuted").states == ["open"] * 4
    assert reproducing.prefetch(story.review, 2) == []
    assert reproducing.prefetch(triage(TYPO).review, 5) == []


def test_unasked_tests_keep_no_work_of_a_persons_waiting():
    story = triage(CRASH, LEAK, RACE, parallel=1).apply(reproducing.prefetch, 1)
    running = scheduler.to_start(story.review, [])
    assert names(scheduler.to_start(story.decide("ask", 2, note="Why?").review, running)) == [
        "ask 2"
    ]
    story.on(1, reproducing.written, TEST).decide("fix", 3).propose(3)
    assert "reproduce 1" not in names(scheduler.to_start(story.review, []))


def test_a_decision_stops_the_test():
    story = triage(CRASH).apply(reproducing.prefetch, 1)
    batch = story.batch("verify")
    assert not scheduler.still_wanted(story.decide("skip", 1).review, batch)


def test_advice_that_goes_against_the_result_is_asked_for_again_once():
    story = triage(CRASH).apply(advising.advised, 1, Advice("disagree", "No."), 0)
    run(story.decide("verify", 1), "reproduced")
    assert (story[1].advice, extras(story)) == (None, ["advise 1"])
    assert (story.says(1, "disagree")[1].advice.decision, extras(story)) == ("disagree", [])


def test_advice_that_was_under_way_and_goes_against_the_result_is_not_taken():
    story = run(triage(CRASH).decide("advise", 1).decide("verify", 1), "reproduced")
    assert (story.says(1, "ignore")[1].advice, extras(story)) == (None, ["advise 1"])


def brought(story):
    patch = story[1].fix.patch._replace(tests=TEST.tests)
    return story.on(1, reproducing.brought, TEST.changes, patch, {})


def test_the_test_joins_the_fix_before_its_check_and_comes_out_with_it():
    story = reproduced().decide("fix", 1).propose(1).write(1)
    assert story.due == ["bring_tests 1"]
    assert brought(story).check(1).due == ["prove 1"]
    assert {each.patch for each in story.review.writes} == story[1].writes


def test_a_finding_that_comes_back_is_not_backed_by_a_test_that_now_passes():
    story = brought(reproduced().decide("fix", 1).propose(1).write(1)).check(1)
    story.on(1, fixing.proved, Proof(True, "It does."))
    assert FindingView(story[1], None).test_line == "reproduced"
    story.next_round().reply(CRASH)
    assert (story.states, FindingView(story[1], None).test_line) == (["open"], "passes since fix")
    assert not run(story.decide("verify", 1), "reproduced")[1].outlived_its_test


def test_a_fix_is_checked_again_when_its_test_is_dropped():
    story = brought(reproduced().decide("fix", 1).propose(1).write(1)).check(1, "failed")
    assert (story.decide("drop_test", 1).due, story[1].reproduction) == (["bring_tests 1"], None)
    story.on(1, reproducing.brought, CHANGES, Patch(CHANGES, "writer"), {})
    assert story.check(1).at(1) == ("fixed", None)


FAILS = Run(1, "it exited 1", "AssertionError: 2 != 3")
PASSES, BROKEN = Run(0, "it exited 0", ""), Run(1, "it exited 1", "SyntaxError: unmatched ')'")


@pytest.mark.parametrize(
    ("runs", "result", "said"),
    [
        ([FAILS, FAILS, BROKEN], "reproduced", "2 != 3"),
        ([PASSES, PASSES, BROKEN], "passes", ""),
        ([PASSES, FAILS], "inconclusive", "failed once and passed once"),
        ([FAILS, PASSES], "inconclusive", "failed once and passed once"),
        ([FAILS, FAILS, FAILS], "inconclusive", "never runs that code"),
        ([PASSES] * 3, "inconclusive", "never runs that code"),
        ([Run(None, "it timed out", "")], "inconclusive", "timed out"),
        ([Run(5, "", "collected 0 items")], "inconclusive", "No test ran"),
        ([Run(1, "", "Error: Cannot find module './x'")], "inconclusive", "module './x'"),
        ([Run(1, "", "NameError: name 'totl' is not defined")], "inconclusive", "totl"),
        (
            [Run(1, "", "NameError: name 'total' is not defined")] * 2 + [BROKEN],
            "reproduced",
            "total",
        ),
    ],
)
def test_what_the_runs_show(runs, result, said):
    runs = iter(runs)
    trials = reproduction.Trials(lambda *_: next(runs), None)
    found = reproduction.reproduce(
        TEST, [Versions("test_a.py", None, b"")], {"a.py": b"total"}, trials
    )
    assert (found.result, found.on_base) == (result, "unknown") and said in found.summary


@pytest.mark.parametrize(
    ("path", "other"),
    [("test_a.py", "test_a_2.py"), ("a_test.go", "a_2_test.go"), ("t/a.test.js", "t/a_2.test.js")],
)
def test_another_name_is_still_a_tests(path, other):
    assert reproduction.other_name(path, 2) == other


@pytest.mark.parametrize("tail", [b"", b"});\n"])
def test_two_tests_at_one_place_in_a_file_go_in_and_out_singly(tail):
    old, first, second, both = (b"old\n" + x + tail for x in (b"", b"a\n", b"b\n", b"a\nb\n"))
    assert with_block(old, second, first) == both
    assert with_block(old, first, both) == both
    assert without_block(old, first, both) == second
    assert without_block(old, first, second) is None


def test_a_test_in_two_pieces_is_not_placed_by_a_guess():
    assert with_block(b"old\n", b"a\nold\nb\n", b"old\nc\n") is None


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ("expected: 101\n    actual:   99", "expected 101, got 99: should be equal"),
        ("expected: |-\n      [ 1 ]\n    actual: |-\n      []", "expected [ 1 ], got []: should"),
        ("at: here", "Error: should be equal"),
    ],
)
def test_tapes_failing_line_gives_the_values(values, said):
    output = (
        f"ok 1 fine\nnot ok 2 should be equal\n  ---\n    operator: equal\n    {values}\n"
        "    stack: |-\n      Error: should be equal\n  ...\n"
    )
    assert reproduction.failing_line(output).startswith(said)
