"""Turning text into lines of a given width. All that is drawn passes here, and is made safe."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from textual.strip import Strip

from reviewtui.core.text.safe import safe
from reviewtui.tui.theme import Styles

Span = tuple[str, str]  # text, and its roles
Spans = Sequence[Span]
Lines = Iterator[Strip]

_INLINE_CODE = re.compile(r"(`[^`\n]+`)")
BULLET = re.compile(r" *(?:[-*•] |\d+[.)] )?")
_CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60"
_WORD = rf" *(?:[{_CJK}][、。，．）」』ー！？]?|[^ {_CJK}]+) *| +"  # slow to compile
_ASCII_WORD = r" *[^ ]+ *| +"
_PIECE = 8000  # characters wrapped at a time, so that a huge paragraph shows its start at once


def _flat(text: str) -> str:
    return safe(text).replace("\n", "␊").replace("\t", "    ")


def _breaks(text: str, room: int) -> list[int]:
    """Where lines begin. Rich breaks only at spaces, which Japanese does not have."""
    breaks, used = [], 0
    for word in re.finditer(_ASCII_WORD if text.isascii() else _WORD, text):
        start, body = word.start(), word[0].rstrip(" ")
        if used and used + cell_len(body) > room:
            breaks.append(start)
            used = 0
        *folded, last = chop_cells(body, room) if cell_len(body) > room else [body]
        for part in folded:
            start += len(part)
            breaks.append(start)
        used += cell_len(last) + len(word[0]) - len(body)
    return breaks


def _divided(parts: Sequence[Segment], breaks: Sequence[int]) -> Iterator[list[Segment]]:
    """A line for each break, and one more. Breaks count characters, where Rich's count cells."""
    line: list[Segment] = []
    start, ends = 0, deque(breaks)
    for text, style, _ in parts:
        taken = 0
        while ends and ends[0] < start + len(text):
            if (end := ends.popleft() - start) > taken:
                line.append(Segment(text[taken:end], style))
            yield line
            line, taken = [], end
        line.append(Segment(text[taken:], style))
        start += len(text)
    yield line


def first_line(text: str, room: int) -> str:
    """The part of a text that is on its first line, when it is wrapped."""
    return text[: next(iter(_breaks(text, room)), None)]


def width_of(spans: Spans) -> int:
    return sum(cell_len(_flat(text)) for text, _ in spans)


def tail(text: str, width: int) -> str:
    """The end of a text, as for a path, whose last part says most."""
    text = _flat(text)
    if cell_len(text) <= width:
        return text
    text = text[-width:]
    while text and cell_len(text) >= width:
        text = text[1:]
    return f"…{text}"


class LineWriter:
    def __init__(self, width: int, styles: Styles, key: Callable[[str], str]) -> None:
        self.width, self._styles, self.key = max(width, 8), styles, key
        self._most_right = self.width * 3 // 4

    def narrowed(self, width: int) -> "LineWriter":
        return LineWriter(width, self._styles, self.key)

    def blank(self) -> Strip:
        return Strip([], 0)

    def row(self, left: Spans, right: Spans = (), fill: str = "", gap: Span = (" ", "")) -> Strip:
        """One line. `left` is cut short to make room for `right`."""
        end = self._cropped(right, self._most_right, fill)
        room = self.width - sum(each.cell_length for each in end)
        start = self._cropped(left, room - bool(end), fill)
        spare = room - sum(each.cell_length for each in start)
        middle = Segment(gap[0] * spare, self._styles.style(f"{gap[1]} {fill}"))
        return Strip([*start, middle, *end], self.width)

    def _cropped(self, spans: Spans, room: int, fill: str) -> list[Segment]:
        segments: list[Segment] = []
        for index, (raw, roles) in enumerate(spans):
            text, style = _flat(raw[: room * 4 + 1]), self._styles.style(f"{roles} {fill}")
            length = cell_len(text)
            if length > room or (length == room and any(t for t, _ in spans[index + 1 :])):
                return [*segments, Segment(f"{set_cell_size(text, max(room - 1, 0))}…", style)]
            segments.append(Segment(text, style))
            room -= length
        return segments

    def pair(self, left: Spans, right: Spans, indent: int = 0) -> Lines:
        """Side by side where they fit, else one under the other."""
        if width_of(left) + width_of(right) < self.width and width_of(right) <= self._most_right:
            yield self.row(left, right)
        else:
            yield from self.wrapped(left)
            yield from self.wrapped(right, [(" " * indent, "")]) if right else ()

    def wrapped(self, spans: Spans, lead: Spans = (), fill: str = "", bar: bool = False) -> Lines:
        """One paragraph. It hangs beside `lead`, which with `bar` is on every line."""
        first = self._cropped(lead, self.width // 2, fill)
        margin, ground = sum(each.cell_length for each in first), self._styles.style(fill)
        parts = [Segment(_flat(t), self._styles.style(f"{fill} {r}")) for t, r in spans if t]
        text, room = "".join(each.text for each in parts), self.width - margin
        for line in _divided(parts, _breaks(text, room)) if cell_len(text) > room else [parts]:
            yield Strip([*first, *line]).adjust_cell_length(self.width, ground)
            first = first if bar else [Segment(" " * margin, ground)]

    def prose(self, text: str, roles: str = "", lead: Spans = (), bar: bool = False) -> Lines:
        """Text as it was written. Markdown stays literal, with its code picked out by colour."""
        fenced, hanging = False, lead if bar else [(" " * width_of(lead), "")]
        for line in text.strip().replace("\r\n", "\n").split("\n"):
            fence = line.lstrip().startswith("```")
            fenced ^= fence
            bullet = found[0][:12] if (found := BULLET.match(line)) else ""
            for start in range(len(bullet), max(len(line), len(bullet) + 1), _PIECE):
                parts = _INLINE_CODE.split(line[start : start + _PIECE])
                spans = [
                    (part, "faint" if fence else "info" if index % 2 or fenced else roles)
                    for index, part in enumerate(parts)
                ]
                yield from self.wrapped(spans, lead if bar else [*lead, (bullet, roles)], bar=bar)
                lead = hanging

    def quote(self, text: str, role: str) -> Lines:
        yield from self.prose(text, lead=[("▎", role), (" ", "")], bar=True)

    def heading(self, title: str, right: Spans = ()) -> Lines:
        yield self.blank()
        end = [(" ", ""), *right] if right else ()
        yield self.row([(f"{title} ", "faint bold")], end, gap=("─", "rule"))

    def offer(self, command: str, what: str) -> Lines:
        lead = [("▸ ", "info"), (f"{self.key(command)}  ", "info bold")]
        yield from self.wrapped([(what, "")], lead)
