"""A list with a cursor that follows its item. Only the rows in view are drawn."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

from textual import events
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from reviewtui.tui.context import Context
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.widgets.panel import on_paper

T = TypeVar("T")


class Rows(ScrollView, Generic[T], can_focus=False, inherit_bindings=False):
    def __init__(
        self,
        context: Context,
        key: Callable[[T], Hashable],
        draw: Callable[[LineWriter, T, bool], Sequence[Strip]],
        clicked: Callable[[bool], object],
        row_height: int | Callable[[LineWriter, T], int] = 1,
        id: str | None = None,
    ) -> None:
        """`clicked` is told whether it was a double click."""
        super().__init__(id=id)
        self._drawing, self._key, self._draw, self._clicked = context, key, draw, clicked
        self._row_height = row_height
        self.items: Sequence[T] = ()
        self.index = 0
        self._tops = [0]  # the first line of each row, and the line after the last
        self._width = 0  # that the rows were measured for

    @property
    def current(self) -> T | None:
        return self.items[self.index] if self.items else None

    def show(self, items: Sequence[T]) -> None:
        was, before = self.current, self.index
        self.items = items
        top = self._tops[before]
        self._measure()
        found = None if was is None else self.find(self._key(was))
        self.index = found or 0
        if self._tops[self.index] != top:
            self.call_after_refresh(self._reveal)
        self.refresh()

    def _measure(self) -> None:
        height, writer = self._row_height, self._drawing.writer(self._width)
        if callable(height) and self._width:
            heights = [height(writer, each) for each in self.items]
        else:
            heights = [1 if callable(height) else height] * len(self.items)
        self._tops = [0, *accumulate(heights)]
        self.virtual_size = Size(0, self._tops[-1])

    def _fit(self, width: int) -> None:
        """A column is kept for the scrollbar, or its coming would change the heights again."""
        if width - 1 != self._width and width:
            self._width = width - 1
            self._measure()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._fit(container.width)
        return self._tops[-1]

    def find(self, key: Hashable) -> int | None:
        return next((i for i, each in enumerate(self.items) if self._key(each) == key), None)

    def go_to(self, index: int | None) -> None:
        if index is None:
            return
        before, self.index = self.index, max(min(index, len(self.items) - 1), 0)
        for each in (before, self.index) if self.items else ():
            self.refresh_lines(self._tops[each], self._tops[each + 1] - self._tops[each])
        self._reveal()

    def step(self, by: int) -> None:
        self.go_to(self.index + by)

    def _reveal(self) -> None:
        def around(rows: int) -> Region:
            top = self._tops[max(self.index - rows, 0)]
            return Region(0, top, 1, self._tops[min(self.index + rows + 1, len(self.items))] - top)

        # A row of margin shows what comes next.
        region = around(1) if around(1).height < self.size.height else around(0)
        self.scroll_to_region(region, animate=False, force=True, immediate=True)

    def on_resize(self) -> None:
        self._fit(self.size.width)
        self._reveal()

    def _row_at(self, y: int) -> int:
        return bisect_right(self._tops, y + self.scroll_offset.y) - 1

    def on_click(self, event: events.Click) -> None:
        spot = event.get_content_offset(self)
        if spot and (index := self._row_at(spot.y)) < len(self.items):
            self.go_to(index)
            self._clicked(event.chain > 1)

    def render_line(self, y: int) -> Strip:
        self._fit(self.size.width)  # the first frame comes before the first resize
        if (index := self._row_at(y)) >= len(self.items):
            return on_paper(self, Strip([]))
        width = self._width if callable(self._row_height) else self.scrollable_content_region.width
        lines = self._draw(self._drawing.writer(width), self.items[index], index == self.index)
        return on_paper(self, lines[y + self.scroll_offset.y - self._tops[index]])
