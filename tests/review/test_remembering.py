"""Which decisions outlast their review, and what they do to the next one."""

import pytest

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Advice
from reviewtui.core.review.model.finding import Sighting
from reviewtui.core.review.model.memory import Memory
from reviewtui.core.review.rules import decisions, intake, remembering
from reviewtui.core.text import merge
from reviewtui.core.views.models import ReviewView
from tests.review.story import CRASH, LEAK, RACE, Story, located, triage


def memory_of(story, n=1):
    return remembering.worth_remembering(story.review, story[n])


def advised(decision):
    return triage(LEAK).record(ev.Advised(1, Advice(decision, "The pool\nowns it.")))


@pytest.mark.parametrize(
    ("action", "note", "kept"),
    [
        ("skip", "", None),
        ("skip", "Known.", ("skipped", "Known.", False)),
        ("overrule", "", None),
        ("overrule", "Meant.", ("refuted", "Meant.", False)),
        ("defer", "", ("skipped", "", True)),
        ("defer", "Next week.", ("skipped", "Next week.", True)),
    ],
)
def test_what_outlasts_a_review(action, note, kept):
    memory = memory_of(triage(LEAK).decide(action, 1, note=note))
    assert (memory and (memory.state, memory.reason, memory.deferred)) == kept


def test_a_rebuttal_is_remembered_in_the_persons_words_once_it_stands():
    story = triage(LEAK).decide("refute", 1, note="The pool closes it.")
    assert memory_of(story) is None
    assert memory_of(story.says(1, "withdraw", "Right.")).reason == "The pool closes it."
    story = triage(LEAK).decide("refute", 1, note="The pool closes it.").says(1, "restate")
    assert memory_of(story.decide("overrule", 1)).reason == "The pool closes it."


@pytest.mark.parametrize("note", ["", "The pool owns it."])
def test_advice_is_kept_for_posting_but_never_remembered(note):
    skipped = advised("ignore").decide("follow", 1, note=note)
    withdrawn = advised("disagree").decide("refute", 1, note=note).says(1, "withdraw")
    overruled = advised("disagree").decide("follow", 1).says(1, "restate")
    for story in (skipped, withdrawn, overruled.decide("overrule", 1, note=note)):
        assert story[1].dismissed and story[1].decision.note.startswith("The pool")
        assert memory_of(story) is None


def test_a_note_of_ones_own_beside_advice_is_remembered():
    assert memory_of(advised("ignore").decide("follow", 1, note="Meant.")).reason == "Meant."


def test_a_drafted_rebuttal_and_a_skeptics_word_are_not_remembered():
    def drafted():
        return triage(LEAK).decide("refute", 1).says(1, "disagree", "The draft.")

    assert memory_of(drafted().says(1, "withdraw")) is None
    assert memory_of(drafted().says(1, "restate").decide("overrule", 1, note="The draft.")) is None
    assert memory_of(triage(LEAK).decide("verify", 1).says(1, "refuted")) is None


def test_a_memory_holds_the_code_as_it_was_at_the_decision_through_an_undo_and_a_redo():
    story = triage(LEAK._replace(end_line=22))
    events, _ = decisions.take(story.review, "skip", [1], "Meant.")
    story.record(*remembering.with_sightings(events, {1: Sighting("later", 25)}))
    memory = memory_of(story.decide("undo", 1).decide("redo", 1))
    assert (memory.anchor.source, memory.claim.line, memory.claim.end_line) == ("later", 25, 27)


def test_a_memory_covers_its_own_claim_only_and_approves_nothing():
    memories = [(Memory("older:1", *located(LEAK), "refuted", "No."), LEAK.line)]
    story = Story().reply(LEAK, memories=memories)
    assert (story.states, story[1].reason) == (["refuted"], "Remembered from review older:1: No.")
    assert story.close(changed=False).status == "unresolved"
    worse = LEAK._replace(severity="critical")
    assert Story().reply(worse, CRASH, memories=memories).states == ["open", "open"]


def test_putting_off_a_remembered_finding_takes_the_place_of_its_dismissal():
    memories = [(Memory("older:1", *located(LEAK), "skipped", "No."), LEAK.line)]
    story = Story().reply(LEAK, memories=memories)
    assert remembering.spent(story.review, story[1]) == set()
    story.decide("defer", 1)
    assert remembering.spent(story.review, story[1]) == {"older:1"} and memory_of(story).deferred


def test_what_is_put_off_is_listed_last_and_a_plain_skip_ends_that():
    story = triage(LEAK, CRASH, RACE).decide("defer", 1).decide("overrule", 2)
    sections = {
        title: [v.finding.n for v in s] for title, s in ReviewView(story.review).sections.items()
    }
    assert list(sections.items()) == [
        ("Not fixed", [3]),
        ("Refuted", [2]),
        ("Put off until the next review", [1]),
    ]
    assert not story.decide("skip", 1)[1].deferred and memory_of(story) is None


def came_back(story, *claims):
    returning = [
        (Memory(f"older:{n}", *located(claim), "skipped", "Soon.", True), located(claim))
        for n, claim in enumerate(claims, 1)
    ]
    return story.apply(intake.bring_back, returning)


def test_what_was_put_off_comes_back_once_whether_or_not_it_is_raised_again():
    story = Story()
    story.apply(intake.admit, "reviewer", [located(LEAK)], lambda f: f.claim.line)
    for _ in range(2):
        came_back(story, LEAK, RACE, RACE)
    assert [each.put_off for each in story.review.findings] == [
        ("older:1",),
        ("older:2", "older:3"),
    ]
    assert [each.roles for each in story.review.findings] == [("reviewer",), ("earlier review",)]
    assert story[2].reason == "It was put off in review older:2: Soon."


def test_a_finding_that_came_back_bars_an_approval_and_stays_put_off_until_it_is_settled():
    story = came_back(Story(), LEAK).reply()
    assert (story.status, remembering.spent(story.review, story[1])) == ("triage", set())
    story.fix(1)
    assert remembering.spent(story.review, story[1]) == {"older:1"}


@pytest.mark.parametrize(
    ("now", "line"),
    [
        ("new|a|b|c|d", 3),
        ("x|b|y", 2),  # its neighbours do not count
        ("a|    b|    c|d", 2),
        ("a|d|e|f|g|b", 6),
        ("a|c|d", 2),  # one of its lines is left
        ("a|B|C|d", None),
        ("", None),
    ],
)
def test_where_put_off_code_is_now(now, line):
    old, new = (merge.split(text.replace("|", "\n").encode() + b"\n") for text in ("a|b|c|d", now))
    assert merge.surviving_line(old, new, range(2, 4)) == line
