import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtui.core.review import merge
from reviewtui.core.review.claims import Edit

SEEDED = settings(derandomize=True, max_examples=300, deadline=None, database=None)
SIZE = 8
FILES = st.lists(st.sampled_from([b"a\n", b"b\n", b"\n", b"a\r\n", b"\xff\n", b"z"])).map(b"".join)
# For some of the lines: how many new lines take its place.
EDITS = st.dictionaries(st.integers(0, SIZE - 1), st.integers(0, 2), min_size=1)


def version(edits, made):
    def lines(i):
        return [f"new {i}.{k}\n" for k in range(edits[i])] if i in made else [f"old {i}\n"]

    return "".join(line for i in range(SIZE) for line in lines(i)).encode()


@SEEDED
@given(EDITS, st.sets(st.integers(0, SIZE - 1)))
def test_edits_to_different_lines_merge_even_as_neighbours(edits, ours):
    theirs = edits.keys() - ours
    sides = (version(edits, made) for made in ((), edits.keys() & ours, theirs))
    assert merge.merge(*sides) == version(edits, edits)


@SEEDED
@given(EDITS, st.randoms(use_true_random=False))
def test_patches_come_out_in_any_order_and_leave_the_others(edits, rng):
    order, made = list(edits), set()
    weave = merge.Weave(version(edits, made))
    for i in order:
        made.add(i)
        weave.advance(version(edits, made), patch=i + 1)
    rng.shuffle(order)
    for i in order:
        made.remove(i)
        weave.take_out(i + 1)
        assert weave.content() == version(edits, made)


@SEEDED
@given(FILES, FILES)
def test_an_undo_gives_back_the_very_bytes(before, after):
    weave = merge.Weave(before)
    weave.advance(after, patch=1)
    assert weave.content() == after
    weave.take_out(1)
    assert weave.content() == before


@pytest.mark.parametrize(
    "sides",
    [
        (b"a\n", b"b\n", b"c\n"),
        (b"a\n", b"a\nb\n", b"a\nc\n"),
        (b"a\nb\nc\n", b"a\n", b"a\nB\nc\n"),
        (b"\0\na\nb\n", b"\0\nA\nb\n", b"\0\na\nB\n"),
    ],
    ids=["one line", "one gap", "deleted and changed", "binary"],
)
def test_two_changes_to_one_place_conflict(sides):
    with pytest.raises(merge.Conflict):
        merge.merge(*sides)


def test_a_replacement_keeps_the_mark_the_line_ends_and_undecodable_bytes():
    edit = Edit("a", 1, 3, 1, 4, "x\ny")
    before = merge.BOM + "あ=1\r\n".encode() + b"\xff\r\n"
    assert merge.apply_edits(before, [edit]) == before.replace(b"1", b"x\r\ny")
