"""Lines that were added in one piece, found again by their text.

Tests that are appended to one file end alike, so a line diff cannot tell whose lines are whose.
"""

from collections.abc import Iterator
from itertools import takewhile


def with_block(old: bytes, new: bytes, now: bytes) -> bytes | None:
    """A block made `new` of `old`, and others have since added lines at the same place."""
    block, tail = _insertion(old, new)
    if block and block in now:
        return now
    return now.removesuffix(tail) + block + tail if block and now.endswith(tail) else None


def without_block(old: bytes, new: bytes, now: bytes) -> bytes | None:
    """None unless every reading of the block that `now` holds leaves the same text."""
    blocks = (each for each in _readings(old, new) if now.count(each) == 1 and each not in old)
    left = {now.replace(each, b"") for each in blocks}
    return left.pop() if len(left) == 1 else None


def _readings(old: bytes, new: bytes) -> Iterator[bytes]:
    """A block that ends as the lines above it do might as well begin with those."""
    block, tail = _insertion(old, new)
    above = old.removesuffix(tail).splitlines(keepends=True)
    while block:
        yield block
        if not (above and block.endswith(b"\n" + above[-1])):
            return
        block = above[-1] + block.removesuffix(above.pop())


def _insertion(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """The added lines and all that follows them, if they are in one piece."""
    pairs = zip(old.splitlines(keepends=True), new.splitlines(keepends=True), strict=False)
    start = sum(len(line) for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    rest, tail = new[start:], old[start:]
    if new.startswith(old):  # even if its last line had no end
        return new[len(old) :], b""
    return (rest.removesuffix(tail), tail) if rest.endswith(tail) else (b"", b"")
