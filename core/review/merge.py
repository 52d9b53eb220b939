"""Line-level merging on raw bytes. Unlike git's, changes on neighbouring lines do not conflict."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from reviewtui.core.review.claims import Edit

BOM = b"\xef\xbb\xbf"


class Conflict(Exception):
    pass


class Hunk(NamedTuple):
    start: int
    end: int
    lines: tuple[bytes, ...]


def split(data: bytes) -> list[bytes]:
    lines = [line + b"\n" for line in data.split(b"\n")]
    last = lines.pop()[:-1]
    return [*lines, last] if last else lines


def hunks(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    room = shortest - head
    tail = next((i for i in range(room) if old[-1 - i] != new[-1 - i]), room)
    a, b = old[head : len(old) - tail], new[head : len(new) - tail]
    # Ignoring very common lines keeps a huge file from taking quadratic time.
    matcher = SequenceMatcher(None, a, b, autojunk=len(b) > 2000)
    return [
        Hunk(head + i1, head + i2, tuple(b[j1:j2]))
        for tag, i1, i2, j1, j2 in matcher.get_opcodes()
        if tag != "equal"
    ]


def _pieces(data: bytes) -> list[bytes]:
    """A byte-order mark belongs to the file, not to whichever line comes first."""
    return [BOM, *split(data[len(BOM) :])] if data.startswith(BOM) else split(data)


def _join(lines: Sequence[bytes]) -> bytes:
    if any(not line.endswith(b"\n") and line != BOM for line in lines[:-1]):
        raise Conflict  # two lines would fuse where the file had no final newline
    return b"".join(lines)


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Three-way merge. Raises Conflict where both sides changed the same lines differently."""
    if base == ours or ours == theirs:
        return theirs
    if base == theirs:
        return ours
    if any(b"\0" in side for side in (base, ours, theirs)):
        raise Conflict
    lines = _pieces(base)
    merged: list[bytes] = []
    position, inserted_at = 0, -1
    for hunk in sorted({*hunks(lines, _pieces(ours)), *hunks(lines, _pieces(theirs))}):
        if hunk.start < position or hunk.start == hunk.end == inserted_at:
            raise Conflict
        merged += [*lines[position : hunk.start], *hunk.lines]
        position = hunk.end
        inserted_at = hunk.start if hunk.start == hunk.end else -1
    return _join([*merged, *lines[position:]])


class _Thread:
    """One line that the file has ever had, with the edits that added and removed it."""

    __slots__ = ("added_by", "removed_by", "text")

    def __init__(self, text: bytes, added_by: int | None) -> None:
        self.text, self.added_by = text, added_by
        self.removed_by: int | None = None


class Weave:
    """A file's history with removed lines kept in place.

    A reverse three-way merge cannot tell in which order two neighbouring deletions go back in.
    Here any one patch can be taken out, in any order, and every other edit stays.
    """

    def __init__(self, content: bytes) -> None:
        self._threads = [_Thread(line, None) for line in _pieces(content)]
        self._other_edits = 0

    def content(self) -> bytes:
        return _join([each.text for each in self._threads if each.removed_by is None])

    def advance(self, content: bytes, patch: int | None = None) -> None:
        """Record the step to `content`, made by a patch (a positive number) or by anyone else."""
        if patch is None:
            self._other_edits += 1
            patch = -self._other_edits
        places = [i for i, each in enumerate(self._threads) if each.removed_by is None]
        visible = [self._threads[i] for i in places]
        for hunk in reversed(hunks([each.text for each in visible], _pieces(content))):
            for thread in visible[hunk.start : hunk.end]:
                thread.removed_by = patch
            if hunk.end > hunk.start:
                at = places[hunk.end - 1] + 1
            else:
                at = places[hunk.start] if hunk.start < len(places) else len(self._threads)
            self._threads[at:at] = [_Thread(line, patch) for line in hunk.lines]

    def take_out(self, patch: int) -> None:
        """Raises Conflict if a later edit changed the patch's lines or replaced their place."""
        if any(t.added_by == patch and t.removed_by is not None for t in self._threads):
            raise Conflict
        # What stood before and after each run of lines that come back.
        around = [t.removed_by for t in self._threads if t.added_by != patch]
        runs = [by for i, by in enumerate(around) if i == 0 or around[i - 1] != by]
        for before, this, after in zip(runs, runs[1:], runs[2:], strict=False):
            if this == patch and before is not None and before == after and before < 0:
                raise Conflict
        self._threads = [each for each in self._threads if each.added_by != patch]
        for thread in self._threads:
            if thread.removed_by == patch:
                thread.removed_by = None


def follow(changes: Iterable[Hunk], line: int) -> int:
    """Where a line is after `changes`; for a line that they replaced, where its successor is."""
    shift = 0
    for hunk in changes:
        if line - 1 < hunk.start:
            break
        if line - 1 < hunk.end:
            within = min(line - 1 - hunk.start, max(len(hunk.lines) - 1, 0))
            return hunk.start + shift + within + 1
        shift += len(hunk.lines) - (hunk.end - hunk.start)
    return line + shift


def untouched(changes: Sequence[Hunk], line: int | None, end: int | None, margin: int) -> bool:
    """Whether no change falls on these lines or near them; with no line, anywhere in the file."""
    if line is None:
        return not changes
    first, last = line - 1 - margin, max(end or 0, line) + margin
    # Lines added at the very top only push the code down.
    return not any(max(first, 0) < each.end and each.start < last for each in changes)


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
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line))
    newline = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"

    def offset(line: int, column: int, in_bytes: bool) -> int:
        if not 1 <= line <= len(lines) + 1 or column < 1:
            raise Conflict
        text = lines[line - 1].rstrip("\r\n") if line <= len(lines) else ""
        if in_bytes:
            before = text.encode("utf-8", "surrogateescape")[: column - 1]
            return starts[line - 1] + len(before.decode("utf-8", "surrogateescape"))
        return starts[line - 1] + min(column - 1, len(text))

    spans = [
        (
            offset(e.start_line, e.start_column, e.byte_columns),
            offset(e.end_line, e.end_column, e.byte_columns),
            e.text,
        )
        for e in edits
    ]
    text, parts, position = "".join(lines), [], 0
    for start, end, replacement in sorted(spans, key=lambda span: span[:2]):
        if start < position or end < start:
            raise Conflict
        parts += [text[position:start], replacement.replace("\r\n", "\n").replace("\n", newline)]
        position = end
    return mark + "".join([*parts, text[position:]]).encode("utf-8", "surrogateescape")
