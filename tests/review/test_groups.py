"""Findings about one cause, and the one fix that they share."""

import pytest

from reviewtui.core.errors import Refused
from reviewtui.core.review.model.patch import Patch
from reviewtui.core.review.model.workflows import ROUNDTRIP, with_panel
from reviewtui.core.review.rules import answers, fixing, groups
from tests.review.story import BAD_REPLY, CHANGES, CRASH, LEAK, RACE, REPLACEMENT, Story, triage


def pair(first=CRASH, second=LEAK, **settings):
    return triage(first, second, **settings).apply(groups.join, [1, 2])


def numbers(story):
    return [each.group for each in story.review.findings]


def test_joining_merges_whole_groups_and_parting_leaves_the_rest():
    story = triage(CRASH, LEAK, RACE).apply(groups.join, [2, 3])
    assert numbers(story) == [0, 2, 2]
    assert numbers(story.apply(groups.join, [1, 3])) == [1, 1, 1]
    assert numbers(story.decide("part", 1)) == [0, 2, 2]
    with pytest.raises(Refused, match="at least two"):
        groups.join(story.review, [1, 1])


def test_a_suggestion_joins_only_what_is_undecided_and_no_person_has_placed():
    assert numbers(triage(CRASH, LEAK).apply(groups.suggested, 2, 1, "writer")) == [1, 1]
    for story in (triage(CRASH, LEAK).decide("skip", 1), pair().decide("part", 1), triage(LEAK)):
        assert groups.suggested(story.review, 1, 2, "writer") == []


def test_two_reviewers_keep_their_own_findings_and_like_ones_are_grouped():
    story = Story(with_panel(ROUNDTRIP, ["x", "y"])).reply(CRASH, LEAK).reply(CRASH)
    assert numbers(story) == [1, 0, 1]


def test_a_group_has_one_fix_one_undo_and_one_redo_whichever_finding_is_named():
    story = pair().decide("fix", 2)
    assert (story.due, story.states) == (["fix 1 2"], ["fixing", "fixing"])
    assert story.land(1).states == ["fixed", "fixed"] and story[2].evidence == "checked"
    assert story.decide("undo", 2).take_out(1).states == ["open", "open"]
    assert story.decide("redo", 2).write(1).check(1).states == ["fixed", "fixed"]


def test_a_shared_fix_is_flagged_and_kept_for_all():
    story = pair().fix(1, result="failed")
    assert story.states == ["flagged", "flagged"]
    assert story.decide("keep", 2, note="So.").states == ["fixed", "fixed"]


def test_a_question_keeps_the_shared_fix_and_an_undo_then_reopens_both():
    story = pair().fix(1).decide("ask", 2, note="Is that all?")
    story.on(2, answers.answered, "critic", "Yes.")
    assert (story.states, story[2].fix) == (["fixed", "fixed"], story[1].fix)
    assert story[2].evidence == "checked"
    assert story.decide("undo", 2).due == ["undo 1 2"]
    assert story.take_out(1).states == ["open", "open"]


def test_a_skip_is_for_one_finding_and_keeps_it_out_of_the_fix():
    assert pair().decide("skip", 2).fix(1).states == ["fixed", "skipped"]


def test_a_finding_cannot_leave_a_fix_that_it_shares():
    story = pair().decide("fix", 1)
    assert "shares the fix" in story.refusal("skip", 2)
    assert "shares a fix" in story.land(1).refusal("part", 2)


@pytest.mark.parametrize(
    ("back", "states"), [(CRASH, ["open", "fixed"]), (LEAK, ["fixed", "open"])]
)
def test_only_the_finding_that_comes_back_is_reopened(back, states):
    assert pair().fix(1).next_round().reply(back).states == states


def test_confirming_either_finding_confirms_the_fix():
    story = pair().fix(1).next_round().reply(resolved=(2,))
    assert [story[n].evidence for n in (1, 2)] == ["confirmed", "confirmed"]


def test_every_finding_of_a_fix_opens_again_when_it_is_reverted():
    story = pair().fix(1).next_round().reply(CRASH).decide("skip", 1)
    assert story.apply(fixing.reverted, story[2].fix, True).states == ["skipped", "open"]


def test_findings_that_one_reply_agrees_with_and_joins_get_one_fix():
    story = triage(CRASH, LEAK, mode="auto")
    words = {1: answers.Word("agree", ""), 2: answers.Word("agree", "", same_as=1)}
    story.apply(answers.with_words, story.batch("judge").tasks, "writer", words, BAD_REPLY)
    assert story.due == ["fix 1 2"]


def by_hand(story):
    return story.on(1, fixing.collected, Patch(CHANGES, "you", in_place=True)).check(1)


def test_done_is_shared_only_within_a_file():
    assert by_hand(pair(CRASH, RACE).decide("done", 1)).states == ["fixed", "fixed"]
    assert by_hand(pair(CRASH, LEAK).decide("done", 1)).states == ["fixed", "open"]


def test_a_fix_that_was_once_shared_does_not_share_a_later_edit():
    def undone():
        return pair().fix(1).decide("undo", 1).take_out(1)

    for story in (undone().decide("done", 1), undone().edit(1)):
        assert (by_hand(story).states, story[2].evidence) == (["fixed", "open"], None)


def test_with_no_author_one_replacement_does_not_stand_for_another():
    def ready():
        return pair(*(each._replace(edits=REPLACEMENT) for each in (CRASH, LEAK)), author=None)

    assert ready().decide("fix", 2).due == ["fix 2"]
    assert ready().decide("fix", 1, 2).land(1).states == ["fixed", "fixing"]
