"""The approval gate: what stands between a reviewer's approval and a review's."""

import pytest

from reviewtui.core.formats.reply import read_reply
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import fold
from reviewtui.core.review.model.claim import Claim, Reading
from reviewtui.core.review.model.finding import Report
from reviewtui.core.review.model.patch import PROJECT_CHECK, Check
from reviewtui.core.review.model.settings import Limits, Settings, Target
from reviewtui.core.review.model.workflows import BUILT_IN, Reviewer
from reviewtui.core.review.rules import answers, approval, own_findings

OPENED = ev.RoundOpened(1, "snapshot", ("a.py",))
APPROVALS = [ev.Reviewed(role, "approved") for role in "xy"]
every_workflow = pytest.mark.parametrize("workflow", BUILT_IN)


def review(*events, workflow="roundtrip", opened=OPENED):
    """It has two reviewers, x and y."""
    flow = BUILT_IN[workflow]._replace(reviewers=tuple(Reviewer(r, "reviewer") for r in "xy"))
    settings = Settings(
        "code", flow, flow.mode, flow.gate, Target("diff"), "/", "main", Limits(3), 60, 8, 5,
        "bot", "bot", "bot",
    )  # fmt: skip
    return then(fold.begin("id", ev.Started(settings), 0), opened, *events)


def then(now, *events):
    for event in events:
        now = fold.apply(now, event, 1)
    return now


def raised(severity):
    return ev.Reported(
        1, Report("x", "x", 1), Claim(severity, "x is wrong", file="a.py", line=1), ev.Anchor()
    )


@every_workflow
def test_a_whole_change_that_every_reviewer_approved_passes(workflow):
    ending = approval.ending(review(*APPROVALS, workflow=workflow))
    assert ending.outcome == ("converged" if BUILT_IN[workflow].threshold else "approved")


@every_workflow
@pytest.mark.parametrize(
    ("opened", "second", "said"),
    [
        (OPENED, [], "No verdict was stated by the y"),
        (OPENED, [ev.Reviewed("y", "approved", unstated=True)], "No verdict was stated by the y"),
        (OPENED, [ev.Reviewed("y", "approved", edited=("a.py",))], "a.py changed while"),
        (OPENED._replace(empty=True), APPROVALS[1:], "no change left"),
        (OPENED._replace(unsent=("big.py",)), APPROVALS[1:], "nobody reviewed big.py"),
    ],
    ids=["silent", "unstated", "edited", "empty", "unsent"],
)
def test_no_verdict_makes_up_for(workflow, opened, second, said):
    ending = approval.ending(review(APPROVALS[0], *second, workflow=workflow, opened=opened))
    assert ending.outcome == "unresolved" and said in str(ending.reason)


@every_workflow
@pytest.mark.parametrize("severity", ["critical", "major", "unclassified"])
def test_an_open_finding_above_minor_outweighs_an_approval(workflow, severity):
    now = review(raised(severity), *APPROVALS, workflow=workflow)
    assert approval.ending(now).outcome == "unresolved"


def test_a_minor_finding_and_a_file_that_may_stay_out_hold_up_nothing():
    now = review(raised("minor"), *APPROVALS, opened=OPENED._replace(left_out=("uv.lock",)))
    assert approval.ending(now).outcome == "approved"


@pytest.mark.parametrize(
    "reply",
    [
        '{"verdict": "approved", "findings": [], "complete": false}',
        '{"verdict": "approved", "findings": [], "examined": "Nothing: the diff did not open"}',
    ],
)
def test_an_approval_that_says_it_is_incomplete_is_no_answer(reply):
    assert isinstance(answers.reviewed(review(), "x", read_reply(reply)), ev.Missed)


def test_a_numbered_finding_is_kept_though_its_title_says_resolved():
    reply = "1. [critical] `a.py:1` It is read before it is resolved\n\nREVIEW_RESULT: approved\n"
    assert [each.severity for each in read_reply(reply).claims] == ["critical"]


@pytest.mark.parametrize("outcome", ["cut_off", "unreadable", "clean"])
def test_a_reply_with_no_verdict_and_no_finding_is_no_review(outcome):
    assert answers.unusable(Reading(outcome), asked_for_verdict_line=False)


def closed(now, result, skipped_before=False):
    check = Check(PROJECT_CHECK, result, "`make` exited 1\nFAILED test_a")
    return then(now, *own_findings.checked_at_close(now, check, skipped_before))


def test_a_check_that_newly_fails_is_one_finding_until_it_passes():
    failing = closed(closed(review(*APPROVALS), "failed"), "failed")
    assert [each.claim.evidence for each in failing.findings] == ["FAILED test_a"]
    assert approval.ending(failing).outcome == "unresolved"
    assert approval.ending(closed(failing, "passed")).outcome == "approved"


def test_an_old_failure_of_the_check_stops_only_a_strict_workflow():
    outcomes = [
        approval.ending(closed(review(*APPROVALS, workflow=name), "preexisting")).outcome
        for name in ("roundtrip", "converge")
    ]
    assert outcomes == ["approved", "unresolved"]
