"""How a review moves as a whole: the gate, submitting, holds, retries and endings."""

import pytest

from reviewtui.core.errors import Refused, UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.settings import Limits
from reviewtui.core.review.model.workflows import (
    ADVERSARIAL,
    CONVERGE,
    LOOP,
    ROUNDTRIP,
    SWEEP,
    with_panel,
)
from reviewtui.core.review.rules import own_findings, review_actions
from tests.review.story import (
    CRASH,
    FILES,
    LEAK,
    LIMIT,
    RACE,
    TIMEOUT,
    TYPO,
    UNRATED,
    Story,
    located,
    triage,
)

JUDGED, LEFT, EXCLUDED = ("open", "judge"), ("open", None), ("excluded", None)


@pytest.mark.parametrize(
    ("workflow", "mode", "places"),
    [
        (ROUNDTRIP, None, [LEFT] * 4),
        (ROUNDTRIP, "auto-critical", [JUDGED, EXCLUDED, EXCLUDED, EXCLUDED]),
        (ROUNDTRIP, "auto", [JUDGED, JUDGED, EXCLUDED, EXCLUDED]),
        (LOOP, None, [JUDGED] * 4),
    ],
)
def test_what_the_gate_admits(workflow, mode, places):
    story = Story(workflow, mode).reply(CRASH, LEAK, TYPO, UNRATED)
    assert [story.at(n) for n in (1, 2, 3, 4)] == places


def test_minor_findings_alone_start_no_fix():
    story = Story(LOOP).reply(TYPO)
    assert (story.at(1), story.status) == (EXCLUDED, "unresolved")


def test_a_tools_finding_needs_no_judge_and_no_fix_starts_without_an_author():
    assert triage(CRASH, mode="auto", reviewer="lint").due == ["fix 1"]
    assert "no author agent" in triage(CRASH, mode="auto", author=None)[1].reason


@pytest.mark.parametrize(
    ("mode", "claims", "status"),
    [
        (None, (), "approved"),
        (None, (TYPO,), "approved"),
        (None, (LEAK,), "triage"),
        ("auto", (LEAK,), "unresolved"),
        ("auto", (UNRATED,), "unresolved"),
    ],
)
def test_an_approval_with_findings(mode, claims, status):
    assert Story(mode=mode).reply(*claims, approves=True).status == status


def test_submitting_with_no_change_approves_only_if_every_finding_was_withdrawn():
    withdrawn = triage(CRASH).decide("refute", 1, note="No.")
    withdrawn.says(1, "withdraw", "True.")
    assert withdrawn.close(changed=False).status == "approved"
    for action in ("skip", "overrule"):
        assert triage(CRASH).decide(action, 1).close(changed=False).status == "unresolved"


def test_a_change_earns_a_new_round_and_only_that_round_approves():
    story = triage(CRASH).fix(1).next_round()
    assert (story.review.number, story.status) == (2, "reviewing")
    assert story.reply().status == "approved"


def test_a_fix_that_lands_after_the_request_went_out_voids_its_approval():
    story = triage(CRASH).next_round().decide("fix", 1).reply()
    assert story.land(1).status == "triage"


def test_an_approval_lapses_when_a_skipped_finding_is_restated():
    story = triage(CRASH).decide("skip", 1).next_round().reply()
    assert story.status == "approved"
    story.decide("refute", 1, note="No.")
    assert story.says(1, "restate", "Yes.").status == "triage"


@pytest.mark.parametrize(("mode", "status"), [(None, "triage"), ("auto", "unresolved")])
def test_a_change_that_has_vanished_is_not_approved(mode, status):
    story = triage(CRASH, mode=mode).decide("skip", 1).close(empty=True)
    assert story.status == status and "no change left" in str(story.review.reason)


def test_fixes_with_no_reviewer_to_see_them_end_unresolved():
    assert triage(CRASH, reviewer=None).fix(1).close().status == "unresolved"


@pytest.mark.parametrize(
    ("story", "said"),
    [
        (Story, "still under way"),
        (lambda: Story().fail("review"), "no complete review"),
        (lambda: triage(CRASH).fix(1, result="failed"), "flagged fix first: 1"),
        (lambda: triage(CRASH).apply(review_actions.cancel), "Start a new review"),
    ],
)
def test_when_submit_is_refused(story, said):
    with pytest.raises(UserError, match=said):
        story().apply(review_actions.submit)


def test_submit_waits_for_a_fix_and_stops_if_it_is_flagged():
    story = triage(CRASH).decide("fix", 1).apply(review_actions.submit)
    assert story.due == ["fix 1"]
    story.land(1, result="failed").record(ev.RoundClosed(True, FILES))
    assert (story.status, str(story.review.reason)) == (
        "triage",
        "A flagged fix awaits keep or undo: 1.",
    )


def test_submit_gives_up_on_failed_work_and_leaves_its_finding_open():
    story = triage(CRASH).decide("fix", 1).fail("fix").apply(review_actions.submit)
    assert (story.states, story.due) == (["open"], ["close"])


def held():
    return triage(CRASH, LEAK, limits=Limits(1)).fix(1).decide("skip", 2).close()


@pytest.mark.parametrize(("more", "limit"), [(None, 2), (5, 6)])
def test_the_round_limit_holds_and_resuming_keeps_every_decision(more, limit):
    story = held()
    assert (story.status, story.review.hold.cause) == ("held", "rounds")
    story.apply(review_actions.resume, more)
    assert (story.review.limits.rounds, story.due) == (limit, ["close"])
    assert story.states == ["fixed", "skipped"]


def test_only_a_held_review_can_be_ended_and_it_is_not_approved():
    assert held().apply(review_actions.end).status == "unresolved"
    with pytest.raises(Refused, match="Only a held review"):
        triage(CRASH).apply(review_actions.end)


@pytest.mark.parametrize(
    ("limits", "cause", "grown"),
    [
        (Limits(9, 1 / 60), "minutes", Limits(9, 2 / 60)),
        (Limits(9, None, 2), "cost", Limits(9, None, 5)),
    ],
)
def test_a_spent_budget_holds_unattended_work_and_resuming_extends_it(limits, cause, grown):
    story = Story(mode="auto", limits=limits).call("review", usage=ev.Usage(cost=3)).reply(CRASH)
    assert (story.status, story.review.hold.cause) == ("held", cause)
    assert (story.apply(review_actions.resume, None).review.limits, story.due) == (
        grown,
        ["judge 1"],
    )


def test_a_drift_of_scope_holds_until_it_is_accepted():
    wider = (*FILES, "c.py")
    story = Story(LOOP).reply(CRASH).says(1, "agree", "").land(1)
    assert story.close(files=wider).review.hold.cause == "scope"
    assert story.apply(review_actions.resume, None).close(files=wider).due == ["open"]


def test_a_threshold_converges_past_minor_findings():
    assert Story(CONVERGE).reply(TYPO).reply().status == "converged"


def test_the_last_round_of_a_workflow_that_ends_repairs_nothing():
    story = Story(CONVERGE, limits=Limits(1)).reply(LEAK).reply()
    assert (story.at(1), story.status) == (LEFT, "unresolved")
    assert str(story.review.reason).startswith("Round 1 was the last")


def test_a_report_that_a_person_takes_over_goes_on_as_a_roundtrip():
    story = Story(SWEEP).reply(CRASH._replace(confidence="confirmed"))
    assert story.status == "unresolved"
    review = story.fix(1).next_round().review
    assert (review.workflow, review.mode, review.limits.rounds) == (ROUNDTRIP, "interactive", 10)


def test_a_secondary_candidate_that_repeats_a_confirmed_one_is_dropped():
    story = Story(ADVERSARIAL).reply(CRASH).reply().reply(RACE._replace(line=1)).reply()
    story.says(1, "confirmed", "So.")
    assert (story[2].state, story[2].reason) == (
        "skipped",
        "Repeats finding 1, which is confirmed.",
    )


@pytest.mark.parametrize(("unchanged", "status"), [(True, "approved"), (False, "stale")])
def test_a_frozen_review_counts_only_if_the_code_is_unchanged(unchanged, status):
    story = Story(ADVERSARIAL).reply().reply().reply().reply()
    assert story.due == ["seal"]
    assert story.record(review_actions.sealed(unchanged)).status == status


def test_retry_asks_only_the_reviewer_that_failed():
    story = Story(CONVERGE).reply().fail("review")
    assert story.status == "incomplete"
    assert story.apply(review_actions.retry).due == ["review design"]


def test_retry_takes_a_new_snapshot_if_nobody_has_answered_and_a_late_reply_does_not():
    assert Story().fail("review").apply(review_actions.retry).due == ["open"]
    assert Story().fail("review").record(*review_actions.late_reply()).due == ["review reviewer"]


def test_retry_takes_up_failed_work_with_its_note_or_only_one_kind_of_failure():
    story = triage(CRASH, LEAK).decide("fix", 1, 2, note="Gently.").fail("fix").fail("fix", LIMIT)
    assert story.apply(review_actions.retry, "limit").due == ["fix 2"]
    assert story.apply(review_actions.retry).due == ["fix 1", "fix 2"]
    assert (story.task(1).note, story.task(1).by_person) == ("Gently.", True)


def test_a_failure_of_our_own_stalls_until_a_retry():
    story = triage(CRASH).apply(review_actions.submit).fail("close")
    assert (story.status, story.review.stall) == ("incomplete", TIMEOUT)
    assert story.apply(review_actions.retry).due == ["close"]


def test_an_edit_that_cannot_be_measured_is_no_fix_and_is_not_tried_again():
    story = triage(CRASH).edit(1).fail("measure")
    assert (story.states, story.due) == (["open"], [])


def test_cancel_stops_all_work_and_flags_a_fix_that_was_not_checked():
    story = triage(CRASH, LEAK).decide("fix", 1, 2).propose(1).write(1).apply(review_actions.cancel)
    assert (story.status, story.states, story.due) == ("cancelled", ["flagged", "open"], [])
    with pytest.raises(Refused, match="already ended"):
        Story().reply().apply(review_actions.cancel)


def test_a_finding_of_ones_own_reopens_an_approval_and_is_never_a_repeat():
    story = Story().reply().apply(own_findings.add, located(LEAK))
    story.apply(own_findings.add, located(LEAK))
    assert (story.status, story.states, story[1].roles) == ("triage", ["open", "open"], ("you",))
    with pytest.raises(Refused, match="needs a title"):
        story.apply(own_findings.add, located(LEAK._replace(title="")))


def test_a_review_that_a_persons_finding_begins_cannot_approve_by_itself():
    story = Story().apply(own_findings.begin, located(LEAK))
    assert story.status == "triage"
    assert story.decide("overrule", 1).close(changed=False).status == "unresolved"


def test_a_panel_that_a_person_takes_over_keeps_its_agents():
    story = Story(with_panel(CONVERGE, ["x", "y"]), "report").reply(CRASH).reply()
    assert story.fix(1).next_round().due == ["review x", "review y"]


def test_ending_a_review_that_a_budget_holds_in_mid_round_cancels_it():
    story = Story(mode="auto", limits=Limits(9, None, 1)).call("review", usage=ev.Usage(cost=2))
    assert story.apply(review_actions.end).status == "cancelled"


def test_a_command_that_has_nothing_to_do_records_nothing():
    cancelled = triage(CRASH).apply(review_actions.cancel).review
    assert review_actions.retry(cancelled) == review_actions.cancel(cancelled) == []
    assert (
        review_actions.resume(triage(CRASH).review, None)
        == review_actions.submit(held().review)
        == []
    )
