"""A person's action that crosses other work on the same fix or round."""

import pytest

from reviewtui.core.review.model.patch import Check, Patch, Proof
from reviewtui.core.review.rules import (
    advising,
    fixing,
    groups,
    handover,
    own_findings,
    reproducing,
    review_actions,
    scheduler,
)
from tests.review.story import CHANGES, CRASH, LEAK, RACE, TIMEOUT, TYPO, Story, located, triage


def shared_fix():
    return triage(CRASH, RACE).apply(groups.join, [1, 2]).fix(1)


def test_a_shared_fix_whose_findings_came_back_is_undone_once():
    story = shared_fix().next_round().reply(CRASH, RACE).decide("undo", 1, 2)
    assert story.due == ["undo 1 2"]
    assert story.take_out(1).due == [] and story.review.fix(1).removed


def test_an_interrupted_revision_leaves_alone_a_finding_that_the_fix_no_longer_settles():
    story = shared_fix().next_round().reply(RACE).decide("skip", 2, note="By design.")
    story.decide("fix", 1, note="Shorter.").edited_in_place(1)
    patch = Patch(CHANGES, "writer", in_place=True, step=CHANGES)
    story.apply(fixing.interrupted, story.review.fix(1), patch, "it was cut off")
    assert story.states == ["flagged", "skipped"]


def test_a_fix_can_be_undone_after_its_finding_came_back_and_was_excluded():
    story = Story(mode="auto-critical").reply(CRASH, TYPO).fix(2).land(1).next_round().reply(TYPO)
    assert story[2].state == "excluded"
    assert story.decide("undo", 2).due == ["undo 2"]


def test_a_redo_in_a_cancelled_review_waits_for_no_proof():
    story = triage(CRASH).fix(1, tests=("test_a.py",)).apply(review_actions.cancel)
    story.decide("undo", 1).take_out(1).decide("redo", 1).write(1).check(1)
    assert (story.states, story.review.tasks) == (["fixed"], ())


def test_an_awaited_preview_becomes_a_fix_when_a_live_author_takes_over():
    story = triage(CRASH).decide("preview", 1).decide("fix", 1)
    assert story.apply(handover.hand_over, [], "claude-live:session").due == ["fix 1"]


def test_a_close_comes_again_if_a_person_has_taken_the_number_of_its_finding():
    story = triage(CRASH).fix(1).apply(review_actions.submit)
    began, batch = story.review, story.batch("close")
    (_, raised) = own_findings.checked_at_close(began, Check("project check", "failed"), False)
    assert scheduler.still_due(began, story.decide("ask", 1, note="Why?").review, batch)
    story.apply(own_findings.add, located(LEAK))
    assert story[raised.n].claim == LEAK
    assert not scheduler.still_due(began, story.review, batch)
    assert story.due == ["close"]


def test_a_failed_repair_does_not_bring_in_a_revision_that_was_given_up():
    story = triage(CRASH, repairs=1).fix(1, tests=("test_a.py",))
    story.decide("fix", 1, note="Shorter.").propose(1).on(1, fixing.conflicted, "a.py")
    story.propose(1).on(1, fixing.conflicted, "a.py")
    assert story[1].why.kind == "not_revised"
    story.on(1, fixing.proved, Proof(False, "It fails.", failing=True))
    assert story.on(1, fixing.author_failed, "writer", TIMEOUT).at(1) == ("flagged", None)


@pytest.mark.parametrize("kind", ["advise", "verify"])
def test_a_note_reaches_the_agent_although_the_dashboard_has_asked_already(kind):
    story = triage(CRASH).apply(advising.prefetch, True, False).apply(reproducing.prefetch, 1)
    unasked = story[1].waits_for(kind)
    story.decide(kind, 1, note="Mind the empty cart.")
    assert story[1].waits_for(kind).note == "Mind the empty cart."
    assert story.review.task(unasked.id) is None
