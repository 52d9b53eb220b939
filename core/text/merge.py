"""Line-level changes to raw bytes, and the rules for putting two sets of them together."""

import io
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from reviewtui.core.text import alignment
from reviewtui.core.text.edit import Edit

BOM = b"\xef\xbb\xbf"


class Conflict(Exception):
    pass


class Hunk(NamedTuple):
    start: int
    end: int
    lines: tuple[bytes, ...]

    @property
    def growth(self) -> int:
        return len(self.lines) - (self.end - self.start)

    @property
    def grows(self) -> bool:
        return self.growth > 0


def split(data: bytes) -> list[bytes]:
    return io.BytesIO(data).readlines()


def hunks(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    head, tail = alignment.common_ends(old, new)
    gone, come = old[head : len(old) - tail], new[head : len(new) - tail]
    if set(gone).isdisjoint(come):
        return [Hunk(head, head + len(gone), tuple(come))] if gone or come else []
    found, i, j = [], 0, 0
    for to_i, to_j in [*alignment.matches(old, new), (len(old), len(new))]:
        if i < to_i or j < to_j:
            found.append(Hunk(i, to_i, tuple(new[j:to_j])))
        i, j = to_i + 1, to_j + 1
    return found


def moves(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """The ranges of old lines that code left or arrived in, in order.

    Each reaches to the nearest landmarks that stayed: of the common lines between those, nobody
    can tell which went along.
    """
    marks = alignment.landmarks(old, new)
    stayed = [(-1, -1), *alignment.in_order(marks), (len(old), len(new))]
    moved = set(marks).difference(stayed)
    sides = list(zip(*stayed, strict=True))
    gaps = {bisect_left(sides[side], pair[side]) for pair in moved for side in (0, 1)}
    return [(stayed[gap - 1][0] + 1, stayed[gap][0]) for gap in sorted(gaps)]


def pieces(data: bytes) -> list[bytes]:
    """A byte-order mark belongs to the file, not to whichever line comes first."""
    return [BOM, *split(data[len(BOM) :])] if data.startswith(BOM) else split(data)


def join(lines: Sequence[bytes]) -> bytes:
    if any(not line.endswith(b"\n") and line != BOM for line in lines[:-1]):
        raise Conflict  # two lines would fuse where the file had no final newline
    return b"".join(lines)


def merge(
    base: bytes, ours: bytes, theirs: bytes, by_git: Callable[[bytes, bytes, bytes], bytes | None]
) -> bytes:
    """Three-way merge. `by_git` gives git's result, or None where git sees a conflict.

    Git refuses edits to neighbouring lines, which are spliced here instead. It also takes a common
    line of moved code for its twin elsewhere, so its result is not taken on trust.
    """
    if base == ours or ours == theirs:
        return theirs
    if base == theirs:
        return ours
    if any(b"\0" in side for side in (base, ours, theirs)):
        raise Conflict
    lines, sides = pieces(base), (pieces(ours), pieces(theirs))
    changes = [hunks(lines, side) for side in sides]
    spliced = _spliced(lines, {*changes[0], *changes[1]})
    for side, others in zip(sides, reversed(changes), strict=True):
        moved = moves(lines, side)
        # Git may take other code for the part that moved, so its word alone is not enough.
        if moved and (spliced is None or any(_falls_in(moved, hunk) for hunk in others)):
            raise Conflict
    results = {by_git(base, ours, theirs), spliced}
    found = [each for each in results if each is not None]
    if len(found) != 1:
        raise Conflict
    return found[0]


def _falls_in(ranges: Sequence[tuple[int, int]], hunk: Hunk) -> bool:
    """Lines added at a range's very edge may belong to what was in it."""
    start, end = hunk.start - hunk.grows, hunk.end + hunk.grows
    first = bisect_left(ranges, start + 1, key=lambda each: each[1])
    return first < len(ranges) and ranges[first][0] < end


def _spliced(lines: Sequence[bytes], changes: Iterable[Hunk]) -> bytes | None:
    ordered = sorted(changes)
    for one, other in pairwise(ordered):
        # Where edits touch, added lines have no certain order, and may be the same lines twice.
        if other.start < one.end or (other.start == one.end and (one.grows or other.grows)):
            return None
    merged: list[bytes] = []
    position = 0
    for hunk in ordered:
        merged += [*lines[position : hunk.start], *hunk.lines]
        position = hunk.end
    try:
        return join([*merged, *lines[position:]])
    except Conflict:
        return None


def map_line(changes: Iterable[Hunk], line: int) -> int:
    """Where a line is after `changes`; for a line that they replaced, where its successor is."""
    shift = 0
    for hunk in changes:
        if line - 1 < hunk.start:
            break
        if line - 1 < hunk.end:
            within = min(line - 1 - hunk.start, max(len(hunk.lines) - 1, 0))
            return hunk.start + shift + within + 1
        shift += hunk.growth
    return line + shift


def untouched(changes: Sequence[Hunk], line: int | None, end: int | None, margin: int) -> bool:
    """Whether no change falls on these lines or near them; with no line, anywhere in the file."""
    if line is None:
        return not changes
    first, last = line - 1 - margin, max(end or 0, line) + margin
    # Lines added at the very top only push the code down.
    return not any(max(first, 0) < each.end and each.start < last for each in changes)


def surviving_line(old: Sequence[bytes], new: Sequence[bytes], span: range) -> int | None:
    """Where the first of these old lines that is left now is, even if moved or indented anew."""
    changes, bare = hunks(old, new), [line.strip() for line in new]
    cited = [n for n in span if n <= len(old)]
    for n in [n for n in cited if old[n - 1].strip()] or cited:
        text, at = old[n - 1].strip(), map_line(changes, n)
        if bare[at - 1 : at] == [text]:
            return at
        if text and bare.count(text) == 1 == sum(line.strip() == text for line in old):
            return bare.index(text) + 1
    return None


def reverses(earlier: tuple[bytes, bytes], later: tuple[bytes, bytes]) -> bool:
    """Whether the later (before, after) pair only takes back what the earlier one did."""

    def swaps(old: bytes, new: bytes) -> set[tuple[tuple[bytes, ...], tuple[bytes, ...]]]:
        lines = split(old)
        return {(tuple(lines[h.start : h.end]), h.lines) for h in hunks(lines, split(new))}

    taken_back, done = swaps(later[1], later[0]), swaps(*earlier)
    # Removing a line that was only moved there takes nothing back.
    in_part = taken_back < done and all(old and new for old, new in taken_back)
    return later[1] == earlier[0] or (bool(taken_back) and (taken_back == done or in_part))


def apply_edits(content: bytes, edits: Iterable[Edit]) -> bytes:
    """Raises Conflict for edits that overlap or lie outside the file."""
    mark = BOM if content.startswith(BOM) else b""
    lines = [line.decode("utf-8", "surrogateescape") for line in split(content[len(mark) :])]
    starts = [0, *accumulate(map(len, lines))]
    newline = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"

    def offset(line: int, column: int, in_bytes: bool) -> int:
        if not 1 <= line <= len(lines) + 1 or column < 1:
            raise Conflict
        text = lines[line - 1].rstrip("\r\n") if line <= len(lines) else ""
        if in_bytes:
            before = text.encode("utf-8", "surrogateescape")[: column - 1]
            return starts[line - 1] + len(before.decode("utf-8", "surrogateescape"))
        return starts[line - 1] + min(column - 1, len(text))

    spans = [([offset(*end, e.byte_columns) for end in e.ends], e.text) for e in edits]
    text, parts, position = "".join(lines), [], 0
    for (start, end), replacement in sorted(spans, key=lambda span: span[0]):
        if start < position or end < start:
            raise Conflict
        parts += [text[position:start], replacement.replace("\r\n", "\n").replace("\n", newline)]
        position = end
    return mark + "".join([*parts, text[position:]]).encode("utf-8", "surrogateescape")
