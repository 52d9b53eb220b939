"""The list of all reviews: a view of its own in a narrow pane, and a sidebar in a wide one."""

from collections.abc import Callable, Sequence

from textual.strip import Strip

from reviewtui.core.review.rules.summary import Document
from reviewtui.tui.context import Context
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.render import header
from reviewtui.tui.widgets.rows import Rows


class Reviews(Rows[Document]):
    def __init__(self, context: Context, open_review: Callable[[str], object]) -> None:
        self.active = False
        self._opened: str | None = None

        def draw(pen: LineWriter, review: Document, cursor: bool) -> list[Strip]:
            shown = review["id"] == self._opened
            return header.review_rows(pen, review, context.clock(), cursor and self.active, shown)

        def clicked(_twice: bool) -> None:
            open_review(self.items[self.index]["id"])

        super().__init__(context, lambda each: each["id"], draw, clicked, 2, "reviews")
        self.border_title = "Reviews"

    def list_reviews(self, reviews: Sequence[Document], opened: str | None) -> None:
        self._opened = opened
        self.show(reviews)
