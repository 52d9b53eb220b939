"""Which lines of two versions of a file are the same lines, in about linear time."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import compress, count, repeat
from math import ceil
from operator import ne

Lines = Sequence[bytes]
Pair = tuple[int, int]  # a line's index in the old version, and in the new

_WINDOW = 2048  # lines compared at once; the matrix takes their square in bits


def common_ends(old: Lines, new: Lines) -> tuple[int, int]:
    """How many lines are equal at the start, and how many of the rest at the end."""
    shortest = min(len(old), len(new))
    head = next(compress(count(), map(ne, old, new)), shortest)
    tail = next(compress(count(), map(ne, reversed(old), reversed(new))), shortest)
    return head, min(tail, shortest - head)


def landmarks(old: Lines, new: Lines) -> list[Pair]:
    """The lines that each version has exactly once, in the old order."""
    # Each line is looked up once: in a large table, every look-up misses the processor's cache.
    nowhere = len(new)
    place: dict[bytes, int] = {}
    for j, line in enumerate(new):
        if place.setdefault(line, j) != j:
            place[line] = nowhere
    found = array("i", map(place.get, old, repeat(nowhere)))
    times = array("i", [0]) * (nowhere + 1)
    for j in found:
        times[j] += 1
    return [(i, j) for i, j in enumerate(found) if times[j] == 1 and j != nowhere]


def in_order(pairs: Sequence[Pair]) -> list[Pair]:
    """The most pairs that rise on both sides. The others have moved."""
    lowest: list[int] = []  # for each length, the lowest new index that ends such a chain
    lengths = []
    for _, j in pairs:
        lengths.append(length := bisect_left(lowest, j))
        lowest[length : length + 1] = [j]
    chain: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(lowest) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def matches(old: Lines, new: Lines) -> Iterator[Pair]:
    """Landmarks are matched first, so that a common line stays with the code around it."""
    i = j = 0
    for to_i, to_j in [*in_order(landmarks(old, new)), (len(old), len(new))]:
        if i < to_i and j < to_j:
            yield from ((i + a, j + b) for a, b in _between(old[i:to_i], new[j:to_j]))
        if to_i < len(old):
            yield to_i, to_j
        i, j = to_i + 1, to_j + 1


def _between(old: Lines, new: Lines) -> Iterator[Pair]:
    head, tail = common_ends(old, new)
    a, b = old[head : len(old) - tail], new[head : len(new) - tail]
    yield from ((i, i) for i in range(head))
    if shared := set(a).intersection(b):
        # Among equal lines, an edit in place is likelier than a shift that keeps no more of them.
        found = [(i, i) for i in range(len(a)) if a[i] == b[i]] if len(a) == len(b) else []
        if len(found) < sum(map(shared.__contains__, a)):
            found = max(found, list(_longest(a, b, shared)), key=len)
        yield from ((head + i, head + j) for i, j in found)
    yield from ((len(old) - back, len(new) - back) for back in range(tail, 0, -1))


def _longest(old: Lines, new: Lines, shared: set[bytes]) -> Iterator[Pair]:
    """The longest common subsequence; beyond the window's size, a long one."""
    from rapidfuzz.distance import Indel  # slow to import, and most edits do without

    number = dict(zip(shared, count()))
    at_a, at_b = ([i for i, line in enumerate(side) if line in shared] for side in (old, new))
    a, b = [number[old[i]] for i in at_a], [number[new[j]] for j in at_b]
    i = j = 0
    while i < len(a) and j < len(b):
        # Both windows take the same share of what is left, so that neither side runs ahead.
        parts = ceil(max(len(a) - i, len(b) - j) / _WINDOW)
        to_i, to_j = i + ceil((len(a) - i) / parts), j + ceil((len(b) - j) / parts)
        for each in Indel.opcodes(a[i:to_i], b[j:to_j]):
            if each.tag == "equal":
                equal = at_a[i + each.src_start : i + each.src_end]
                yield from zip(equal, at_b[j + each.dest_start : j + each.dest_end], strict=True)
        i, j = to_i, to_j
