"""Following all advice, going past the round limit, and telling a hand's edit from a fix."""

import pytest

from reviewtui.core.errors import UserError
from reviewtui.core.review.checks import hand_edits
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Advice, Claim
from reviewtui.core.review.model.finding import Anchor, Finding, Report
from reviewtui.core.review.model.patch import Change, Entry, Write
from reviewtui.core.review.model.settings import Limits
from reviewtui.core.review.rules import following, review_actions
from reviewtui.core.review.rules.undoing import last_decided
from reviewtui.core.text import merge
from reviewtui.tui.cli.parser import command_parser
from tests.review.story import CRASH, LEAK, RACE, TYPO, Story


def advised(*decisions):
    story = Story().reply(CRASH, LEAK, RACE, TYPO)
    return story.record(*(ev.Advised(n, Advice(d, "So.")) for n, d in enumerate(decisions, 1)))


def test_all_advice_is_one_decision_that_one_undo_takes_back():
    story = advised("agree", "disagree", "compromise", "ignore")
    plan = following.plan(story.review, ())
    assert (plan.tally, plan.left) == ("2 fix, 1 rebut, 1 skip", {})
    story.decide("follow", *plan.numbers)
    assert story.states == ["fixing", "disputed", "fixing", "skipped"]
    assert story.decide("take_back", *last_decided(story.review)).states == ["open"] * 4


def test_advice_that_is_missing_or_older_than_the_code_is_not_followed():
    plan = following.plan(advised("agree", "agree", "ignore").review, {2})
    assert plan == ({"fix": [1], "skip": [3]}, {"code changed": [2], "no advice yet": [4]})


def test_a_fix_takes_no_finding_of_its_group_along_against_the_plan():
    story = advised("agree", "ignore", "agree")
    story.record(ev.Grouped((1, 2), ev.PERSON), ev.Grouped((3, 4), ev.PERSON))
    story.decide("follow", *following.plan(story.review, ()).numbers)
    assert story.states == ["fixing", "skipped", "open", "open"]


def test_only_advice_for_another_action_is_gone_against():
    review = advised("agree", "disagree", "ignore").review
    assert following.against_advice(review, "fix", [1, 2, 3, 4]) == [2, 3]
    assert following.against_advice(review, "done", [1, 2, 3, 4]) == []


def test_the_round_limit_is_raised_only_once_it_is_reached():
    story = Story(limits=Limits(1)).reply(CRASH).apply(review_actions.allow_more_rounds)
    assert story.review.limits.rounds == 2
    assert review_actions.allow_more_rounds(story.review) == []


def test_numbers_come_singly_in_lists_and_in_ranges():
    assert command_parser("fix").parse_args(["7", "1-3,5", "2,"]).numbers == [7, 1, 2, 3, 5]


@pytest.mark.parametrize("text", ["0", "4-1", "1-", "1-2-3", "all", ",", "", "1-999999999"])
def test_what_names_no_finding_is_refused(text):
    with pytest.raises(UserError):
        command_parser("follow").parse_args([text])


@pytest.mark.parametrize(
    ("fixes", "now", "changed"),
    [
        ([], "xabc", False),
        ([], "aBc", True),
        ([], "ac", True),
        ([], "", True),
        ([("abc", "aBc")], "aBc", False),
        ([("abc", "aBc")], "xaBc", False),
        ([("abc", "xyabc")], "xyaBc", True),
        ([("aBc", "aBC")], "aBC", True),
        ([("abc", "aBc"), ("aBc", "abc")], "aXc", True),
        ([("aOc", "abc")], "abC", False),
    ],
)
def test_only_an_edit_of_its_own_lines_by_no_fix_counts(fixes, now, changed):
    """Each letter is a line, and the finding is about `b`."""

    def differ(old, new):
        return merge.hunks(*([letter.encode() for letter in side] for side in (old, new)))

    claim = Claim("major", "b is wrong", file="f", line=2)
    finding = Finding(1, claim, Anchor("abc"), (Report("reviewer", "critic", 1),))
    changes = (Change("f", Entry(0, before), Entry(0, after)) for before, after in fixes)
    writes = [Write(1, 2, 1, (change,), False) for change in changes]
    assert hand_edits.touch(finding, writes, now, differ) == changed
