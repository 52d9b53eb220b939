"""The Thread view: every message of a review, with its gist or its raw text."""

from operator import attrgetter

from textual.strip import Strip

from reviewtui.core.views import thread
from reviewtui.tui import copying
from reviewtui.tui.actions import Action
from reviewtui.tui.keys import Handlers
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.render import thread as thread_page
from reviewtui.tui.views.base import ListView
from reviewtui.tui.widgets.bars import Hint


class ThreadView(ListView[thread.Post]):
    opener = Action("thread", "3", "thread", "Show the messages")
    key_of = attrgetter("key")

    def hints(self) -> list[Hint]:
        here = [("open", "gist"), ("down", "scroll")] if self.zoomed else [("open", "raw text")]
        return [*self.next_steps(), *here, "findings", "copy", "reviews", "quit"]

    def actions(self) -> Handlers:
        return super().actions() | {"copy": lambda: copying.copy(self.board, (), self.rows.current)}

    def show(self) -> None:
        other = self.shown is None or self.shown.id != self.review.id
        self.shown = review = self.review
        self.list_items(thread.messages(review))
        if other:
            self.widget.remove_class("-zoomed")
            self.rows.go_to(len(self.rows.items))
        self.show_page()

    def draw_row(self, writer: LineWriter, item: thread.Post, cursor: bool) -> list[Strip]:
        return [thread_page.row(writer, item, cursor)]

    def show_page(self) -> None:
        review, message, checkout = self.shown, self.rows.current, self.checkout
        if review is None or message is None:
            self.page.show(None, lambda writer: writer.prose("No message has been sent.", "faint"))
        elif self.zoomed and message.call:
            subject = (review.id, message.key, "raw")
            self.page.show(subject, lambda w: thread_page.raw(w, checkout, message))
        else:
            gist = (review.id, message.key)
            self.page.show(gist, lambda w: thread_page.page(w, checkout, review, message))
