"""Keeping a review in batch with a pull request, and retelling a thread that forge ran."""

import pytest

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Posting
from reviewtui.core.review.model.message import NO_REASON
from reviewtui.core.review.rules import forge_threads, thread_sync
from tests.review.story import CRASH, FILES, LEAK, TYPO, Story, located, triage


def thread(claim=CRASH, heard=("first",)):
    posting = Posting(claim.title, "url", "someone", True, heard, "open")
    return thread_sync.Open(
        located(claim._replace(posting=posting)), {m: f"{m} said" for m in heard}
    )


def update(story, *standing, resolved=()):
    return story.apply(thread_sync.sync_threads, standing, frozenset(resolved))


def imported():
    return triage(thread().located.claim)


def test_the_same_threads_change_nothing():
    assert thread_sync.sync_threads(imported().review, [thread()], frozenset()) == []


def test_a_reply_goes_below_the_words_and_leaves_the_decision():
    story = update(imported().decide("skip", 1), thread(heard=("first", "second")))
    assert (story.states, story[1].claim.body) == (["skipped"], "second said")


def test_a_new_thread_reopens_an_ended_review_and_passes_an_unattended_ones_gate():
    assert update(Story().reply(), thread(LEAK)).status == "triage"
    assert update(triage(TYPO, mode="auto"), thread(LEAK)).due == ["judge 2"]


@pytest.mark.parametrize(("resolved", "said"), [([CRASH.title], "resolved"), ([], "deleted")])
def test_a_thread_that_is_closed_there_is_skipped_until_it_is_open_again(resolved, said):
    story = update(imported(), resolved=resolved)
    assert story.states == ["skipped"] and said in story[1].reason
    assert update(story, thread()).states == ["open"]


def test_a_closed_thread_overrides_no_work_and_no_decision():
    assert update(imported().decide("fix", 1)).at(1) == ("fixing", "fix")
    assert update(imported().fix(1)).states == ["fixed"]
    assert update(update(imported()).decide("undo", 1)).states == ["open"]
    assert update(update(imported().decide("skip", 1)), thread()).states == ["skipped"]


def test_what_forge_reported_as_done_is_fixed_with_no_evidence():
    story = triage(CRASH, LEAK)
    story.record(
        *forge_threads.reported(story[1], True, NO_REASON),
        *forge_threads.reported(story[2], False, NO_REASON),
    )
    assert (story.states, story[1].evidence) == (["fixed", "skipped"], None)


def test_a_request_of_forges_is_held_or_opens_the_next_round():
    assert triage(CRASH).apply(forge_threads.held).review.hold.cause == "rounds"
    story = triage(CRASH).record(*forge_threads.requested(ev.RoundOpened(2, "", FILES)))
    assert (story.review.number, story.due) == (2, ["review reviewer"])


def test_an_edited_first_comment_brings_its_new_suggestion_below_the_old_words():
    claim = update(imported(), thread(CRASH._replace(suggestion="Guard it."), ("edited",)))[1].claim
    assert (claim.title, claim.body, claim.suggestion) == (CRASH.title, "edited said", "Guard it.")
