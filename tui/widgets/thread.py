"""The thread: every message of a review, with its gist or its raw text."""

from textual.strip import Strip

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.review import Review
from reviewtui.core.views import thread
from reviewtui.tui.context import Context
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.render import thread as thread_page
from reviewtui.tui.widgets.list_detail import ListDetail


class Thread(ListDetail[thread.Message]):
    def __init__(self, context: Context, checkout: Checkout) -> None:
        super().__init__(context, checkout, lambda each: each.key, "thread")

    def show(self, review: Review) -> None:
        other = self.review is None or self.review.id != review.id
        self.review = review
        self.list_items(thread.messages(review))
        if other:
            self.remove_class("-zoomed")
            self.rows.go_to(len(self.rows.items))
        self.show_page()

    def draw_row(self, pen: LineWriter, item: thread.Message, cursor: bool) -> list[Strip]:
        return [thread_page.row(pen, item, cursor)]

    def show_page(self) -> None:
        review, message, checkout = self.review, self.rows.current, self.checkout
        if review is None or message is None:
            self.page.show(None, lambda pen: pen.prose("No message has been sent.", "faint"))
        elif self.zoomed and message.call:
            self.page.show(
                (review.id, message.key, "raw"),
                lambda pen: thread_page.raw(pen, checkout, message),
            )
        else:
            self.page.show(
                (review.id, message.key),
                lambda pen: thread_page.page(pen, checkout, review, message),
            )
