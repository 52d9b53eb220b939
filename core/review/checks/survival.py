"""Whether a fix is still in the files, after whatever the user has done to them since."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import pairwise

from reviewtui.core.review.model.patch import Blobs, Change, Entry, Write, same

Marks = Callable[[list[bytes]], Counter[Hashable]]
# What a fix is known by: the first of these that it adds to. New spacing does not hide the first,
# and a fix that only removes lines is known by the two that it brought together.
_MARKS: tuple[Marks, ...] = (
    lambda lines: Counter(filter(None, (b"".join(line.split()) for line in lines))),
    Counter,
    lambda lines: Counter(pairwise([None, *lines, None])),
)


def gone(
    patches: Collection[int],
    writes: Sequence[Write],
    now: Callable[[str], Entry | None],
    blobs: Blobs,
) -> set[int]:
    """The patches of which some file holds nothing any more, where no later fix is the cause."""
    histories: dict[str, list[tuple[int, Change]]] = {}
    for write in writes:
        for change in write.changes:
            histories.setdefault(change.path, []).append((0 if write.undo else write.patch, change))
    found: set[int] = set()
    for path, history in histories.items():
        touched = {patch for patch, _ in history if patch in patches}
        starts = [*(change.before for _, change in history[1:]), now(path) if touched else None]
        if touched and not all(map(same, (change.after for _, change in history), starts)):
            found |= _gone_from(history, touched, starts[-1], blobs)
    return found


def _gone_from(
    history: list[tuple[int, Change]], patches: set[int], now: Entry | None, blobs: Blobs
) -> set[int]:
    if now and not blobs.holds(now.blob):
        return patches
    found, untold = set(), set(patches)
    for marks in _MARKS:
        live, first = _live_marks(history, untold, marks, blobs)
        present = marks(_lines(now, blobs))
        found |= {p for p in live if live[p] and all(present[m] <= first[p][m] for m in live[p])}
        if not (untold := untold - live.keys()):
            break
    return found


def _live_marks(
    history: list[tuple[int, Change]], patches: set[int], marks: Marks, blobs: Blobs
) -> tuple[dict[int, Counter[Hashable]], dict[int, Counter[Hashable]]]:
    """By patch: what it added and no later write took away, and what was there before it."""
    live: dict[int, Counter[Hashable]] = {}
    first: dict[int, Counter[Hashable]] = {}
    for patch, change in history:
        before, after = (marks(_lines(each, blobs)) for each in (change.before, change.after))
        removed = before - after
        live = {each: added - removed for each, added in live.items()}
        if patch in patches and (added := after - before):
            live[patch] = live.get(patch, Counter()) + added
            first.setdefault(patch, before)
    return live, first


def _lines(entry: Entry | None, blobs: Blobs) -> list[bytes]:
    return blobs.get(entry.blob).splitlines(keepends=True) if entry else []
