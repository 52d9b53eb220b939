"""Advice and previews, which run beside a review and decide nothing."""

import pytest

from reviewtui.core.review.model.claim import Advice
from reviewtui.core.review.model.patch import COPY_CHECK, Check, Patch
from reviewtui.core.review.rules import advising, fixing, groups, review_actions, scheduler
from tests.review.story import (
    BAD_SYNTAX,
    CHANGES,
    CRASH,
    LEAK,
    LIMIT,
    RACE,
    TIMEOUT,
    TYPO,
    names,
    triage,
)

AGREE, IGNORE = Advice("agree", "Right.", by="writer"), Advice("ignore", "Moot.", by="writer")


def extras(story):
    return names(scheduler.extras(story.review))


def previewed(*checks, in_copy=None):
    story = triage(CRASH, LEAK).decide("preview", 1)
    story.on(1, advising.previewed, Patch(CHANGES, "writer", checks=checks), bool(in_copy))
    return story.on(1, advising.preview_checked, in_copy) if in_copy else story


def test_advice_is_one_call_and_changes_no_state():
    story = triage(CRASH, LEAK).decide("advise", 1, 2)
    assert (extras(story), story.status) == (["advise 1 2"], "triage")
    story.says(1, "ignore", "Moot.", "writer", same_as=2).fail("advise")
    assert (extras(story), story.status, story.states) == ([], "triage", ["open", "open"])
    assert (story[1].advice, story[2].group, advising.unadvised(story.review)) == (IGNORE, 1, [2])


@pytest.mark.parametrize("task", ["advise", "preview"])
def test_it_is_asked_for_once_and_its_failure_stops_nothing(task):
    story = triage(CRASH).decide(task, 1)
    assert getattr(advising, task)(story.review, story[1], "") == []
    assert (story.fail(task).status, story.task(1).failure) == ("triage", TIMEOUT)


@pytest.mark.parametrize("task", ["advise", "preview"])
def test_when_it_is_refused(task):
    assert "No author" in triage(CRASH, author=None).refusal(task, 1)
    assert "being sent" in triage(CRASH).apply(review_actions.submit).refusal(task, 1)
    assert triage(CRASH).call("fix", failure=LIMIT).refusal(task, 1) == LIMIT.message


def test_a_live_author_cannot_preview():
    assert "in place" in triage(CRASH, author="claude-live:1").refusal("preview", 1)


def test_a_preview_writes_nothing_and_is_then_applied_with_no_call():
    story = previewed()
    assert (story.states, story.review.writes, story[1].fix) == (["open", "open"], (), None)
    assert story.decide("fix", 1).due == ["apply 1"] and story[1].fix.patch.changes == CHANGES


def test_a_check_in_a_copy_is_no_evidence_and_a_previews_fault_still_flags_it():
    story = previewed(in_copy=Check(COPY_CHECK, "passed"))
    assert story[1].preview.patch.checks == (Check(COPY_CHECK, "passed"),)
    assert story.decide("fix", 1).write(1).check(1, "unchecked")[1].evidence == "applied"
    assert previewed(BAD_SYNTAX).decide("fix", 1).write(1).check(1).states[0] == "flagged"


def test_a_preview_is_not_taken_for_another_note_or_another_group():
    assert previewed().decide("fix", 1, note="Otherwise.").due == ["fix 1"]
    assert previewed().apply(groups.join, [1, 2]).decide("fix", 1).due == ["fix 1 2"]


def test_a_preview_that_conflicts_is_stale_and_calls_no_author():
    story = previewed().decide("fix", 1).on(1, fixing.conflicted, "a.py")
    assert story.at(1) == ("open", None) and "stale" in story[1].reason


def test_no_change_is_no_preview():
    story = triage(CRASH).decide("preview", 1)
    story.on(1, advising.previewed, Patch((), "writer"), False)
    assert (story[1].preview, story.task(1).failure.kind) == (None, "no_change")


def test_advice_and_a_preview_lapse_when_the_reviewer_restates():
    story = previewed().apply(advising.advised, 1, AGREE, 0).decide("refute", 1, note="No.")
    story.says(1, "restate", "Yes.")
    assert (story[1].advice, story[1].preview) == (None, None)


def test_the_dashboard_asks_for_advice_once_a_round_and_never_in_an_unattended_run():
    story = triage(TYPO, CRASH, LEAK).decide("skip", 3).apply(advising.prefetch, True, False)
    assert extras(story) == ["advise 1 2"]
    assert advising.prefetch(story.decide("undo", 3).review, True, False) == []
    assert advising.prefetch(triage(CRASH, TYPO, mode="auto").review, True, True) == []


def test_the_dashboard_prepares_one_preview_for_each_group_that_is_advised_a_fix():
    story = triage(CRASH, LEAK, RACE).apply(advising.advised, 1, AGREE, 2)
    story.apply(advising.advised, 2, AGREE, 0).apply(advising.advised, 3, IGNORE, 0)
    assert extras(story.apply(advising.prefetch, False, True)) == ["preview 1 2"]


def test_retry_takes_up_a_preview_that_a_limit_stopped():
    story = triage(CRASH).decide("preview", 1, note="Gently.").fail("preview", LIMIT)
    assert story.apply(review_actions.retry).batch("preview").tasks[0].note == "Gently."


def test_a_preview_that_is_asked_to_land_meanwhile_goes_in_when_it_is_made():
    story = triage(CRASH).decide("preview", 1).decide("fix", 1)
    assert (story.states, story.due) == (["fixing"], ["preview 1"])
    assert story.on(1, advising.previewed, Patch(CHANGES, "writer"), True).due == ["apply 1"]
