"""A list beside or above the page of its current item."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.review import Review
from reviewtui.tui.context import Context
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.widgets.page import Page
from reviewtui.tui.widgets.rows import Rows

T = TypeVar("T")


class ListDetail(Widget, Generic[T]):
    class Moved(Message):
        """By the mouse, or by a late result. After a key, the screen knows already."""

    def __init__(
        self, context: Context, checkout: Checkout, key: Callable[[T], Hashable], id: str
    ) -> None:
        super().__init__(id=id, classes="split")
        self.checkout = checkout
        self.review: Review | None = None
        self.rows = Rows(context, key, self.draw_row, self._clicked)
        self.page = Page(context)

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.page

    def draw_row(self, pen: LineWriter, item: T, cursor: bool) -> Sequence[Strip]:
        raise NotImplementedError

    def show_page(self) -> None:
        raise NotImplementedError

    def list_items(self, items: Sequence[T]) -> None:
        self.rows.show(items)
        self.set_class(not items, "-empty")

    @property
    def zoomed(self) -> bool:
        return self.has_class("-zoomed")

    def zoom(self, on: bool) -> None:
        self.set_class(on, "-zoomed")
        self.show_page()

    def step(self, by: int) -> None:
        if self.zoomed or not self.rows.items:
            self.page.scroll_by(by)
        else:
            self.go_to(self.rows.index + by)

    def go_to(self, index: int | None) -> None:
        before = self.rows.index
        self.rows.go_to(index)
        if self.rows.index != before:
            self.show_page()

    def _clicked(self, twice: bool) -> None:
        self.zoom(twice)
        self.post_message(self.Moved())
