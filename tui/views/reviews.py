"""The Reviews view: a sidebar in a wide pane, and a welcome while there is no review."""

from collections.abc import Hashable, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import ClassVar, NamedTuple

from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from reviewtui.core.engine.api import overview
from reviewtui.core.engine.api.dashboard import DashboardState, key_of
from reviewtui.core.engine.api.overview import Trouble
from reviewtui.core.errors import Refused
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.store import repositories
from reviewtui.core.text.safe import one_line
from reviewtui.tui import pull_request
from reviewtui.tui.actions import Action, Table
from reviewtui.tui.keys import Handlers
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.messages import Opened
from reviewtui.tui.render import header, help
from reviewtui.tui.screens.dialogs import Options
from reviewtui.tui.views.base import View
from reviewtui.tui.widgets.bars import Hint
from reviewtui.tui.widgets.page import Page
from reviewtui.tui.widgets.rows import Rows


class Heading(NamedTuple):
    title: str
    rows: int | None  # None where the list need not hold them all


Item = Heading | Trouble | Document


def _items(state: DashboardState) -> list[Item]:
    groups: dict[str, Sequence[Item]] = {
        overview.GROUPS[name]: list(rows)
        for name, rows in groupby(state.reviews, itemgetter("group"))
    }
    done = groups.pop(title := overview.GROUPS[overview.DONE], ())
    items: list[Item] = []
    for name, rows in (*groups.items(), ("Cannot be read", state.troubles), (title, done)):
        if rows:
            items += [Heading(name, None if rows is done else len(rows)), *rows]
    return items


def _key(item: Item) -> Hashable:
    if isinstance(item, Trouble):
        return item.repository.home
    return item.title if isinstance(item, Heading) else key_of(item)


class ReviewRows(Rows[Item]):
    """The cursor passes over the headings."""

    def show(self, items: Sequence[Item]) -> None:
        super().show(items)
        self.index = max(self.index, 1) if items else 0

    def go_to(self, index: int | None) -> None:
        if index is not None and self.items:
            index = max(min(index, len(self.items) - 1), 1)
            if isinstance(self.items[index], Heading):
                index += -1 if index == self.index - 1 else 1
        super().go_to(index)


class ReviewsView(View):
    opener = Action("reviews", "b", "reviews", "Show all reviews")
    keys: ClassVar[Table] = {
        "View": (Action("repositories", "0", "all repos", "List all repositories, or one"),),
    }
    is_tab = False
    widget: ReviewRows

    def build(self) -> None:
        self.widget = ReviewRows(
            self.context, _key, self._row, lambda _: self._open(), 2, "reviews"
        )
        self.page, self._pull = Page(self.context, "welcome"), ""

    def opened(self, opened: Opened) -> None:
        state, client = opened.state, self.board.client
        if state.review:
            self.widget.go_to(self.widget.find((self.review.id, self.checkout.home)))
        elif state.line and not state.reviews:
            offer = partial(client.apart, self.checkout, pull_request.offer, self._offer)
            self.board.call_after_refresh(offer)

    def _offer(self, pull: str) -> None:
        if pull:
            self._pull = pull
            self.show()

    def _row(self, writer: LineWriter, item: Item, cursor: bool) -> list[Strip]:
        board, cursor = self.board, cursor and self.board.view is self
        if isinstance(item, Heading):
            count = [(f"{item.rows} ", "faint")] if item.rows else []
            return list(writer.heading(f" {item.title}", count))
        if isinstance(item, Trouble):
            return header.trouble_rows(writer, item, cursor)
        now, state = board.context.clock(), board.state
        return header.review_rows(writer, item, now, cursor, state.is_open(item), state.everywhere)

    def widgets(self) -> Sequence[Widget]:
        return [self.widget, self.page]

    def set_visible(self, visible: bool) -> None:
        for widget in self.widgets():  # the stylesheet decides, since it knows the width
            widget.set_class(visible, "-front")

    def show(self) -> None:
        state = self.board.state
        title = "All repositories" if state.everywhere else f"Reviews of {state.repository}"
        self.widget.border_title = Content(one_line(title))
        self.widget.show(_items(state))
        if self.widget.items:
            return
        if state.everywhere:
            self.page.show(None, help.welcome_to_all)
        elif line := state.line:
            self.page.show(None, lambda writer: help.welcome(writer, line.reader, self._pull))

    def actions(self) -> Handlers:
        back = self.board.tab.name if self.board.state.review else self.name
        return super().actions() | {
            "open": self._open,
            "back": lambda: self.board.switch(back),
            "next_open": self._open_next,
            "repositories": self.board.rescope,
        }

    def hints(self) -> list[Hint]:
        state = self.board.state
        first: list[Hint] = ["open", "start"] if self.widget.items else ["start"]
        first.append(("repositories", "this repo") if state.everywhere else "repositories")
        return [*first, "back", "quit"] if state.review else [*first, "quit"]

    def step(self, by: int) -> None:
        self.page.scroll_by(by)  # only one of the two is in sight
        self.widget.step(by)
        if self.widget.index == len(self.widget.items) - 1:
            self.board.client.list_more()

    def turn(self, direction: int) -> None:
        self.step(direction * (max(self.widget.size.height, self.page.size.height) // 2))

    def _open_next(self) -> None:
        if self.board.open_next():
            return
        if not any(row["group"] == overview.NEEDS_YOU for row in self.board.state.reviews):
            raise Refused("No review needs you now.")
        self.board.switch("findings")  # it is the open one

    def _open(self) -> None:
        chosen = self.widget.current
        if isinstance(chosen, Trouble):
            forget = partial(self._forget, chosen.repository.home)
            options: Options = {
                "Leave it on the list": lambda: None,
                "Take it off the list": forget,
            }
            self.board.choose(lambda writer: writer.prose(chosen.message), options)
        elif isinstance(chosen, dict):
            self.board.open_review(*key_of(chosen))
        else:
            self.board.start()

    def _forget(self, home: str) -> None:
        self.board.client.read(partial(repositories.forget, home))
