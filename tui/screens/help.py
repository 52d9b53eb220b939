"""The keys and the symbols."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen

from reviewtui.tui import keys
from reviewtui.tui.kit import Kit
from reviewtui.tui.pages import guides
from reviewtui.tui.widgets.bars import KeyBar, Pressed
from reviewtui.tui.widgets.page import Page

_STEPS = {"down": 1, "up": -1, "last": 10**6, "first": -(10**6)}


class Help(ModalScreen[None]):
    BINDINGS = [*keys.bindings()]  # noqa: RUF012

    def __init__(self, kit: Kit) -> None:
        super().__init__()
        self.page, self._bar = Page(kit), KeyBar(kit)
        self.page.show(None, lambda pen: guides.help_page(pen, kit.keys))
        self._bar.offer([("back", "close"), ("down", "scroll")], True, with_help=False)

    def compose(self) -> ComposeResult:
        yield Vertical(self.page, self._bar, classes="dialog")

    def on_pressed(self, event: Pressed) -> None:
        self.action_do(event.command)

    def action_do(self, command: str) -> None:
        if command in _STEPS:
            self.page.scroll_by(_STEPS[command])
        elif command in ("page_down", "mark", "page_up"):
            self.page.turn(-1 if command == "page_up" else 1)
        elif command in ("back", "help", "quit", "open"):
            self.dismiss()
