"""Taking claims in: which are new, which come back, and which were decided before."""

import pytest

from reviewtui.core.review.model.workflows import ADVERSARIAL, CONVERGE, ROUNDTRIP
from reviewtui.core.review.rules import fixing
from tests.review.story import CRASH, LEAK, RACE, TYPO, UNRATED, Story, triage


def test_numbers_go_on_across_rounds_and_silence_closes_nothing():
    story = triage(CRASH, LEAK).next_round().reply(RACE, LEAK)
    assert [each.rounds for each in story.review.findings] == [(1,), (1, 2), (2,)]
    assert story.states == ["open"] * 3


def test_the_same_claim_twice_is_one_finding_unless_a_tool_counted_them():
    assert len(triage(CRASH, CRASH).states) == 1
    assert len(triage(CRASH, CRASH, reviewer="lint").states) == 2


@pytest.mark.parametrize(("action", "state"), [("skip", "skipped"), ("overrule", "refuted")])
def test_a_decision_covers_a_repeat_but_nothing_more_severe(action, state):
    def later():
        return triage(LEAK).decide(action, 1).next_round()

    assert later().reply(LEAK).states == [state]
    assert later().reply(LEAK._replace(severity="critical")).states == [state, "open"]


def test_a_fixed_finding_that_comes_back_reopens_in_its_first_words():
    again = CRASH._replace(title="It still divides by zero", line=3, repeats=1)
    story = triage(CRASH).fix(1).next_round().reply(again)
    assert (story.states, story[1].reason) == (["open"], "Came back in round 2 after its fix.")
    assert (story[1].claim.title, story[1].claim.line) == (CRASH.title, 3)
    assert story[1].wordings == (again.title,)


def in_round_two():
    """A workflow that would converge if the finding stayed fixed."""
    return Story(CONVERGE).reply(CRASH).reply().land(1).next_round()


def test_a_question_does_not_hide_that_a_fixed_finding_came_back():
    story = in_round_two().decide("ask", 1, note="Is that all?").reply(CRASH).reply()
    assert (story.at(1), story.review.outcome) == (("fixing", "fix"), None)


def test_a_revision_that_came_to_nothing_does_not_hide_it():
    story = in_round_two().decide("fix", 1, note="Shorter.").reply(CRASH).reply()
    assert (story.propose(1, changes=()).at(1), story.review.outcome) == (("fixing", "fix"), None)


def test_an_undo_that_failed_does_not_hide_it():
    story = in_round_two().decide("undo", 1).reply(CRASH).reply()
    story.on(1, fixing.undo_conflicted, "a.py")
    assert (story.at(1), story.review.outcome) == (("fixing", "fix"), None)


def test_a_finding_that_came_back_can_be_fixed_again():
    assert in_round_two().reply(CRASH).reply().land(1).states == ["fixed"]


def test_a_reviewer_cannot_hide_a_claim_behind_an_open_finding():
    assert len(triage(CRASH).next_round().reply(RACE._replace(repeats=1)).states) == 2


@pytest.mark.parametrize(
    ("skeptic", "doubted"),
    [("none", []), ("plausible-critical", [1]), ("inferred", [1, 3]), ("all", [1, 2, 3])],
)
def test_which_claims_go_to_a_skeptic(skeptic, doubted):
    claims = CRASH._replace(confidence="plausible"), LEAK._replace(confidence="confirmed"), TYPO
    story = Story(ROUNDTRIP._replace(skeptic=skeptic)).reply(*claims)
    assert story.due == [f"verify {n}" for n in doubted]


def test_a_finding_is_not_verified_twice():
    story = Story(ROUNDTRIP._replace(skeptic="all")).reply(CRASH)
    story.says(1, "confirmed", "So.").fix(1).next_round().reply(CRASH)
    assert story.at(1) == ("open", None) and "verified before" in story[1].reason


def test_a_workflow_says_what_an_unrated_claim_counts_as():
    assert Story(CONVERGE).reply(UNRATED)[1].severity == "critical"


def test_finders_on_one_line_make_one_candidate_with_the_words_of_both():
    story = Story(ADVERSARIAL).reply(LEAK).reply(CRASH._replace(file="b.py", line=20))
    assert (story[1].roles, story[1].severity) == (("finder-1", "finder-2"), "critical")
    assert len(story.states) == 1 and CRASH.title in story[1].claim.body
