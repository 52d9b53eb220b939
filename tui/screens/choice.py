"""A question that is answered by picking one of a few options, or by leaving."""

from collections.abc import Callable, Mapping
from typing import Any

from textual.app import App, ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.strip import Strip

from reviewtui.tui import keys
from reviewtui.tui.context import Context
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.widgets.bars import KeyBar, Pressed
from reviewtui.tui.widgets.page import Page
from reviewtui.tui.widgets.panel import Draw
from reviewtui.tui.widgets.rows import Rows


class Choice(ModalScreen[None]):
    CSS_PATH = "dialogs.tcss"
    BINDINGS = [*keys.bindings()]  # noqa: RUF012

    def __init__(
        self,
        context: Context,
        question: Draw,
        options: Mapping[str, Callable[[], object]],
        again: str = "",
    ) -> None:
        """`again` is the command that asked. Where there is one option, its key also says yes."""
        super().__init__()
        self._options = options
        self._yes = ("open", *((again, "keep") if len(options) == 1 else ()))
        self.page, self._bar = Page(context), KeyBar(context)
        self.rows = Rows(context, str, self._row, lambda _: self.action_do("open"))
        self.page.show(None, question)
        self.rows.show(list(options))
        move = ("down", "scroll" if len(options) == 1 else "next")
        self._bar.offer([("open", "yes"), ("back", "not now"), move], True, with_help=False)

    def compose(self) -> ComposeResult:
        yield Vertical(self.page, self.rows, self._bar, classes="dialog")

    def _row(self, pen: LineWriter, option: str, cursor: bool) -> list[Strip]:
        spans = [("▶ " if cursor else "  ", "info"), (option, "bold")]
        return [pen.row(spans, fill="cursor" if cursor else "")]

    def on_pressed(self, event: Pressed) -> None:
        self.action_do(event.command)

    def action_do(self, command: str) -> None:
        if not self.is_active:
            return
        if step := {"down": 1, "up": -1}.get(command):
            self.rows.go_to(self.rows.index + step)
            self.page.scroll_by(step * (len(self._options) == 1))
        elif command in ("page_down", "page_up"):
            self.page.turn(1 if command == "page_down" else -1)
        elif command in (*self._yes, "back", "quit"):
            self.dismiss()
            if command in self._yes and self.rows.current:
                self._options[self.rows.current]()


async def choose(
    app: App[Any],
    context: Context,
    question: Draw,
    options: Mapping[str, Callable[[], object]],
    again: str = "",
) -> None:
    await app.push_screen(Choice(context, question, options, again))
