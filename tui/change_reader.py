"""Reading a change for the Changes view, and colouring its files, both behind the UI."""

from __future__ import annotations

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import NamedTuple

from reviewtui.core.engine import queries
from reviewtui.core.engine.api import changes
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.review import Review
from reviewtui.core.views.changes import FileView, Line
from reviewtui.core.views.sheet import Row, rows_of
from reviewtui.tui.layout import Span
from reviewtui.tui.messages import explain
from reviewtui.tui.render import code

NEWS_SECONDS = 0.15
MOST_COLOURED = 300_000  # characters of a file
KEPT_SIDES = 24


class Wanted(NamedTuple):
    scope: changes.Scope
    context: int
    two_sides: bool


class Sheet(NamedTuple):
    rows: Sequence[Row] = ()
    files: Sequence[FileView] = ()
    whole: bool = False
    problem: str = ""


class Reading(threading.Thread):
    """`tell` gets the sheet as it grows, in this thread."""

    def __init__(
        self,
        checkout: Checkout,
        review: Review,
        wanted: Wanted,
        screenful: int,
        tell: Callable[[Reading, Sheet], object],
    ) -> None:
        super().__init__(daemon=True)
        self._checkout, self._review, self._tell = checkout, review, tell
        self.wanted, self._screenful, self.given_up = wanted, screenful, False
        self._files: list[FileView] = []
        self._body: list[Row] = []

    def run(self) -> None:
        try:
            self._read()
        except Exception as error:  # shown in the view, beside what could be read
            self._tell(self, self._sheet(True)._replace(problem=explain(error)))

    def _read(self) -> None:
        review, (scope, context, two_sides) = self._review, self.wanted
        shown = [each for each in review.shown_findings if scope.fix in (None, each.n)]
        also = {each.claim.file or "" for each in shown if scope == changes.Scope()} - {""}
        read = map(FileView, changes.files(self._checkout, review, scope, also))
        first = list(islice(read, self._screenful))
        if len(first) == self._screenful:  # their list fills the screen, so their lines can wait
            self._tell(self, Sheet([Row("index", each) for each in first], first))
            time.sleep(0.04)  # let the UI's thread draw
        told = time.monotonic()
        for file in chain(first, read):
            if self.given_up:
                return
            now, ledger = file.change.new and file.change.new.data, self._checkout.ledger
            here = (each for each in shown if each.claim.file == file.path)
            lines = {each.n: queries.line_in(ledger, each, now) for each in here}
            self._files.append(file)
            self._body += rows_of(file, lines, context, two_sides)
            if len(self._files) > len(first) and time.monotonic() - told > NEWS_SECONDS:
                self._tell(self, self._sheet(False))
                told = time.monotonic()
        self._tell(self, self._sheet(True))

    def _sheet(self, whole: bool) -> Sheet:
        rows = [Row("index", each) for each in self._files]
        if whole and self.wanted.scope == changes.Scope():
            paths = {each.path for each in self._files}
            elsewhere = (f for f in self._review.shown_findings if f.claim.file not in paths)
            rows += (Row("finding", None, n=each.n) for each in elsewhere)
        return Sheet([*rows, *self._body], tuple(self._files), whole)


class Colouring:
    """A file is coloured whole, since a line alone does not say that it is inside a string."""

    def __init__(self, ready: Callable[[], object], after_frame: Callable[..., object]) -> None:
        """`ready` is called once all that was asked for is coloured."""
        self._after_frame = after_frame  # or the lexer would slow the drawing that has asked
        self._ready, self._thread = ready, ThreadPoolExecutor(1)
        self._sides: OrderedDict[tuple[FileView, bool], list[list[Span]] | None] = OrderedDict()

    @property
    def idle(self) -> bool:
        return None not in list(self._sides.values())

    def of(self, file: FileView, line: Line) -> Sequence[Span]:
        old = line.sign == "-"
        if (key := (file, old)) not in self._sides:
            self._sides[key] = None
            self._after_frame(self._thread.submit, self._colour, key)
            if len(self._sides) > KEPT_SIDES:
                self._sides.popitem(last=False)
        self._sides.move_to_end(key)
        lines, index = self._sides[key] or [], (line.old if old else line.new) - 1
        return lines[index] if index < len(lines) else ()

    def _colour(self, key: tuple[FileView, bool]) -> None:
        file, old = key
        source = b"".join(file.old if old else file.new).decode()
        wanted = key in self._sides and len(source) <= MOST_COLOURED
        source = source.replace("\r\n", "\n").replace("\r", " ")
        lines = code.coloured(code.lexer_for(file.path), source) if wanted else []
        if key in self._sides:
            self._sides[key] = lines
        if self.idle:
            self._ready()
