"""A list with a cursor that follows its item. Only the rows in view are drawn."""

from collections.abc import Callable, Hashable, Sequence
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
        row_height: int = 1,
        id: str | None = None,
    ) -> None:
        """`clicked` is told whether it was a double click."""
        super().__init__(id=id)
        self._drawing, self._key, self._draw, self._clicked = context, key, draw, clicked
        self._row_height = row_height
        self.items: Sequence[T] = ()
        self.index = 0

    @property
    def current(self) -> T | None:
        return self.items[self.index] if self.items else None

    def show(self, items: Sequence[T]) -> None:
        was, before = self.current, self.index
        self.items = items
        self.virtual_size = Size(0, len(items) * self._row_height)
        found = None if was is None else self.find(self._key(was))
        self.index = found or 0
        if self.index != before:
            self.call_after_refresh(self._reveal)
        self.refresh()

    def find(self, key: Hashable) -> int | None:
        return next((i for i, each in enumerate(self.items) if self._key(each) == key), None)

    def go_to(self, index: int | None) -> None:
        if index is None:
            return
        height, before = self._row_height, self.index
        self.index = max(min(index, len(self.items) - 1), 0)
        for each in (before, self.index):
            self.refresh_lines(each * height, height)
        self._reveal()

    def step(self, by: int) -> None:
        self.go_to(self.index + by)

    def _reveal(self) -> None:
        # A row of margin shows what comes next.
        height = self._row_height
        margin = height if self.size.height >= 4 * height else 0
        region = Region(0, max(self.index * height - margin, 0), 1, height + 2 * margin)
        self.scroll_to_region(region, animate=False, force=True, immediate=True)

    def on_resize(self) -> None:
        self._reveal()

    def on_click(self, event: events.Click) -> None:
        spot = event.get_content_offset(self)
        index = (spot.y + self.scroll_offset.y) // self._row_height if spot else len(self.items)
        if index < len(self.items):
            self.go_to(index)
            self._clicked(event.chain > 1)

    def render_line(self, y: int) -> Strip:
        index, line = divmod(y + self.scroll_offset.y, self._row_height)
        if index >= len(self.items):
            return on_paper(self, Strip([]))
        writer = self._drawing.writer(self.scrollable_content_region.width)
        return on_paper(self, self._draw(writer, self.items[index], index == self.index)[line])
