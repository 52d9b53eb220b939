"""What each of a person's decisions does to a finding, and when it is refused."""

import pytest

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Advice
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import answers, decisions, fixing, review_actions, undoing
from reviewtui.core.review.rules.advance import BrokenRule
from tests.review.story import (
    BAD_SYNTAX,
    CRASH,
    LEAK,
    REPLACEMENT,
    TYPO,
    UNRATED,
    Story,
    triage,
)


@pytest.mark.parametrize(
    ("action", "note", "state", "todo"),
    [
        ("fix", "", "fixing", "fix"),
        ("done", "", "fixing", "collect"),
        ("skip", "", "skipped", None),
        ("refute", "", "disputed", "draft"),
        ("refute", "The caller locks.", "disputed", "rule"),
        ("overrule", "", "refuted", None),
        ("split", "", "open", "split"),
    ],
)
def test_a_decision_on_an_open_finding(action, note, state, todo):
    story = triage(UNRATED).decide(action, 1, note=note)
    assert story.at(1) == (state, todo)
    assert (story[1].decision.note, story[1].history[-1].by) == (note, "you")


@pytest.mark.parametrize(
    ("action", "settings", "said"),
    [
        ("fix", {"author": None}, "No author agent"),
        ("refute", {"author": None}, "draft a rebuttal"),
        ("verify", {"verifier": None}, "as a skeptic"),
        ("ask", {"reviewer": "lint"}, "no reviewer to ask"),
        ("ask", {}, "Type the question"),
        ("split", {}, "unclassified"),
        ("keep", {}, "only a flagged fix"),
        ("undo", {}, "nothing to undo"),
        ("redo", {}, "no undo has removed anything"),
        ("follow", {}, "no advice"),
        ("part", {}, "in no group"),
    ],
)
def test_a_refusal_on_an_open_finding(action, settings, said):
    assert said in triage(CRASH, **settings).refusal(action, 1)


@pytest.mark.parametrize("action", ["skip", "refute", "overrule", "verify", "preview", "advise"])
def test_a_fix_in_the_tree_must_be_undone_first(action):
    assert "Undo" in triage(CRASH).fix(1).refusal(action, 1)
    assert "undo" in triage(CRASH).fix(1, BAD_SYNTAX).refusal(action, 1).lower()


@pytest.mark.parametrize("action", ["fix", "done", "skip", "refute"])
def test_the_same_decision_twice_is_made_once(action):
    story = triage(CRASH).decide(action, 1)
    assert decisions.take(story.review, action, [1]) == ([], {})


def test_the_refusal_of_one_finding_stops_no_other():
    events, refusals = decisions.take(triage(CRASH, LEAK).fix(1).review, "skip", [1, 2])
    assert [each.n for each in events] == [2] and list(refusals) == [1]


def test_a_ready_replacement_needs_no_author():
    story = triage(CRASH._replace(edits=REPLACEMENT), author=None).decide("fix", 1, note="Gently.")
    assert (story.due, story.task(1).note) == (["fix 1"], "")


def test_a_tool_cannot_rule_so_a_rebuttal_stands():
    assert triage(CRASH, reviewer="lint").decide("refute", 1).at(1) == ("refuted", None)


@pytest.mark.parametrize(
    ("decision", "place"),
    [
        ("agree", ("fixing", "fix")),
        ("compromise", ("fixing", "fix")),
        ("disagree", ("disputed", "rule")),
        ("ignore", ("skipped", None)),
    ],
)
def test_following_advice(decision, place):
    story = triage(CRASH).record(ev.Advised(1, Advice(decision, "Because.")))
    assert story.decide("follow", 1).at(1) == place


def test_a_fixed_finding_is_revised_only_with_a_note():
    story = triage(CRASH).fix(1)
    assert story.decide("fix", 1).at(1) == ("fixed", None)
    assert story.decide("fix", 1, note="Shorter.").at(1) == ("fixing", "fix")
    assert story.task(1).fix == story[1].standing_fix.id


def test_an_edit_waits_for_the_reviewer_and_for_any_other_edit():
    story = triage(CRASH, LEAK).edit(1)
    assert story.at(1) == ("fixing", "edit")
    assert "Another fix" in story.refusal("done", 2)
    with pytest.raises(Refused, match="Another fix"):
        story.edit(2)
    with pytest.raises(Refused, match="reviewer is reading"):
        triage(CRASH).next_round().edit(1)


def test_keeping_needs_a_note_and_taking_it_back_leaves_the_fix_in_the_tree():
    story = triage(CRASH).fix(1, result="failed")
    assert "needs a note" in story.refusal("keep", 1)
    story.decide("keep", 1, note="The test is wrong.")
    assert story.at(1) == ("fixed", None) and str(story[1].fix.kept).endswith("The test is wrong.")
    story.decide("take_back", 1)
    assert story.at(1) == ("flagged", None) and story[1].fix.in_tree and not story[1].fix.kept
    assert story.decide("redo", 1).at(1) == ("fixed", None)


@pytest.mark.parametrize(("action", "state"), [("skip", "skipped"), ("overrule", "refuted")])
def test_undo_and_redo_of_a_decision(action, state):
    story = triage(CRASH).decide(action, 1, note="Known.")
    reason = story[1].reason
    assert story.decide("undo", 1).states == ["open"]
    assert (story.decide("redo", 1).states, story[1].reason) == ([state], reason)


def test_undo_and_redo_of_a_fix_go_through_the_tree_and_the_check():
    story = triage(CRASH).fix(1).decide("undo", 1)
    assert story.at(1) == ("fixing", "undo")
    assert story.take_out(1).at(1) == ("open", None) and story[1].evidence is None
    assert story.decide("redo", 1).at(1) == ("fixing", "apply")
    assert story.write(1).check(1).at(1) == ("fixed", None)


def test_undo_stops_a_fix_that_is_not_written_yet():
    story = triage(CRASH).decide("fix", 1).decide("undo", 1)
    assert (story.at(1), story.due) == (("open", None), [])


def test_redo_does_not_call_fixed_what_was_reverted_by_hand_after_an_undo_failed():
    story = triage(CRASH).fix(1).decide("undo", 1)
    story.on(1, fixing.undo_conflicted, "a.py")
    story.apply(fixing.reverted, story[1].fix, True)
    assert story.decide("redo", 1).at(1) == ("fixing", "apply")


def test_redo_does_not_call_fixed_what_came_back_after_an_undo_failed():
    story = triage(CRASH).fix(1).decide("undo", 1)
    story.on(1, fixing.undo_conflicted, "a.py").next_round().reply(CRASH)
    assert "no undo has removed anything" in story.refusal("redo", 1)


def test_a_fix_takes_an_approved_review_back_to_triage():
    story = Story().reply(TYPO, approves=True)
    assert story.status == "approved"
    assert story.fix(1).status == "triage"


def test_a_cancelled_review_allows_only_undoing():
    review = triage(CRASH).fix(1).apply(review_actions.cancel).review
    decisions.require_active(review, "undo")
    with pytest.raises(Refused, match="cancelled"):
        decisions.require_active(review, "fix")


def test_the_last_decision_is_the_newest_that_stands():
    story = triage(CRASH, LEAK, TYPO).decide("skip", 1, 2).decide("skip", 3)
    assert undoing.last_decided(story.review) == [3]
    assert undoing.last_decided(story.decide("undo", 3).review) == [1, 2]


def test_an_action_has_reached_its_aim_only_if_it_got_what_was_asked():
    story = triage(CRASH).fix(1)
    assert decisions.reached("fix", story[1]) and not decisions.reached("undo", story[1])
    story.decide("fix", 1, note="Shorter.").propose(1, changes=())
    assert story.states == ["fixed"] and not decisions.reached("fix", story[1])


def test_an_action_with_no_aim_of_its_own_has_reached_it_unless_its_task_failed():
    story = triage(CRASH).decide("verify", 1)
    assert decisions.reached("verify", story[1])
    assert not decisions.reached("verify", story.fail("verify")[1])


def test_an_unsound_event_is_a_fault():
    story = triage(CRASH).decide("fix", 1)
    with pytest.raises(BrokenRule, match="ended already"):
        story.record(ev.TaskEnded(999))
    with pytest.raises(BrokenRule, match="rule beside fix"):
        story.record(ev.TaskAdded(Task("rule", (1,), blocks=True)))
    with pytest.raises(BrokenRule, match="Reviewed while deciding"):
        story.record(ev.Reviewed("reviewer", "approved"))


def test_work_that_is_under_way_or_needs_an_author_refuses_more():
    assert "busy (rule)" in triage(CRASH).decide("refute", 1, note="No.").refusal("done", 1)
    ready = triage(CRASH._replace(edits=REPLACEMENT), author=None).fix(1, BAD_SYNTAX)
    assert "No author agent is available to revise" in ready.refusal("fix", 1)


def test_what_is_already_so_is_not_done_again():
    story = triage(CRASH).fix(1)
    assert decisions.take(story.review, "keep", [1]) == ([], {})
    assert decisions.take(story.review, "follow", [1]) == ([], {})
    assert decisions.take(story.decide("undo", 1).review, "undo", [1]) == ([], {})


def test_taking_back_any_decision_but_a_keep_is_an_undo():
    assert triage(CRASH).fix(1).decide("take_back", 1).at(1) == ("fixing", "undo")


def test_done_on_a_fix_in_the_tree_revises_it():
    story = triage(CRASH).fix(1, BAD_SYNTAX).decide("done", 1)
    assert story.at(1) == ("fixing", "collect") and story[1].standing_fix.patch.faults == (
        BAD_SYNTAX,
    )


def test_the_last_decision_does_not_go_by_the_clock():
    story = triage(CRASH, LEAK).decide("skip", 1)
    story.clock -= 100
    assert undoing.last_decided(story.decide("skip", 2).review) == [2]


def test_a_question_takes_the_place_of_no_other_task_and_keeps_its_own_answer():
    story = triage(CRASH).decide("fix", 1, note="Gently.").fail("fix").decide("ask", 1, note="Why?")
    story.on(1, answers.answered, "critic", "x" * 9000).apply(review_actions.retry)
    assert (story.due, story.task(1).note) == (["fix 1"], "Gently.")
    assert [each.answer for each in story[1].asked_for("ask")] == ["x" * 9000]


def test_a_question_can_be_asked_while_the_fix_is_made_and_holds_nothing_up():
    story = triage(CRASH).decide("fix", 1).decide("ask", 1, note="Why?").land(1)
    assert (story.states, story.status) == (["fixed"], "triage")
    assert story.fail("ask").status == "triage"
    assert story.apply(review_actions.retry).batch("ask").tasks[0].note == "Why?"


def test_every_fix_that_was_undone_can_be_had_back():
    story = triage(CRASH).fix(1).decide("undo", 1).take_out(1).fix(1)
    assert "another fix in the tree" in story.refusal("redo", 1)
    seen = []
    for action in ("redo", "redo_earlier", "redo_earlier"):
        story.decide("undo", 1).take_out(1).decide(action, 1).write(1).check(1)
        seen.append(story[1].standing_fix.id)
    assert seen == [2, 1, 2]
