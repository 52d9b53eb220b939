"""What every view has. The dashboard knows a view only by this."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from textual.strip import Strip
from textual.widget import Widget

from reviewtui.core.engine.api.dashboard import DashboardState
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.review import Review
from reviewtui.core.views.models import ReviewView
from reviewtui.tui import copying
from reviewtui.tui.actions import Action, Table
from reviewtui.tui.keys import Handlers, moves
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.messages import Opened
from reviewtui.tui.widgets.bars import Hint
from reviewtui.tui.widgets.page import Page
from reviewtui.tui.widgets.rows import Rows

if TYPE_CHECKING:
    from reviewtui.tui.screens.dashboard import Dashboard

T = TypeVar("T")


class View:
    opener: ClassVar[Action]  # the key that shows it; its id is the view's name
    keys: ClassVar[Table] = {}  # its own; here they win over the dashboard's and other views'
    is_tab: ClassVar[bool] = True  # a tab shows the open review; any other view needs none
    needs_repository: ClassVar[bool] = False  # among all of them, it is the open review's
    widget: Widget
    page: Page  # what the keys that move scroll, unless `step` and `turn` are overridden

    def __init__(self, board: Dashboard) -> None:
        self.board, self.name = board, self.opener.id
        self.context = board.context
        self.build()

    def build(self) -> None:
        """Make `widget`. The views before this one in the list are in `board.views` already."""
        raise NotImplementedError

    @property
    def checkout(self) -> Checkout:
        return self.board.client.reader

    @property
    def review(self) -> Review:
        assert self.board.state.review is not None
        return self.board.state.review

    def show(self) -> None:
        """Draw `board.state`. A tab is asked only while it is in sight."""
        raise NotImplementedError

    def actions(self) -> Handlers:
        """What each command does here, now."""
        home = partial(self.board.switch, "findings" if self.board.state.review else "reviews")
        own: Handlers = {"open": home, "back": home, "copy": partial(copying.copy, self.board)}
        return own | moves(self.step, self.turn)

    def hints(self) -> list[Hint]:
        """What the key bar offers, the most useful first."""
        return [*self.next_steps(), ("down", "scroll"), "findings", "copy", "reviews", "quit"]

    def next_steps(self) -> list[Hint]:
        """The hints for the review as a whole."""
        unheard = any(work.live and work.stage == "queued" for work in self.board.state.work)
        hints: list[Hint] = ["wake"] if unheard else []
        if self.review.settings.target.pull:
            hints.append("publish")
        steps = ReviewView(
            self.review, checkout_gone=self.board.state.checkout_gone
        ).standing.actions
        return [*hints, *(name for name, _ in steps if name != "findings")]

    def note(self) -> str:
        """A few words beside the tabs."""
        return ""

    def widgets(self) -> Sequence[Widget]:
        return [self.widget]

    def set_visible(self, visible: bool) -> None:
        self.widget.display = visible

    def opened(self, opened: Opened) -> None:
        """The dashboard has started, or has opened another review."""

    def changed(self, before: DashboardState) -> None:
        """The state has changed while this view is in front."""

    def take_over(self, command: str) -> object:
        """One of its own keys was pressed in a view that has no use for it."""
        self.board.switch(self.name)
        return self.actions()[command]()

    def step(self, by: int) -> None:
        self.page.scroll_by(by)

    def turn(self, direction: int) -> None:
        self.page.turn(direction)


class ListView(View, Generic[T]):
    """A list beside or above the page of its current item, which can be opened in full."""

    shown: Review | None = None  # the review that is listed
    key_of: Callable[[T], Hashable]  # the cursor follows the item with this key

    def build(self) -> None:
        self.rows = Rows(self.context, self.key_of, self.draw_row, self.zoom, self.height_of)
        self.page = Page(self.context)
        self.widget = Widget(self.rows, self.page, classes="split")

    def draw_row(self, writer: LineWriter, item: T, cursor: bool) -> Sequence[Strip]:
        raise NotImplementedError

    def height_of(self, writer: LineWriter, item: T) -> int:
        return 1

    def show_page(self) -> None:
        raise NotImplementedError

    def list_items(self, items: Sequence[T]) -> None:
        self.rows.show(items)
        self.widget.set_class(not items, "-empty")

    @property
    def zoomed(self) -> bool:
        return self.widget.has_class("-zoomed")

    def zoom(self, on: bool) -> None:
        self.widget.set_class(on, "-zoomed")
        self.show_page()
        self.board.show_bars()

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

    def actions(self) -> Handlers:
        own = super().actions() | {"open": partial(self.zoom, not self.zoomed)}
        return own | {"back": own["open"]} if self.zoomed else own
