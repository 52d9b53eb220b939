"""Sharing out what the project's check rewrote in a file among the fixes that touched it."""

from collections.abc import Iterable, Sequence

from reviewtui.core.text.merge import Hunk, hunks, split

_LAYOUT = b" \t\r\n\\,;()'\""


def own_lines(before: bytes, after: bytes, now: bytes) -> list[range]:
    """Where in `now` the lines are that a fix from `before` to `after` wrote."""
    since, found, shift = hunks(split(after), split(now)), [], 0

    def moved(line: int) -> int:
        return line + sum(h.growth for h in since if h.end <= line)

    for hunk in hunks(split(before), split(after)):
        start = hunk.start + shift
        found.append(range(moved(start), moved(start + len(hunk.lines))))
        shift += hunk.growth
    return found


def split_by_finding(
    before: bytes, after: bytes, fixes: dict[int, list[range]]
) -> list[tuple[int, bytes]]:
    """The file after each fix's share in turn, by finding, and then after the rest, as 0."""
    lines = split(before)
    owned: dict[int, list[Hunk]] = {n: [] for n in (*fixes, 0)}
    for hunk in _line_by_line(lines, hunks(lines, split(after))):
        owner = next((n for n in reversed(fixes) if any(_meets(hunk, r) for r in fixes[n])), 0)
        owned[owner].append(hunk)
    made: list[Hunk] = []
    steps = []
    for n, mine in owned.items():
        if mine:
            made += mine
            steps.append((n, with_edits(lines, made)))
    return steps


def is_layout(before: bytes, after: bytes) -> bool:
    return _bare([before]) == _bare([after])


def takes_back(unfixed: bytes, fixed: bytes, written: bytes) -> bool:
    """Whether the check wrote a file without the fix, as a generator would, or lost most of it."""
    if len(_bare([written])) * 2 < len(_bare([fixed])):
        return True
    if is_layout(unfixed, fixed):
        return written == unfixed

    def places(data: bytes) -> list[range]:
        old = [_bare([line]) for line in split(unfixed)]
        edits = hunks(old, [_bare([line]) for line in split(data)])
        return [
            range(h.start, h.end + 1)
            for h in edits
            if _bare(old[h.start : h.end]) != _bare(h.lines)
        ]

    rewritten = {line for place in places(written) for line in place}
    return all(rewritten.isdisjoint(place) for place in places(fixed))


def _line_by_line(lines: Sequence[bytes], edits: Iterable[Hunk]) -> Iterable[Hunk]:
    """Neighbouring lines may be two fixes', so a hunk is cut wherever its sides agree again."""
    for start, end, new in edits:
        old, first, taken = lines[start:end], 0, 0
        if _bare(old) != _bare(new) or not (old and new):
            yield Hunk(start, end, new)
            continue
        for index in range(1, len(old)):
            wanted, last = len(_bare(old[first:index])), taken
            while wanted > 0 and last < len(new):
                wanted, last = wanted - len(_bare(new[last : last + 1])), last + 1
            while last < len(new) - 1 and new[last].strip() and not _bare(new[last : last + 1]):
                last += 1  # a closing bracket on a line of its own
            if wanted == 0 and last > taken:
                yield Hunk(start + first, start + index, new[taken:last])
                first, taken = index, last
        yield Hunk(start + first, end, new[taken:])


def _meets(hunk: Hunk, place: range) -> bool:
    return hunk.start < place.stop and place.start < hunk.end


def _bare(lines: Sequence[bytes]) -> bytes:
    return b"".join(lines).translate(None, _LAYOUT)


def with_edits(lines: list[bytes], edits: Iterable[Hunk]) -> bytes:
    result = list(lines)
    for hunk in sorted(edits, reverse=True):
        result[hunk.start : hunk.end] = hunk.lines
    return b"".join(result)
