import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtui.core.text import merge
from reviewtui.core.text.edit import Edit
from reviewtui.core.text.weave import Weave

SEEDED = settings(derandomize=True, max_examples=300, deadline=None, database=None)
SIZE = 8
FILES = st.lists(st.sampled_from([b"a\n", b"b\n", b"\n", b"a\r\n", b"\xff\n", b"z"])).map(b"".join)
# For some of the lines: how many new lines take its place.
EDITS = st.dictionaries(st.integers(0, SIZE - 1), st.integers(0, 2), min_size=1)


def version(edits, made):
    def lines(i):
        return [f"new {i}.{k}\n" for k in range(edits[i])] if i in made else [f"old {i}\n"]

    return "".join(line for i in range(SIZE) for line in lines(i)).encode()


def without_git(*sides):
    return merge.merge(*sides, by_git=lambda *_: None)


def patched(old, changes):
    lines, position = [], 0
    for hunk in changes:
        assert position <= hunk.start <= hunk.end
        lines += [*old[position : hunk.start], *hunk.lines]
        position = hunk.end
    return lines + old[position:]


def text(letters):
    return "".join(f"{each}\n" for each in letters).encode()


@SEEDED
@given(*[st.lists(st.sampled_from(merge.split(text("aaabbcdefg"))))] * 2)
def test_hunks_lead_from_the_old_lines_to_the_new(old, new):
    assert patched(old, merge.hunks(old, new)) == new


@pytest.mark.parametrize("period", [3, 1000, 10**9], ids=["repeated", "recurring", "unique"])
def test_a_long_file_is_compared_closely_and_in_little_memory(period):
    old = [b"%d\n" % (i % period) for i in range(40_000)]
    new = [b"top\n", *(line if i % 2 else b"changed\n" for i, line in enumerate(old))]
    tracemalloc.start()
    changes = merge.hunks(old, new)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert patched(old, changes) == new
    assert sum(each.end - each.start for each in changes) <= 20_400
    assert peak < 30 << 20


def test_no_more_than_a_window_of_lines_is_ever_compared_at_once(monkeypatch):
    from rapidfuzz.distance import Indel

    cells, real = [], Indel.opcodes
    monkeypatch.setattr(Indel, "opcodes", lambda a, b: cells.append(len(a) * len(b)) or real(a, b))

    def work(size):
        cells.clear()
        old, new = ([b"%d\n" % (i % period) for i in range(size)] for period in (5, 7))
        assert patched(old, merge.hunks(old, new)) == new
        return sum(cells)

    assert 0 < work(100_000) <= 15 * work(10_000)


def test_a_simple_edit_imports_no_library():
    code = (
        "import sys; from reviewtui.core.text.merge import hunks;"
        "assert hunks([b'a', b'b', b'c'], [b'a', b'B', b'c']); sys.exit('rapidfuzz' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_line_is_followed_among_repeated_lines():
    def half(key):
        return "".join(f"- {key}: {i}\n  on: true\n\n" for i in range(50))

    old = f"{half('id')}- last\n{half('id')}".encode()
    new = f"# Jobs\n{half('key')}- last\n{half('key')}".encode()
    changes = merge.hunks(merge.split(old), merge.split(new))
    assert [merge.map_line(changes, line) for line in (2, 151, 300)] == [3, 152, 301]


def test_edits_among_equal_lines_stay_on_their_lines():
    assert without_git(text("aaaa"), text("baba"), text("acaa")) == text("bcba")


@SEEDED
@given(EDITS, st.sets(st.integers(0, SIZE - 1)))
def test_edits_that_add_no_lines_merge_even_as_neighbours(edits, ours):
    edits = {line: min(count, 1) for line, count in edits.items()}
    theirs = edits.keys() - ours
    sides = (version(edits, made) for made in ((), edits.keys() & ours, theirs))
    assert without_git(*sides) == version(edits, edits)


@SEEDED
@given(EDITS, st.randoms(use_true_random=False))
def test_patches_come_out_in_any_order_and_leave_the_others(edits, rng):
    order, made, steps = list(edits), set(), {}
    weave = Weave(version(edits, made))
    for i in order:
        made.add(i)
        steps[i] = weave.advance(version(edits, made))
    rng.shuffle(order)
    for i in order:
        made.remove(i)
        weave.take_out(steps[i])
        assert weave.content() == version(edits, made)


@SEEDED
@given(FILES, FILES)
def test_an_undo_gives_back_the_very_bytes(before, after):
    weave = Weave(before)
    step = weave.advance(after)
    assert weave.content() == after
    weave.take_out(step)
    assert weave.content() == before


@pytest.mark.parametrize(
    "sides",
    [
        (b"a\n", b"b\n", b"c\n"),
        (b"a\n", b"a\nb\n", b"a\nc\n"),
        (b"a\nb\nc\n", b"a\n", b"a\nB\nc\n"),
        (b"\0\na\nb\n", b"\0\nA\nb\n", b"\0\na\nB\n"),
        (text("ab"), text("axb"), text("axB")),
        (b"a\nb\n", b"a\nb", b"a\nb\nc\n"),
    ],
    ids=["one line", "one gap", "deleted and changed", "binary", "added twice", "fused"],
)
def test_two_changes_to_one_place_conflict(sides):
    with pytest.raises(merge.Conflict):
        without_git(*sides)


def test_a_replacement_keeps_the_mark_the_line_ends_and_undecodable_bytes():
    edit = Edit("a", 1, 3, 1, 4, "x\ny")
    before = merge.BOM + "あ=1\r\n".encode() + b"\xff\r\n"
    assert merge.apply_edits(before, [edit]) == before.replace(b"1", b"x\r\ny")


def test_a_result_of_git_that_differs_from_ours_is_a_conflict():
    with pytest.raises(merge.Conflict):
        merge.merge(text("abc"), text("Abc"), text("abC"), lambda *_: text("ACb"))


@pytest.mark.parametrize(
    ("before", "after", "later", "undone"),
    [
        ("abc", "aBc", "axBc", "axbc"),
        ("abc", "aBc", "aBxc", "abxc"),
        ("abc", "bc", "xbc", "xabc"),
        ("abc", "ab", "abx", "abcx"),
        ("abc", "ac", "axc", None),
        ("abc", "aBc", "aXc", None),
        ("ab", "axyb", "axzyb", None),
        ("abcde", "abde", "ae", None),
        ("abcd", "abc", "a", None),
        ("abcde", "cdeab", "cdeabx", None),
    ],
)
def test_an_undo_keeps_a_later_edit_in_its_place_or_refuses(before, after, later, undone):
    weave = Weave(text(before))
    step = weave.advance(text(after))
    edit = weave.advance(text(later))
    if undone is None:
        with pytest.raises(merge.Conflict):
            weave.take_out(step)
        weave.take_out(edit)
    weave.take_out(step)
    assert weave.content() == text(undone or before)
