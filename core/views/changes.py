"""One file of a change as a person reads it: its lines, and who wrote each."""

import stat
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reviewtui.core.text import merge
from reviewtui.core.text.decode import source_text

UNKNOWN = -1  # in place of a finding's number: no fix accounts for the line
_Origin = tuple[int | None, int]  # a line's index in the old version, and whose fix wrote it


class Version(NamedTuple):
    mode: int  # as git writes it
    data: bytes | None  # None: it may not be read, or was not kept

    @property
    def lines(self) -> list[bytes] | None:
        """In UTF-8, whatever the file's encoding. None if it is no text."""
        text = None if self.data is None else source_text(self.data)
        return None if text is None else merge.split(text.encode("utf-8", "replace"))


class Revision(NamedTuple):
    """A state that a file passed through between the two sides."""

    data: bytes
    by: int  # a finding's number, UNKNOWN, or 0 for the change as it was first sent
    undo: bool = False


class FileChange(NamedTuple):
    path: str
    old: Version | None  # None: the file is not there
    new: Version | None
    renamed_from: str = ""
    left_out: str = ""  # why the reviewer did not get it
    revisions: tuple[Revision, ...] = ()  # the last one is `new`

    @property
    def readable(self) -> bool:
        return all(each.data is not None for each in (self.old, self.new) if each)


class Line(NamedTuple):
    sign: str  # "+", "-" or " "
    old: int  # its number; on the side that lacks it, the number of the line above
    new: int
    text: str
    by: int = 0
    partner: str | None = None  # the line that it replaces, or that replaces it


class Gap(NamedTuple):
    """Unchanged lines that are not shown."""

    length: int
    heading: str  # the definition that the next line is in


class FileView:
    def __init__(self, change: FileChange) -> None:
        self.change, self.path = change, change.path
        old, new = (each.lines if each else [] for each in (change.old, change.new))
        self.is_text = old is not None and new is not None
        self.old, self.new = (old, new) if old is not None and new is not None else ([], [])
        self._hunks = merge.hunks(self.old, self.new)
        self.added = sum(len(each.lines) for each in self._hunks)
        self.removed = sum(each.end - each.start for each in self._hunks)
        self._writers, self._removers = _blame(self.old, change.revisions if self.is_text else ())
        self.writers = {*self._writers.values(), *self._removers.values()}

    @property
    def letter(self) -> str:
        """As `git status` has it. A file with findings but no change has none."""
        change = self.change
        if not (change.old and change.new):
            return "D" if change.old else "A" if change.new else "·"
        same = change.old == change.new and change.readable
        return "R" if change.renamed_from else "·" if same else "M"

    @property
    def notes(self) -> list[str]:
        """What its lines do not show."""
        change, old, new = self.change, self.change.old, self.change.new
        found = [change.renamed_from and f"Renamed from {change.renamed_from}."]
        if old and new and old.mode != new.mode:
            found.append(f"Its mode changed from {old.mode:o} to {new.mode:o}.")
        if (last := new or old) and stat.S_ISLNK(last.mode):
            found.append("A symbolic link.")
        if change.left_out:
            found.append(f"Left out of the review: {change.left_out}.")
        if not change.readable:
            found.append("Its content is not shown" + "." if change.left_out else _UNKEPT)
        elif not self.is_text:
            sizes = (f"{len(each.data or b''):,}" for each in (old, new) if each)
            found.append(f"A binary file of {' bytes, now '.join(sizes)} bytes.")
        elif not self._hunks and old and new and old.data != new.data:
            found.append("Only its encoding changed.")
        elif not self._hunks and not (old and new):
            found.append("An empty file.")
        return list(filter(None, found))

    def lines(self, context: int, also: Iterable[int] = ()) -> Iterator[Line | Gap]:
        """Each change, and each line of the new version in `also`, with the lines around it."""
        wanted = {n for line in also for n in range(line - context - 1, line + context)}
        at = shift = 0
        end = merge.Hunk(len(self.old), len(self.old), ())
        for hunk in (*self._hunks, end):
            first = at + context if at > 0 or shift > 0 else at
            last = hunk.start if hunk is end else hunk.start - context
            shown = {*range(at, min(first, hunk.start)), *range(max(last, at), hunk.start)}
            shown |= {n - shift for n in wanted if at <= n - shift < hunk.start}
            for i in (*sorted(shown), hunk.start):
                if i > at:
                    yield Gap(i - at, self._heading(i + shift) if i < len(self.old) else "")
                if i < hunk.start:
                    yield Line(" ", i + 1, i + shift + 1, _text(self.old[i]))
                at = i + 1
            yield from self._changed(hunk, shift)
            at, shift = hunk.end, shift + len(hunk.lines) - (hunk.end - hunk.start)

    def _changed(self, hunk: merge.Hunk, shift: int) -> Iterator[Line]:
        gone, come = self.old[hunk.start : hunk.end], hunk.lines
        # A line's end is shown only where it is what changed.
        ends = [each.rstrip(b"\r\n") for each in gone] == [each.rstrip(b"\r\n") for each in come]
        was, now = ([_text(each, ends) for each in side] for side in (gone, come))
        above = hunk.start + shift
        for i, text in enumerate(was):
            by = self._removers.get(hunk.start + i, 0)
            yield Line("-", hunk.start + i + 1, above, text, by, now[i] if i < len(now) else None)
        for i, text in enumerate(now):
            by = self._writers.get(above + i, 0)
            yield Line("+", hunk.end, above + i + 1, text, by, was[i] if i < len(was) else None)

    def _heading(self, index: int) -> str:
        """As git finds it: the nearest line above that begins with a letter."""
        above = reversed(self.new[max(index - 500, 0) : index])
        return _text(next((each for each in above if each[:1].isalpha()), b""))


_UNKEPT = "Its content is not shown: one side is too large, or was not kept."


def _text(line: bytes, with_end: bool = False) -> str:
    text = line.decode()
    if not with_end:
        return text.removesuffix("\n").removesuffix("\r")
    return text[:-1].replace("\r", "␍") if text.endswith("\n") else f"{text} (no newline)"


def _blame(
    old: list[bytes], revisions: Sequence[Revision]
) -> tuple[dict[int, int], dict[int, int]]:
    """Who wrote the new version's lines, and who removed the old one's, by their indexes."""
    if not any(each.by for each in revisions):
        return {}, {}
    lines, removers = old, {}
    origins: list[_Origin] = [(i, 0) for i in range(len(old))]
    taken: dict[tuple[int, bytes], list[_Origin]] = {}  # what an undo of each fix brings back
    for data, by, undo in revisions:
        following = Version(0, data).lines or []
        for start, end, come in reversed(merge.hunks(lines, following)):
            for line, origin in reversed([*zip(lines[start:end], origins[start:end], strict=True)]):
                if origin[0] is not None:
                    removers[origin[0]] = by
                if not undo:
                    taken.setdefault((by, line), []).append(origin)
            back = (taken.get((by, line)) if undo else None for line in reversed(come))
            fresh = (None, 0 if undo else by)
            origins[start:end] = [each.pop(0) if each else fresh for each in back][::-1]
        lines = following
    kept = {index for index, _ in origins}
    writers = {i: by for i, (_, by) in enumerate(origins) if by}
    return writers, {i: by for i, by in removers.items() if by and i not in kept}
