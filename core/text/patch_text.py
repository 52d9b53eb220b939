"""Diffs as text: writing one, counting its lines, and cutting it into parts that a client reads."""

import re
from collections.abc import Iterator

from reviewtui.core.text.merge import Hunk, hunks, split

PART_BYTES = 28_000  # with its fence, under the 30 kB that both clients read in one go
LINE_CHARACTERS = 6000  # at most 24 kB
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")


def unified(path: str, old: str | None, new: str | None, context: int = 3) -> str:
    """One file's section of a diff, in git's layout. None is a file that is not there."""
    name = path.replace("\n", "\\n")
    was, now = ((each or "").encode("utf-8", "replace") for each in (old, new))
    return (
        f"diff --git a/{name} b/{name}\n"
        f"--- {'/dev/null' if old is None else f'a/{name}'}\n"
        f"+++ {'/dev/null' if new is None else f'b/{name}'}\n"
    ) + hunk_text(was, now, context).decode()


def hunk_text(old: bytes, new: bytes, context: int = 3) -> bytes:
    was = split(old)
    groups = _groups(was, split(new), context)
    return b"".join(row for group, shift in groups for row in _hunk(was, group, shift, context))


def _groups(was: list[bytes], now: list[bytes], context: int) -> Iterator[tuple[list[Hunk], int]]:
    """Changes that share their context, each group with how far those above have moved it."""
    group: list[Hunk] = []
    shift = 0
    for hunk in hunks(was, now):
        if group and hunk.start - group[-1].end > 2 * context:
            yield group, shift
            group, shift = [], shift + _growth(group)
        group.append(hunk)
    if group:
        yield group, shift


def _growth(group: list[Hunk]) -> int:
    return sum(each.growth for each in group)


def _hunk(was: list[bytes], group: list[Hunk], shift: int, context: int) -> Iterator[bytes]:
    first, last = max(group[0].start - context, 0), min(group[-1].end + context, len(was))
    old, new = last - first, last - first + _growth(group)
    yield b"@@ -%d,%d +%d,%d @@\n" % (first + bool(old), old, first + shift + bool(new), new)
    rows: list[bytes] = []
    for hunk in group:
        rows += (b" " + line for line in was[first : hunk.start])
        rows += (b"-" + line for line in was[hunk.start : hunk.end])
        rows += (b"+" + line for line in hunk.lines)
        first = hunk.end
    for row in (*rows, *(b" " + line for line in was[first:last])):
        yield row if row.endswith(b"\n") else row + b"\n\\ No newline at end of file\n"


def sections(diff: str) -> list[str]:
    """Whatever comes before the first file, and then each file's part."""
    return re.split(r"(?m)^(?=diff --git )", diff)


def _files(diff: str) -> Iterator[tuple[str, str]]:
    """Each file's heading and its hunks."""
    for section in filter(None, sections(diff)):
        head, mark, body = section.partition("\n@@")
        yield (f"{head}\n", f"@@{body}") if mark else (section, "")


def counts(diff: str) -> tuple[int, int]:
    """The lines added and removed."""
    bodies = [body for _, body in _files(diff)]
    return sum(each.count("\n+") for each in bodies), sum(each.count("\n-") for each in bodies)


def parts(diff: str) -> list[str]:
    """The whole diff. A file that does not fit goes on under its heading, at a stated line."""
    done, part, size = [], "", 0
    for head, body in _files(diff):
        whole = _size(head + body) <= PART_BYTES
        for piece, lead in [(head + body, "")] if whole else _lines(head, body):
            if size + _size(piece) > PART_BYTES:
                done.append(part)
                part, size = lead, _size(lead)
            part, size = part + piece, size + _size(piece)
    return [*done, part] if part else done


def _lines(head: str, body: str) -> Iterator[tuple[str, str]]:
    """Each line of a long section, with what a part that began at it would need first."""
    yield head, ""
    number, name = 0, head.partition("\n")[0][:1000]
    for line in body.removesuffix("\n").split("\n"):
        hunk = _HUNK.match(line)
        lead = f"{name}\n" + ("" if hunk else f"@@ continued at line {number} of the new file @@\n")
        for start in range(0, max(len(line), 1), LINE_CHARACTERS):
            goes_on = "\\ The line goes on:\n" if start else ""
            yield f"{goes_on}{line[start : start + LINE_CHARACTERS]}\n", lead
        number = int(hunk[1]) if hunk else number + (line[:1] in " +")


def _size(text: str) -> int:
    return len(text.encode("utf-8", "backslashreplace"))
