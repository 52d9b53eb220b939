"""An author that replies in place of a fix."""

from reviewtui.core.review.model.patch import Patch
from reviewtui.core.review.rules import fixing
from tests.review.story import BAD_SYNTAX, CRASH, triage

QUESTION = "I read the callers. " * 30 + "Should it raise, or return 0?"


def asks(story, said=QUESTION, checks=()):
    return story.on(1, fixing.proposed, Patch((), "writer", said, checks))


def test_the_question_is_the_authors_whole_reply():
    story = asks(triage(CRASH).decide("fix", 1))
    assert (story[1].state, story[1].question) == ("open", QUESTION)


def test_a_question_stands_until_the_finding_is_decided_again():
    story = asks(triage(CRASH).decide("fix", 1))
    assert story.decide("fix", 1, note="the second")[1].question == ""
    assert asks(story, "And for None?")[1].question == "And for None?"
    assert story.decide("skip", 1)[1].question == ""


def test_silence_and_a_dropped_fix_are_no_questions():
    assert asks(triage(CRASH).decide("fix", 1), "")[1].question == ""
    assert asks(triage(CRASH).decide("fix", 1), checks=(BAD_SYNTAX,))[1].question == ""
