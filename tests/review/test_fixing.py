"""The life of a fix, and the evidence that each stage gives it."""

import pytest

from reviewtui.core.review.model.patch import Check, Patch, Proof
from reviewtui.core.review.model.workflows import CONVERGE
from reviewtui.core.review.rules import fixing, review_actions
from tests.review.story import BAD_SYNTAX, CHANGES, CRASH, LIMIT, TIMEOUT, Story, triage

OUT_OF_SCOPE = Check("scope", "failed", "c.py is outside the review")
JUSTIFIED = Check("scope", "justified", "c.py calls it")
TESTS = ("test_a.py",)


def asked(**settings):
    return triage(CRASH, **settings).decide("fix", 1)


def unattended(**settings):
    return Story(CONVERGE, **settings).reply(CRASH).reply()


def test_a_fix_is_made_then_written_then_checked():
    story = asked()
    assert (story.propose(1).at(1), story[1].evidence) == (("fixing", "apply"), None)
    assert (story.write(1).at(1), story[1].evidence) == (("fixing", "check"), "applied")
    assert (story.check(1).at(1), story[1].evidence) == (("fixed", None), "checked")


@pytest.mark.parametrize(
    ("checks", "result", "state", "evidence"),
    [
        ((), "unchecked", "fixed", "applied"),
        ((), "preexisting", "fixed", "applied"),
        ((), "failed", "flagged", "applied"),
        ((BAD_SYNTAX,), "passed", "flagged", None),
        ((OUT_OF_SCOPE,), "passed", "flagged", None),
        ((JUSTIFIED,), "passed", "flagged", None),
    ],
)
def test_what_the_checks_make_of_a_fix_that_was_asked_for(checks, result, state, evidence):
    story = asked().land(1, *checks, result=result)
    assert (story[1].state, story[1].evidence) == (state, evidence)


def test_keeping_mends_the_scope_and_never_the_syntax():
    kept = (asked().land(1, c).decide("keep", 1, note="So.") for c in (OUT_OF_SCOPE, BAD_SYNTAX))
    assert [each[1].evidence for each in kept] == ["checked", None]


def test_an_unattended_fix_with_a_fault_never_goes_in():
    story = unattended().propose(1, BAD_SYNTAX)
    assert (story.at(1), story.review.writes) == (("open", None), ())
    assert story[1].reason == "The fix was dropped: syntax: a.py does not parse"


def test_an_unattended_fix_passes_on_a_justification():
    story = unattended().land(1, JUSTIFIED)
    assert (story[1].state, story[1].reason) == ("fixed", "c.py calls it")


def test_an_unattended_fix_that_fails_the_check_is_taken_out():
    story = unattended().land(1, result="failed")
    assert story.at(1) == ("fixing", "undo")
    assert story.take_out(1)[1].reason == "The fix was dropped: project check: it failed"


def test_a_strict_workflow_excuses_no_old_failure():
    story = unattended().land(1, result="preexisting")
    assert (story.states, story.status) == (["flagged"], "unresolved")


def test_no_change_is_no_fix():
    assert asked().propose(1, changes=())[1].reason == "No fix: nothing was changed."
    story = asked().propose(1).on(1, fixing.applied, ())
    assert story.states == ["open"] and "already hold" in story[1].reason


def test_done_needs_a_change():
    story = triage(CRASH).decide("done", 1).on(1, fixing.collected, Patch((), "you"))
    assert story.states == ["open"] and "no new change for it in a.py" in story[1].reason
    story.decide("done", 1).on(1, fixing.collected, Patch(CHANGES, "you", in_place=True))
    assert story.at(1) == ("fixing", "check") and story[1].applied


def test_an_edit_that_was_interrupted_stays_and_is_flagged():
    story = asked()
    story.apply(
        fixing.interrupted,
        story.review.fix(1),
        Patch(CHANGES, "writer", in_place=True),
        "it stopped",
    )
    assert (story.states, story[1].reason) == (["flagged"], "finished: it stopped")
    assert story[1].applied


def test_repairs_run_out_and_one_undo_takes_back_every_attempt():
    story = asked(repairs=1).land(1, result="failed")
    first = story[1].writes
    assert story.at(1) == ("fixing", "fix")
    assert (story.land(1, result="failed").states, story[1].writes) == (["flagged"], first)
    assert story.decide("undo", 1).take_out(1)[1].applied == []


def test_a_fault_is_repaired_before_the_fix_goes_in():
    story = asked(repairs=1).propose(1, BAD_SYNTAX)
    assert (story.at(1), story.review.writes) == (("fixing", "fix"), ())
    assert story.on(1, fixing.author_failed, "writer", TIMEOUT).at(1) == ("fixing", "apply")


def test_a_repair_that_fails_leaves_the_first_attempt_flagged():
    story = asked(repairs=1).land(1, result="failed").on(1, fixing.author_failed, "writer", TIMEOUT)
    assert (story.states, story[1].failed) == (["flagged"], None)
    limited = asked(repairs=1).land(1, result="failed").on(1, fixing.author_failed, "writer", LIMIT)
    assert (limited.states, limited[1].failed.failure) == (["flagged"], LIMIT)


def test_a_patch_that_a_person_chose_is_not_repaired():
    story = asked(repairs=1).land(1).decide("undo", 1).take_out(1).decide("redo", 1)
    assert story.write(1).check(1, "failed").states == ["flagged"]


@pytest.mark.parametrize(("result", "state"), [("passed", "fixed"), ("failed", "flagged")])
def test_a_revision_that_comes_to_nothing_leaves_the_fix_as_it_stood(result, state):
    def revising():
        return asked().land(1, result=result).decide("fix", 1, note="Shorter.")

    assert revising().propose(1, changes=()).states == [state]
    assert revising().fail("fix").states == [state]


def test_a_fix_whose_check_never_ran_is_not_fixed_by_a_revision_that_comes_to_nothing():
    def unchecked():
        return asked().propose(1).write(1).fail("check")

    assert unchecked().states == ["flagged"]
    assert unchecked().decide("done", 1).on(1, fixing.collected, Patch((), "you")).states == [
        "flagged"
    ]
    assert unchecked().decide("fix", 1).fail("fix").states == ["flagged"]
    assert unchecked().apply(review_actions.retry).check(1).states == ["fixed"]


def test_a_conflict_is_redone_once():
    story = asked().propose(1).on(1, fixing.conflicted, "a.py")
    assert story.at(1) == ("fixing", "fix")
    story.propose(1).on(1, fixing.conflicted, "a.py")
    assert story.states == ["open"] and story[1].reason.endswith("Fix it again.")


def test_a_redo_that_conflicts_calls_no_author():
    story = asked().land(1).decide("undo", 1).take_out(1).decide("redo", 1)
    assert story.on(1, fixing.conflicted, "a.py").at(1) == ("open", None)


@pytest.mark.parametrize(("result", "state"), [("passed", "fixed"), ("failed", "flagged")])
def test_an_undo_that_conflicts_leaves_the_state(result, state):
    story = asked().land(1, result=result).decide("undo", 1)
    assert story.on(1, fixing.undo_conflicted, "a.py").states == [state]


def test_a_fix_that_was_taken_out_by_hand_reopens_its_finding():
    story = asked().land(1)
    story.apply(fixing.reverted, story[1].fix, True)
    assert (story.states, story[1].evidence) == (["open"], None)


@pytest.mark.parametrize(("proven", "evidence"), [(True, "proven"), (False, "checked")])
def test_a_fix_with_a_test_is_fixed_whatever_the_test_proves(proven, evidence):
    story = asked().land(1, tests=TESTS)
    assert story.at(1) == ("fixed", "prove")
    story.on(1, fixing.proved, Proof(proven, "So it ran."))
    assert (story.at(1), story[1].evidence) == (("fixed", None), evidence)


def test_only_a_sound_fix_is_proved():
    def kept(*checks, **more):
        return asked().land(1, *checks, tests=TESTS, **more).decide("keep", 1, note="So.")

    assert (kept(OUT_OF_SCOPE).due, kept(result="failed").due) == (["prove 1"], [])


def test_a_proof_outlasts_neither_a_revision_nor_an_undo():
    def proven():
        story = asked().land(1, tests=TESTS)
        return story.on(1, fixing.proved, Proof(True, "So it ran."))

    assert proven().decide("fix", 1, note="Shorter.").land(1)[1].evidence == "checked"
    redone = proven().decide("undo", 1).take_out(1).decide("redo", 1).write(1).check(1)
    assert (redone[1].evidence, redone.due) == ("checked", ["prove 1"])


def test_only_a_later_reviewer_who_names_a_fix_confirms_it():
    def later():
        return asked().land(1).next_round()

    assert later().reply(resolved=(1,))[1].evidence == "confirmed"
    assert later().reply()[1].evidence == "checked"
    assert later().reply(CRASH, resolved=(1,))[1].evidence == "checked"


def test_a_fix_of_which_a_part_was_taken_out_reopens_its_finding_and_can_still_be_undone():
    story = asked().land(1)
    story.apply(fixing.reverted, story[1].fix, False)
    assert (story.states, story[1].evidence) == (["open"], None)
    assert story.decide("undo", 1).due == ["undo 1"]
