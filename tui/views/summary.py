"""The Summary view: the rounds, and the report."""

from reviewtui.tui.actions import Action
from reviewtui.tui.render import summary
from reviewtui.tui.views.base import View
from reviewtui.tui.widgets.page import Page


class SummaryView(View):
    opener = Action("summary", "2", "summary", "Show rounds and the report")

    def build(self) -> None:
        self.widget = self.page = Page(self.context)

    def show(self) -> None:
        review, checkout = self.review, self.checkout
        self.page.show(review.id, lambda writer: summary.page(writer, checkout, review))
