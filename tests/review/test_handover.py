"""Usage limits, and giving a part to another agent."""

import pytest

from reviewtui.core.errors import Refused
from reviewtui.core.review.model.workflows import ROUNDTRIP, with_panel
from reviewtui.core.review.rules import handover, review_actions, scheduler
from tests.review.story import CRASH, LEAK, LIMIT, REPLACEMENT, Story, triage

PANEL = with_panel(ROUNDTRIP, ["x", "y"])


def limited(second=LEAK):
    return triage(CRASH, second).decide("fix", 1, 2).call("fix", 1, failure=LIMIT)


def test_a_limit_fails_the_waiting_work_with_no_call_and_another_author_takes_it_up():
    story = limited()
    assert (story.status, story[2].failed.failure, len(story.review.calls)) == (
        "incomplete",
        LIMIT,
        1,
    )
    story.apply(handover.hand_over, [], "other").apply(review_actions.retry)
    assert story.due == ["fix 1", "fix 2"]
    assert scheduler.agent_of(story.review, story.batch("fix")) == "other"


def test_a_limit_does_not_stop_a_ready_replacement():
    assert limited(LEAK._replace(edits=REPLACEMENT)).due == ["fix 2"]


def test_a_retry_can_be_planned_only_for_a_known_reset():
    story = limited().apply(handover.plan_retry)
    assert story.review.retry_at == LIMIT.resets + handover.RESET_MARGIN
    assert story.fail("pause").review.retry_at == 0
    with pytest.raises(Refused, match="Retry by hand"):
        handover.plan_retry(triage(CRASH).review)


@pytest.mark.parametrize(("new", "verifier"), [("other", "other"), ("lint", "critic")])
def test_a_reviewer_that_was_also_the_skeptic_hands_over_both(new, verifier):
    agents = Story(verifier="critic").apply(handover.hand_over, [new], None).review.agents
    assert (agents.reviewer, agents.verifier) == (new, verifier)


def test_one_name_replaces_the_reviewer_that_is_stuck_whose_verdict_is_still_needed():
    story = Story(PANEL).reply(role="x").fail("review").apply(handover.hand_over, ["z"], None)
    assert (story.review.reviewers, story.status) == (("x", "z"), "incomplete")
    assert story.apply(review_actions.retry).reply().status == "approved"


def test_a_hand_over_that_is_unclear_or_too_late_is_refused():
    with pytest.raises(Refused, match="2 reviewers"):
        Story(PANEL).apply(handover.hand_over, ["z"], None)
    with pytest.raises(Refused, match="cancelled"):
        Story().apply(review_actions.cancel).apply(handover.hand_over, [], "other")


def test_naming_the_same_agents_changes_nothing():
    assert handover.hand_over(Story(PANEL).review, ["y", "x"], "writer") == []
