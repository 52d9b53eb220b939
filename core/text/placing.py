"""From lines of a file in some commit to the same lines in the work tree."""

from typing import NamedTuple

from reviewtui.core.text import merge


class Placed(NamedTuple):
    first: int
    last: int
    unchanged: bool  # these are the very lines, so a replacement for them is safe


def place(first: int, last: int, then: bytes | None, now: bytes, quoted: str) -> Placed | None:
    """`then` is the file as it was, if it can be had. `quoted` is its text down to `last`."""
    lines, old = _lines(now), None if then is None else _lines(then)
    wanted = _lines(quoted.encode("utf-8", "replace"))
    if old is not None and last <= len(old) and wanted[-1:] in ([], [old[last - 1]]):
        changes = merge.hunks(old, lines)
        start, end = merge.map_line(changes, first), merge.map_line(changes, last)
        if merge.untouched(changes, first, last, 0):
            return Placed(start, end, True)
        nearest = Placed(min(start, len(lines)), min(end, len(lines)), False) if lines else None
    else:
        nearest = None
    # The code may have moved as a whole. Only a single occurrence says where to.
    size = len(wanted)
    ends = [i for i in range(size, len(lines) + 1) if size and lines[i - size : i] == wanted]
    if len(ends) == 1 and size > last - first:
        return Placed(ends[0] - (last - first), ends[0], True)
    return nearest


def _lines(data: bytes) -> list[bytes]:
    """A checkout may have other line ends than its commit."""
    return [line.rstrip(b"\r\n") for line in merge.split(data.removeprefix(merge.BOM))]
