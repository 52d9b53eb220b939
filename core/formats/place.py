"""A file and its lines, from text that is known to give them."""

import re
from typing import NamedTuple

from reviewtui.core.formats.severity import Rating
from reviewtui.core.review.model.claim import Claim

RANGE = (
    r"[~≈]?L?(?P<line>\d{1,9})(?!\d)(?::\d{1,4}(?!\d))?"
    r"(?:(?:[-–—~〜～]|\s[-–]\s|\.\.|\sto\s)L?(?P<end>\d{1,9})(?!\d))?"
)
_SPAN = re.compile(RANGE)
_SPLIT = re.compile(rf"(?P<file>.+?)(?:[:：]|#(?=L)){RANGE}(?:[,:]\s?[\d,\s–-]*|\+)?")


class Place(NamedTuple):
    file: str | None = None
    line: int | None = None
    end_line: int | None = None
    span: tuple[int, int] = (0, 0)  # where in the text it was written

    def claim(self, rating: Rating, title: str, body: str) -> Claim:
        severity, title = rating.severity, title or "Untitled finding"
        return Claim(severity, title, body, self.file, self.line, self.end_line, rating.label)


def split_place(written: str) -> Place:
    """Text that is known to be one location, whatever characters its path holds."""
    found = _SPLIT.fullmatch(written) if len(written) < 1000 else None
    return place_at(found["file"], found) if found else Place(written or None)


def line_range(written: str) -> Place:
    """The first line or range in text that is known to give one."""
    return place_at(None, _SPAN.search(written[:200]))


def place_at(file: str | None, numbers: re.Match[str] | None) -> Place:
    if numbers is None:
        return Place(file)
    return spanning(file, int(numbers["line"] or 0), int(numbers["end"] or 0))


def spanning(file: str | None, line: int | None, end: int | None) -> Place:
    """Line 0 is no line, and an end counts only where it is not before its line."""
    return Place(file, line or None, end if line and end and end >= line else None)
