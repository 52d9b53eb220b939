"""The Reviews view: a sidebar in a wide pane, and a welcome while there is no review."""

from collections.abc import Sequence
from operator import itemgetter

from textual.strip import Strip
from textual.widget import Widget

from reviewtui.core.review.rules.summary import Document
from reviewtui.tui import pull_request
from reviewtui.tui.actions import Action
from reviewtui.tui.engine_client import Opened
from reviewtui.tui.keys import Handlers
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.render import header, help
from reviewtui.tui.views.base import View
from reviewtui.tui.widgets.bars import Hint
from reviewtui.tui.widgets.page import Page
from reviewtui.tui.widgets.rows import Rows


class ReviewsView(View):
    opener = Action("reviews", "b", "reviews", "Show all reviews")
    is_tab = False
    widget: Rows[Document]

    def build(self) -> None:
        key = itemgetter("id")
        self.widget = Rows(self.context, key, self._row, lambda _: self._open(), 2, "reviews")
        self.widget.border_title = "Reviews"
        self.page, self._pull = Page(self.context, "welcome"), ""

    def opened(self, opened: Opened) -> None:
        if opened.state.review:
            self.widget.go_to(self.widget.find(self.review.id))
        elif not opened.state.reviews:
            self.board.call_after_refresh(self.board.client.apart, pull_request.offer, self._offer)

    def _offer(self, pull: str) -> None:
        if pull:
            self._pull = pull
            self.show()

    def _row(self, writer: LineWriter, row: Document, cursor: bool) -> list[Strip]:
        board, review = self.board, self.board.state.review
        cursor, is_open = cursor and board.view is self, bool(review and review.id == row["id"])
        return header.review_rows(writer, row, board.context.clock(), cursor, is_open)

    def widgets(self) -> Sequence[Widget]:
        return [self.widget, self.page]

    def set_visible(self, visible: bool) -> None:
        for widget in self.widgets():  # the stylesheet decides, since it knows the width
            widget.set_class(visible, "-front")

    def show(self) -> None:
        self.widget.show(self.board.state.reviews)
        if not self.widget.items:
            self.page.show(None, lambda writer: help.welcome(writer, self.checkout, self._pull))

    def actions(self) -> Handlers:
        back = self.board.tab.name if self.board.state.review else self.name
        return super().actions() | {"open": self._open, "back": lambda: self.board.switch(back)}

    def hints(self) -> list[Hint]:
        first = ["open", "start"] if self.widget.items else ["start"]
        return [*first, "back", "quit"] if self.board.state.review else [*first, "quit"]

    def step(self, by: int) -> None:
        self.page.scroll_by(by)  # only one of the two is in sight
        self.widget.step(by)
        if self.widget.index == len(self.widget.items) - 1:
            self.board.client.list_more()

    def turn(self, direction: int) -> None:
        self.step(direction * (max(self.widget.size.height, self.page.size.height) // 2))

    def _open(self) -> None:
        if chosen := self.widget.current:
            self.board.open_review(chosen["id"])
        else:
            self.board.start()
