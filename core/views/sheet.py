"""A change as the rows that a person moves through: the files, then their lines and findings."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from reviewtui.core.text.safe import folded
from reviewtui.core.views.changes import FileView, Gap, Line


class Row(NamedTuple):
    kind: Literal["index", "file", "note", "gap", "code", "finding"]
    file: FileView | None
    line: Line | None = None  # beside `before`, where there are two sides
    before: Line | None = None
    text: str = ""
    n: int = 0  # a finding's number, or a gap's length
    begins: bool = False  # it is the first of a run of changed lines

    @property
    def path(self) -> str:
        return self.file.path if self.file else ""

    @property
    def number(self) -> int:
        """Its line in the new version. For a removed line, that is the one above."""
        line = self.line or self.before
        return line.new if line else 0

    def matches(self, search: str) -> bool:
        if self.kind == "code":
            return any(search in folded(each.text) for each in (self.line, self.before) if each)
        return self.kind == "file" and search in folded(self.path)


def rows_of(
    file: FileView, findings: Mapping[int, int | None], context: int, two_sides: bool
) -> Iterator[Row]:
    """`findings` gives the line of each finding in this file, by its number."""
    at: dict[int, list[int]] = {}
    for n, number in findings.items():
        at.setdefault(number if number and number <= len(file.new) else 0, []).append(n)
    yield Row("file", file)
    yield from (Row("note", file, text=each) for each in file.notes)
    yield from (Row("finding", file, n=n) for n in at.pop(0, ()))
    for changed, run in groupby(file.lines(context, at), _is_changed):
        for index, row in enumerate(_run(file, list(run), changed and two_sides)):
            yield row._replace(begins=True) if changed and not index else row
            if row.line and row.line.sign != "-":
                yield from (Row("finding", file, row.line, n=n) for n in at.get(row.number, ()))


def _is_changed(line: Line | Gap) -> bool:
    return isinstance(line, Line) and line.sign != " "


def _run(file: FileView, run: Sequence[Line | Gap], paired: bool) -> Iterator[Row]:
    if paired and file.old and file.new:
        gone, come = ([e for e in run if isinstance(e, Line) and e.sign == s] for s in "-+")
        yield from (Row("code", file, line, before) for before, line in zip_longest(gone, come))
        return
    for each in run:
        if isinstance(each, Gap):
            yield Row("gap", file, text=each.heading, n=each.length)
        else:
            yield Row("code", file, each)


def place_of(rows: Sequence[Row], was: Row) -> int:
    """Where a row of an earlier sheet is now, or what is nearest to it in its file."""
    best, least = 0, None
    listed = was.kind == "index"
    for index, row in enumerate(rows):
        if row.path == was.path and (row.kind == "index") == listed:
            same = row.kind == was.kind == "finding" and row.n == was.n
            unlike = (row.kind, row.line, row.text) != (was.kind, was.line, was.text)
            distance = (not same, abs(row.number - was.number), unlike)
            if least is None or distance < least:
                best, least = index, distance
    return best
