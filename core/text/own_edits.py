"""Which of a person's edits to one file belong to which of the findings that they mark done."""

from collections.abc import Mapping, Sequence

from reviewtui.core.text.formatting import with_edits
from reviewtui.core.text.merge import Hunk, hunks, split


def split_by_finding(
    before: bytes, now: bytes, done: Mapping[int, range], others: Sequence[range]
) -> list[tuple[int, bytes, bytes]]:
    """Each finding with the file before and after its share. The last version is `now`.

    The ranges are lines of `before`, from 0. An edit goes to the nearest finding that is done.
    One on the very lines of another open finding is left for that one, unless nothing else changed.
    """
    lines = split(before)
    edits = hunks(lines, split(now))

    def is_on(hunk: Hunk, places: Sequence[range]) -> bool:
        return any(_distance(hunk, place) == 0 for place in places)

    left = [h for h in edits if is_on(h, others) and not is_on(h, list(done.values()))]
    made = left if len(left) < len(edits) else []
    owners = {h: min(done, key=lambda n: _distance(h, done[n])) for h in edits if h not in made}
    steps = []
    for n in done:
        if mine := [hunk for hunk, owner in owners.items() if owner == n]:
            steps.append((n, with_edits(lines, made), with_edits(lines, made + mine)))
            made = made + mine
    return steps


def _distance(hunk: Hunk, place: range) -> int:
    """An insertion is on the lines on both sides of it."""
    first, last = (
        (hunk.start, hunk.end - 1) if hunk.end > hunk.start else (hunk.start - 1, hunk.start)
    )
    return max(place.start - last, first - (place.stop - 1), 0)
