"""Proposed rules: reading them, ruling on them, and their place in the file."""

import pytest

from reviewtui.core.errors import Refused
from reviewtui.core.prompts.learn_prompt import read_rules
from reviewtui.core.review.model.lessons import Lessons
from reviewtui.core.review.model.memory import Entry
from reviewtui.core.review.rules import learning
from reviewtui.core.views import decisions
from tests.review.story import CHANGES

GIVEN = [Entry(f"r:{n}", "a.py", n, f"title {n}", "skipped", f"note {n}") for n in (1, 2)]
HEADING = learning.HEADING.decode()


def proposed(*texts, before=None):
    return learning.answered(before or Lessons(), GIVEN, [(text, [1]) for text in texts])


@pytest.mark.parametrize(
    ("value", "rules"),
    [
        ({"rules": [{"text": "A.", "decisions": [2, "1", True]}]}, [("A.", [2])]),
        ({"rules": [{"text": "A."}]}, [("A.", [])]),
        ({"rules": []}, []),
        ({"rules": ["A."]}, None),
        ({"rules": [{"text": 3}]}, None),
        ({"verdict": "approved"}, None),
    ],
)
def test_a_reply_is_read_strictly(value, rules):
    assert read_rules([value]) == rules


def test_a_rule_is_one_harmless_line_with_the_decisions_that_exist():
    said = [("# One\n\n- two \x1b[2J", [2, 2, 0, 9]), (" ", []), ("Other.", []), ("other.", [])]
    lessons = learning.answered(Lessons(), GIVEN, said)
    first, second = lessons.proposed
    assert (first.text, first.behind) == ("# One - two ␛[2J", (GIVEN[1],))
    assert "note 1" not in decisions.rule_text(lessons, first, 1)
    assert "named no decision" in decisions.rule_text(lessons, second, 2)
    assert len(proposed(*"abcdefghij").proposed) == learning.MOST_RULES


def test_what_was_ruled_on_is_not_proposed_again_and_an_old_yes_lands_on_nothing():
    lessons = learning.accepted(learning.rejected(proposed("A", "B", "C"), [1]), {2: "B"}, *CHANGES)
    lessons = proposed("a", "b", "D", before=lessons)
    assert [(each.id, each.text) for each in lessons.proposed] == [(4, "D")]
    with pytest.raises(Refused, match="no longer proposed"):
        learning.accepted(lessons, {3: "C"}, *CHANGES)


def test_undo_goes_back_write_by_write_and_keeps_the_persons_wording():
    lessons = learning.accepted(proposed("A", "B"), {1: "Mine"}, *CHANGES)
    lessons = learning.undone(learning.accepted(lessons, {2: "B"}, *CHANGES))
    assert [each.text for each in lessons.proposed] == ["B"]
    lessons = learning.undone(lessons)
    assert [each.text for each in lessons.proposed] == ["Mine", "B"]
    with pytest.raises(Refused, match="nothing to undo"):
        learning.undone(lessons)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"{HEADING}\n\n- é\n"),
        ("\ufeff# Ours", f"\ufeff# Ours\n\n{HEADING}\n\n- é\n"),
        ("# Ours\r\n", f"# Ours\r\n\r\n{HEADING}\r\n\r\n- é\r\n"),
        (f"{HEADING}\n\n- a", f"{HEADING}\n\n- a\n- é\n"),
        (f"{HEADING}\r\n\r\n- a\r\n\r\n## B\r\n", f"{HEADING}\r\n\r\n- a\r\n- é\r\n\r\n## B\r\n"),
    ],
)
def test_rules_join_our_section_in_the_files_own_manner(before, after):
    assert learning.with_rules(before.encode(), ["é"]) == after.encode()


@pytest.mark.parametrize("encoding", ["utf-16", "shift_jis"])
def test_a_file_in_another_encoding_is_not_garbled(encoding):
    with pytest.raises(Refused, match="not in UTF-8"):
        learning.with_rules("規則\n".encode(encoding), ["金額"])
