"""The Changes view: rows of any height with a cursor. Only those in sight are ever drawn."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.strip import Strip
from textual.widget import Widget

from reviewtui.core.review.model.review import Review
from reviewtui.core.text.safe import plural
from reviewtui.tui.layout import LineWriter, tail
from reviewtui.tui.render.row import Row as FindingRow
from reviewtui.tui.widgets.panel import on_paper

if TYPE_CHECKING:  # none of these is needed for the first frame
    from reviewtui.core.engine.api.changes import Scope
    from reviewtui.core.views.sheet import Row
    from reviewtui.tui.change_reader import Colouring, Reading, Sheet
    from reviewtui.tui.views.findings.view import FindingsView

CONTEXTS = (3, 10, 40, 10**7)
MARGIN = 3  # lines kept in sight around the cursor
WHEEL = 3


class Changes(Widget):
    def __init__(self, findings: FindingsView) -> None:
        super().__init__(id="changes")
        self._drawing, self._findings = findings.context, findings
        self.review: Review | None = None
        self.scope: Scope | None = None  # None: the whole change
        self.context_step, self.search = 0, ""
        self.sheet: Sheet | None = None
        self.index = self._top = 0
        self._reading: Reading | None = None
        self._colouring: Colouring | None = None
        self._read_at: object = None  # what the sheet depends on, as it was when it was read
        self._screen: list[tuple[int, Strip]] | None = None  # each line, with its row's index
        self._drawn: dict[int, list[Strip]] = {}

    @property
    def rows(self) -> Sequence[Row]:
        return self.sheet.rows if self.sheet else ()

    @property
    def current(self) -> Row | None:
        return self.rows[self.index] if self.rows else None

    @property
    def finding(self) -> int:
        """The number of the finding under the cursor, or 0."""
        return self.current.n if self.current and self.current.kind == "finding" else 0

    @property
    def ready(self) -> bool:
        return self._reading is None and (self._colouring is None or self._colouring.idle)

    def forget(self) -> None:
        """The files may have been edited, so they are read again when they are next shown."""
        self._read_at = None

    def show(self, review: Review) -> None:
        from reviewtui.core.engine.api.changes import Scope
        from reviewtui.tui.change_reader import Reading, Wanted
        from reviewtui.tui.render.sheet import TWO_SIDES

        if self.review is None or self.review.id != review.id:
            self.scope, self.search, self.sheet, self.index, self._top = None, "", None, 0, 0
        self.review = review
        width = self.size.width or self.app.size.width
        wanted = Wanted(self.scope or Scope(), CONTEXTS[self.context_step], width >= TWO_SIDES)
        facts = (review.id, review.number, len(review.writes), len(review.findings), review.outcome)
        if self._read_at != (facts, wanted):
            self._read_at = (facts, wanted)
            self.on_unmount()
            checkout, screenful = self._findings.checkout, max(self.app.size.height - 6, 1)
            self._reading = Reading(checkout, review, wanted, screenful, self._told)
            self._reading.start()
        self._redraw()

    def on_unmount(self) -> None:
        if self._reading:
            self._reading.given_up = True

    def on_resize(self) -> None:
        if self.review:
            self.show(self.review)

    def _told(self, reading: Reading, sheet: Sheet) -> None:
        self.call_later(self._take, reading, sheet)

    def _take(self, reading: Reading, sheet: Sheet) -> None:
        from reviewtui.core.views.sheet import place_of

        # A new version replaces a whole one only when it is whole itself.
        if reading is not self._reading or (self.sheet and self.sheet.whole and not sheet.whole):
            return
        was, above = self.current, self.index - self._top
        self.sheet, self._reading = sheet, None if sheet.whole else reading
        self.index = place_of(sheet.rows, was) if was and self.index else 0
        self._top = max(self.index - above, 0)
        self._redraw()
        self._moved()

    def rescope(self, scope: Scope) -> None:
        assert self.review is not None
        self.scope, self.sheet, self.index, self._top = scope, None, 0, 0
        self.forget()
        self.show(self.review)

    def go_to(self, index: int, to_top: bool = False) -> None:
        self.index = max(min(index, len(self.rows) - 1), 0)
        self._top = self.index if to_top else self._top
        self._redraw(all_rows=False)
        self._moved()

    def _moved(self) -> None:
        if self.finding and self.display:
            self._findings.reveal(self.finding)
        self._findings.board.show_bars()

    def seek(self, wanted: Callable[[Row], object], step: int = 1) -> bool:
        """Move to the next such row, going round the end."""
        rows, count = self.rows, len(self.rows)
        around = ((self.index + step * i) % count for i in range(1, count + 1))
        found = next((index for index in around if wanted(rows[index])), None)
        if found is not None:
            near = abs(found - self.index) < self.size.height  # or the screen need not be drawn
            in_sight = near and any(index == found for index, _ in self._lines()[: -2 * MARGIN])
            self.go_to(found, to_top=not in_sight)
        return found is not None

    def turn(self, direction: int) -> None:
        by = direction * max(len({index for index, _ in self._lines()}) - 2, 1)
        self._top = max(min(self._top + by, len(self.rows) - 1), 0)
        self.go_to(self.index + by)

    def on_mouse_scroll_down(self) -> None:
        self.go_to(self.index + WHEEL)

    def on_mouse_scroll_up(self) -> None:
        self.go_to(self.index - WHEEL)

    def on_click(self, event: events.Click) -> None:
        if 0 < event.y <= len(lines := self._lines()):
            self.go_to(lines[event.y - 1][0])

    def _redraw(self, all_rows: bool = True) -> None:
        self._screen = None
        if all_rows or len(self._drawn) > 2000:
            self._drawn = {}
        self.refresh()

    def _draw(self, index: int) -> list[Strip]:
        from reviewtui.tui.change_reader import Colouring
        from reviewtui.tui.render import sheet

        cursor, row = index == self.index, self.rows[index]
        if not cursor and index in self._drawn:
            return self._drawn[index]
        assert self.review is not None
        if self._colouring is None:
            ready = partial(self.call_later, self._redraw)
            self._colouring = Colouring(ready, self.call_after_refresh)
        writer = self._drawing.writer(self.size.width)
        if row.kind == "finding":
            members = sorted(self._findings.members.get(row.n, ()), key=lambda f: f.n != row.n)
            shown = FindingRow(self.review, members, row.n in self._findings.code_changed)
            lines = list(sheet.of_finding(writer, shown, cursor)) if members else []
        else:
            lines = list(sheet.of_file(writer, row, cursor, self._colouring.of, self.search))
        self._drawn |= {} if cursor else {index: lines}
        return lines

    def _lines(self) -> list[tuple[int, Strip]]:
        if self._screen is None:
            room, self._screen = self.size.height - 1, []
            margin = min(MARGIN, room // 6)
            self._top = min(self._top, max(self.index - margin, 0))
            used, highest = margin, self.index
            while self.rows and highest >= self._top and used <= room:
                used, highest = used + len(self._draw(highest)), highest - 1
            if used > room:
                self._top = min(highest + 2, self.index)
            for index in range(self._top, len(self.rows)):
                if len(self._screen) >= room:
                    break
                self._screen += ((index, line) for line in self._draw(index))
        return self._screen

    def _heading(self, writer: LineWriter) -> Strip:
        """What is shown, and which file the cursor is in."""
        sheet, row = self.sheet, self.current
        name = (f" {self.scope.describe() if self.scope else 'whole change'}", "accent bold")
        if sheet is None or sheet.problem:
            return writer.row([name, (f"  {sheet.problem}", "bad") if sheet else ("  …", "faint")])
        if row and row.file and row.kind != "index":
            count = f"{sheet.files.index(row.file) + 1}/{len(sheet.files)}"
            path = tail(row.path, writer.width - len(name[0]) - len(count) - 5)
            return writer.row([name, (f"  {path}", "")], [(f"{count} ", "faint")], "focus")
        counts = [
            (f" +{sum(each.added for each in sheet.files):,}", "good"),
            (f" -{sum(each.removed for each in sheet.files):,} ", "bad"),
        ]
        files = plural(len(sheet.files), "file") if sheet.files else "no change"
        return writer.row([name, (f"  {files}{'' if sheet.whole else '…'}", "")], counts, "focus")

    def render_line(self, y: int) -> Strip:
        if y == 0:
            return on_paper(self, self._heading(self._drawing.writer(self.size.width)))
        lines = self._lines()
        return on_paper(self, lines[y - 1][1] if y <= len(lines) else Strip([]))
