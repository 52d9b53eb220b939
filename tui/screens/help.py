"""The keys and the symbols."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen

from reviewtui.tui import keys
from reviewtui.tui.context import Context
from reviewtui.tui.render import help
from reviewtui.tui.widgets.bars import KeyBar, Pressed
from reviewtui.tui.widgets.page import Page

_STEPS = {"down": 1, "up": -1, "last": 10**6, "first": -(10**6)}


class Help(ModalScreen[None]):
    CSS_PATH = "dialogs.tcss"
    BINDINGS = [*keys.bindings()]  # noqa: RUF012

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.page, self._bar = Page(context), KeyBar(context)
        self.page.show(None, lambda pen: help.help_page(pen, context.keys))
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
