"""What each agent is told, and in whose name."""

import re

from reviewtui.core.prompts import fix_prompts, prompts, voices
from reviewtui.core.prompts.review_prompts import review_prompt
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Patch
from reviewtui.core.review.model.workflows import BUILT_IN
from reviewtui.core.review.rules import advising, answers, fixing, review_actions
from tests.review.story import CRASH, FILES, LEAK, RACE, triage

CONTEXT = prompts.Context(
    lambda name: f"<{name}>", {}, lambda key: [], "", lambda patch: "a diff", lambda: "", False
)


def outside(prompt):
    """What the agent is told to heed."""
    return re.sub(r"(?s)===== BEGIN DATA (\w+) .*?===== END DATA \1 =====", "", prompt)


def for_task(story, n, **context):
    task, given = story.task(n), CONTEXT._replace(**context)
    if task.kind == "fix":
        return fix_prompts.fix_prompt(story.review, task, given)
    return prompts.task_prompt(story.review, [task], given)


def for_reviewer(story):
    review = story.review
    return review_prompt(review, review.workflow.reviewers[0], CONTEXT, [], False)


def in_order(text, *parts):
    return re.search("(?s)" + ".*".join(map(re.escape, parts)), text)


def test_the_author_learns_the_purpose_the_spec_and_the_commands():
    story = triage(CRASH, purpose="cache keys").decide("fix", 1)
    more = {"spec": "the spec", "commit_messages": lambda: "* Add a cache"}
    prompt = for_task(story, 1, check="make check", test="pytest {files}", **more)
    for each in ("cache keys", "Add a cache", "the spec", "`make check`", "`pytest {files}`"):
        assert each in prompt
    assert "are run for you" not in for_task(story, 1)


def test_an_answer_comes_with_every_question_before_it():
    story = triage(CRASH).decide("fix", 1, note="gently")
    story.on(1, fixing.proposed, Patch((), "writer", "Raise, or return?"))
    story.decide("fix", 1, note="the second").on(1, fixing.proposed, Patch((), "writer", "0?"))
    prompt = for_task(story.decide("fix", 1, note="yes"), 1)
    assert in_order(prompt, "gently", "Raise, or return?", "the second", "0?", "this fix: yes")
    assert "the second" in outside(prompt) and "Raise, or" not in outside(prompt)
    assert in_order(for_reviewer(story.land(1).next_round()), "author asked: 0?", "fixed: yes")


def test_a_question_in_place_of_a_preview_comes_with_its_answer_too():
    story = triage(CRASH).decide("preview", 1)
    story.on(1, advising.previewed, Patch((), "writer", "Raise, or return?"), False)
    assert "Raise, or return?" in for_task(story.decide("fix", 1, note="the second"), 1)


def test_earlier_questions_to_the_reviewer_reach_the_reviewer_and_the_author():
    story = triage(CRASH).decide("ask", 1, note="Which ways?")
    story.on(1, answers.answered, "critic", "Raise or return.").decide("ask", 1, note="Why?")
    assert in_order(for_task(story, 1), "Which ways?", "Raise or return.", "asks now: Why?")
    assert "Raise or return." in for_task(story.decide("fix", 1, note="the first"), 1)


def test_advice_is_asked_with_the_reviewers_confidence_and_the_skeptics_verdict():
    story = triage(CRASH._replace(confidence="plausible")).decide("verify", 1)
    story.says(1, "uncertain", "It depends on the caller.").decide("advise", 1)
    assert in_order(for_task(story, 1), "only plausible", "skeptic", "depends on the caller")
    assert "depends on" not in voices.claim(story[1], CONTEXT.lines)


def test_the_owners_rebuttal_is_signed_and_stands_outside_the_fence():
    prompt = for_task(triage(CRASH).decide("refute", 1, note="never empty"), 1)
    assert "The project's owner rebuts finding 1: never empty" in outside(prompt)


def test_the_authors_rebuttal_never_passes_for_the_owners():
    drafted = triage(CRASH).decide("refute", 1).says(1, "disagree", "never empty")
    advised = triage(CRASH).decide("advise", 1).says(1, "disagree", "never empty")
    for story in (drafted, advised.decide("follow", 1)):
        prompt = for_task(story, 1)
        assert in_order(prompt, "The author rebuts", "never empty")
        assert "never empty" not in outside(prompt)
        story.says(1, "restate").decide("overrule", 1)
        assert "never empty" not in outside(for_reviewer(story.next_round()))


def test_the_report_names_who_decided_and_never_says_you():
    story = triage(CRASH, LEAK, RACE).decide("overrule", 1, note="never empty")
    story.decide("skip", 2, note="a script").decide("advise", 3).says(3, "ignore", "one thread")
    prompt = for_reviewer(story.decide("follow", 3).next_round())
    assert "by you" not in prompt and "The author said: one thread" in prompt
    assert in_order(outside(prompt), "owner decided", "never empty", "a script", "Finding 3 is not")
    assert "one thread" not in outside(prompt)


def test_a_compromise_reaches_the_author_and_the_next_reviewer():
    story = triage(CRASH._replace(suggestion="rewrite it")).decide("refute", 1, note="rare")
    prompt = for_task(story.says(1, "compromise", suggestion="a comment").decide("fix", 1), 1)
    assert in_order(prompt, "Suggestion: a comment", "has agreed") and "rewrite it" not in prompt
    assert "would do: a comment" in for_reviewer(story.land(1).next_round())


def test_a_loop_passes_on_the_authors_proposal_and_the_compromise():
    story = triage(CRASH, workflow=BUILT_IN["loop"]).says(1, "compromise", plan="only log it")
    assert "proposes instead: only log it" in for_task(story, 1)
    story.says(1, "compromise", suggestion="log and go on").land(1)
    story.record(ev.RoundClosed(True, FILES)).record(ev.RoundOpened(2, "snapshot", FILES))
    assert "would do: log and go on" in for_reviewer(story)


def test_a_note_is_for_the_next_round_only():
    story = triage(CRASH).apply(review_actions.submit, "mind the locks")
    story.record(ev.RoundClosed(False, FILES)).record(ev.RoundOpened(2, "snapshot", FILES))
    assert "owner says, for this round: mind the locks" in outside(for_reviewer(story))
    assert "mind the locks" not in for_reviewer(story.reply(LEAK).next_round())
