"""What the answer of a reviewer, a skeptic or an author does."""

import pytest

from reviewtui.core.review.model.claim import Reading
from reviewtui.core.review.model.workflows import ADVERSARIAL, CONVERGE, ROUNDTRIP
from reviewtui.core.review.rules import answers, intake
from tests.review.story import (
    BAD_REPLY,
    CRASH,
    LEAK,
    LIMIT,
    TIMEOUT,
    UNRATED,
    Story,
    located,
    triage,
)

DOUBTING = ROUNDTRIP._replace(skeptic="all")
CONFIRMED_ONLY = ADVERSARIAL._replace(reviewers=ROUNDTRIP.reviewers)


@pytest.mark.parametrize(
    ("workflow", "failure", "tries"),
    [
        (ROUNDTRIP, BAD_REPLY, 2),
        (ROUNDTRIP, TIMEOUT, 1),
        (CONVERGE, TIMEOUT, 2),
        (CONVERGE, LIMIT, 1),
    ],
)
def test_how_often_a_failing_reviewer_is_asked(workflow, failure, tries):
    story = Story(workflow._replace(reviewers=ROUNDTRIP.reviewers))
    for _ in range(tries):
        assert story.due == ["review reviewer"]
        story.apply(answers.missed, "reviewer", failure)
    assert (story.due, story.status) == ([], "incomplete")


def test_findings_need_a_verdict_only_where_a_verdict_line_was_asked_for():
    reading = Reading("findings", claims=(CRASH,))
    assert answers.unusable(reading, False) is None
    assert answers.unusable(reading, True) == "The reply gives no verdict."
    assert answers.reviewed(Story().review, "reviewer", reading).unstated


@pytest.mark.parametrize(
    ("workflow", "verdict", "place"),
    [
        (DOUBTING, "confirmed", ("open", "judge")),
        (DOUBTING, "refuted", ("refuted", None)),
        (DOUBTING, "uncertain", ("open", None)),
        (CONFIRMED_ONLY, "uncertain", ("skipped", None)),
    ],
)
def test_a_skeptics_verdict_in_an_unattended_run(workflow, verdict, place):
    story = Story(workflow, "auto").reply(CRASH)
    assert story.says(1, verdict, "Traced.").at(1) == place


def test_a_confirmation_that_a_person_asked_for_starts_nothing():
    story = triage(CRASH).decide("verify", 1).says(1, "confirmed", "So.")
    assert (story.at(1), story[1].reason) == (("open", None), "Confirmed by the skeptic: So.")
    assert (story[1].history[-1].act, story[1].history[-1].detail) == ("confirmed", "So.")


def test_a_failed_skeptic_is_a_failure_only_where_the_outcome_rests_on_it():
    assert Story(DOUBTING).reply(CRASH).fail("verify").status == "triage"
    assert Story(CONFIRMED_ONLY).reply(CRASH).fail("verify").status == "incomplete"


@pytest.mark.parametrize(
    ("decision", "judged", "drafted"),
    [
        ("agree", ("fixing", "fix"), ("open", None)),
        ("ignore", ("skipped", None), ("open", None)),
        ("compromise", ("disputed", "rule"), ("open", None)),
        ("disagree", ("disputed", "rule"), ("disputed", "rule")),
    ],
)
def test_the_authors_word_as_a_judge_and_as_the_drafter_of_a_rebuttal(decision, judged, drafted):
    stories = triage(CRASH, mode="auto"), triage(CRASH).decide("refute", 1)
    places = [each.says(1, decision, "So.").at(1) for each in stories]
    assert places == [judged, drafted]


def test_an_objection_with_no_reviewer_to_rule_needs_a_person():
    story = triage(CRASH, mode="auto", reviewer=None).says(1, "disagree", "No.")
    assert (story.states, story[1].reason) == (["open"], "Needs a person: the author objects. No.")


@pytest.mark.parametrize(
    ("ruling", "to_a_person", "to_the_author"),
    [
        ("withdraw", "refuted", "refuted"),
        ("restate", "open", "open"),
        ("compromise", "open", "fixing"),
    ],
)
def test_a_ruling(ruling, to_a_person, to_the_author):
    stories = (
        triage(CRASH).decide("refute", 1, note="No."),
        triage(CRASH, mode="auto").says(1, "disagree", "No."),
    )
    for story in stories:
        story.says(1, ruling, "So.", suggestion="Log it.")
    assert [each[1].state for each in stories] == [to_a_person, to_the_author]
    assert stories[0][1].suggestion == "Log it." * (ruling == "compromise")


def test_an_answer_in_prose_is_asked_for_once_more_and_never_assumed():
    story = triage(CRASH).decide("refute", 1, note="No.").on(1, answers.unread, "critic", BAD_REPLY)
    assert (story.at(1), story.task(1).note) == (("disputed", "rule"), "No.")
    story.on(1, answers.unread, "critic", BAD_REPLY)
    assert (story.states, story.status) == (["open"], "incomplete")


def test_a_question_changes_no_decision_whether_it_is_answered_or_not():
    def asking():
        return triage(CRASH).decide("skip", 1, note="Known.").decide("ask", 1, note="Why?")

    answered = asking()
    answered.on(1, answers.answered, "critic", "Because.")
    assert answered[1].history[-1].text == "Because."
    for story in (answered, asking().fail("ask")):
        assert (story.at(1), story[1].reason) == (("skipped", None), "Known.")


@pytest.mark.parametrize(
    ("parts", "states"), [((CRASH, LEAK), ["skipped", "open", "open"]), ((), ["open"])]
)
def test_a_text_gives_way_only_to_its_parts(parts, states):
    story = triage(UNRATED).decide("split", 1)
    arrivals = intake.admit(story.review, "reviewer", list(map(located, parts)), lambda _: None)
    story.on(1, answers.split_up, "skeptic", arrivals)
    assert story.states == states and not any(each.task for each in story.review.findings)


@pytest.mark.parametrize("outcome", ["unreadable", "cut_off"])
def test_an_import_that_was_not_read_whole_is_kept_as_a_finding(outcome):
    reading = answers.whole_import(Reading(outcome, claims=(CRASH,)), "the text\n")
    assert reading.outcome == "findings" and reading.claims[0] == CRASH
    assert (reading.claims[1].severity, reading.claims[1].body) == ("unclassified", "the text")
