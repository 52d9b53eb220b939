"""What is in force while a change to a review's terms is held."""

import pytest

from reviewtui.core.review.model.terms import Versions, merged, table_in_force, text_in_force


def test_tables_merge_at_every_depth():
    mine = {"agents": {"a": {"client": "codex", "model": "x"}, "b": {}}}
    assert merged(mine, {"agents": {"a": {"model": "y"}}}) == {
        "agents": {"a": {"client": "codex", "model": "y"}, "b": {}}
    }


@pytest.mark.parametrize(
    ("base", "head", "now", "expected"),
    [
        ({}, {"a": 1}, {"a": 1}, {}),
        ({"a": 1}, {}, {}, {"a": 1}),
        ({"a": 1}, {"a": 2}, {"a": 2, "b": 3}, {"a": 1, "b": 3}),
        ({"a": 1}, {"a": 2}, {"a": 3}, {"a": 3}),
        ({"a": 1}, {"a": 1}, {}, {}),
        ({}, {"t": {"a": 1}}, {"t": {"a": 1}}, {}),
        ({"t": {}}, {"t": {"a": 1}}, {"t": {"a": 1, "b": 2}}, {"t": {"b": 2}}),
        ({"t": {"a": 1}}, {}, {}, {"t": {"a": 1}}),
        ({"check": "a"}, {"check": "b"}, {"check": "b"}, {"check": "b"}),
        ({"check": "a"}, {}, {}, {"check": "a"}),
    ],
)
def test_a_key_is_the_bases_unless_the_user_has_changed_it(base, head, now, expected):
    assert table_in_force(base, head, now, exempt=["check"]) == expected


@pytest.mark.parametrize(
    ("base", "head", "now", "expected"),
    [
        (None, b"theirs\n", b"theirs\r\n", None),
        (b"old\n", None, None, b"old\n"),
        (b"old\n", b"theirs\n", b"theirs\nmine\n", b"old\nmine\n"),
    ],
)
def test_a_text_is_the_bases_with_the_users_own_lines(base, head, now, expected):
    assert text_in_force(Versions(base, head), now) == expected
