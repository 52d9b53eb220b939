"""Which of the files that change in a shared tree are a live author's, or anybody's work at all."""

import pytest

from reviewtui.core.review.checks.authorship import account
from reviewtui.core.review.file_kinds import is_editors_own


@pytest.mark.parametrize(
    ("said", "others", "results"),
    [
        ("CHANGED: a.py\n- **CHANGED:** `/repo/b.py`", set(), []),
        ("CHANGED: ./b.py", set(), []),
        ("Done.\nCHANGED: a.py", {"b.py"}, ["unchecked"]),
        ("Which way?\nCHANGED: none", {"b.py"}, ["unchecked"]),
        ("I did not touch b.py.", set(), ["justified"]),
        ("CHANGED: a.py, b.py", set(), ["justified"]),
    ],
)
def test_only_a_sound_list_keeps_a_file_out_of_the_fix(said, others, results):
    found = account(["a.py", "b.py"], {"a.py"}, said, "/repo")
    assert (found.others, [each.result for each in found.checks]) == (others, results)


def test_the_findings_own_file_needs_no_list():
    assert account(["a.py"], {"a.py"}, "Done.", "/repo") == (frozenset(), ())


def test_an_editors_file_is_known_by_the_file_that_it_stands_beside():
    exists = {"src/a.py", ".env"}.__contains__
    own = [".a.py.swp", ".a.py.swo", ".a.py.un~", "a.py~", "#a.py#", ".#a.py", "a.py___jb_tmp___"]
    assert all(is_editors_own(f"src/{name}", exists) for name in [*own, "4913", ".DS_Store"])
    assert is_editors_own(".env.swp", exists)
    assert not any(is_editors_own(name, exists) for name in [*own, "src/a.py", "src/b.py~"])
