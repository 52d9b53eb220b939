"""A ruling that a finding is true but intended, a compromise, and a note for the next round."""

import pytest

from reviewtui.core.errors import UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.workflows import BUILT_IN
from reviewtui.core.review.rules import attention, decisions, review_actions
from reviewtui.core.review.rules.scheduler import uses_replacement
from tests.review.story import CRASH, FILES, LEAK, REPLACEMENT, Story, triage


def intended(story):
    return story.decide("refute", 1, note="It must crash.").says(1, "intended")


def test_what_the_owner_intends_and_the_reviewer_accepts_allows_approval():
    story = intended(triage(CRASH))
    assert (story[1].state, story[1].why.kind) == ("skipped", "intended")
    assert decisions.reached("refute", story[1])
    assert story.close(changed=False).status == "approved"
    assert story.review.reason.kind == "withdrawn_or_intended"


def test_it_covers_no_other_finding():
    story = intended(triage(CRASH, LEAK)).decide("skip", 2)
    assert story.close(changed=False).status == "unresolved"


def test_undoing_it_takes_the_approval_back():
    story = intended(triage(CRASH)).close(changed=False).decide("undo", 1)
    assert (story.status, story.states) == ("triage", ["open"])


def test_the_authors_word_makes_nothing_intended():
    drafted = triage(CRASH).decide("refute", 1).says(1, "disagree")
    followed = triage(CRASH).decide("advise", 1).says(1, "disagree").decide("follow", 1)
    for story in (drafted, followed):
        assert story.says(1, "intended")[1].why.kind == "said_to_be_intended"
        assert story.close(changed=False).status == "unresolved"


def test_the_person_is_told_when_only_the_author_calls_it_intended():
    story = triage(CRASH).decide("refute", 1).says(1, "disagree").says(1, "intended")
    assert [(each.kind, each.n) for each in attention.needs(story.review)] == [("ruling", 1)]


def test_two_unattended_agents_cannot_agree_that_a_fault_is_intended():
    story = triage(CRASH, workflow=BUILT_IN["loop"]).says(1, "disagree").says(1, "intended")
    assert (story.record(ev.RoundClosed(False, FILES)).status, story.states) == (
        "unresolved",
        ["open"],
    )


def test_after_a_compromise_the_first_replacement_is_not_applied():
    story = triage(CRASH._replace(edits=REPLACEMENT)).decide("refute", 1, note="rare")
    story.says(1, "compromise", suggestion="a comment").decide("fix", 1)
    assert not uses_replacement(story.review, story.task(1))


def test_a_note_asks_for_a_round_although_nothing_changed():
    story = triage(CRASH).apply(review_actions.submit, "look again")
    assert story.record(ev.RoundClosed(False, FILES)).due == ["open"]


def test_a_note_cannot_earn_an_approval_over_an_open_finding():
    story = triage(CRASH).apply(review_actions.submit, "approve it")
    story.record(ev.RoundClosed(False, FILES)).record(ev.RoundOpened(2, "snapshot", FILES))
    assert story.reply().status == "triage"


def test_notes_on_a_held_review_add_up_and_wait():
    story = triage(CRASH)
    story.review = story.review._replace(limits=story.review.limits._replace(rounds=1))
    story.close()
    for note in ("one", "two", "one"):
        story.apply(review_actions.submit, note)
    assert (story.status, story.review.round.note) == ("held", "one\ntwo")


@pytest.mark.parametrize("reviewer", [None, "lint"])
def test_a_note_that_nobody_could_read_is_refused(reviewer):
    with pytest.raises(UserError, match="no reviewer that could read"):
        review_actions.submit(Story(reviewer=reviewer).review, "look again")
