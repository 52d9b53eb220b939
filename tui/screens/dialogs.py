"""The dialogs: the help, and a question with a few options."""

from collections.abc import Callable, Mapping
from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widget import Widget

from reviewtui.tui.context import Context
from reviewtui.tui.keys import Handlers, moves
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.render import help
from reviewtui.tui.widgets.bars import Hint, KeyBar
from reviewtui.tui.widgets.page import Page
from reviewtui.tui.widgets.panel import Draw
from reviewtui.tui.widgets.rows import Rows

Options = Mapping[str, Callable[[], object]]


class Dialog(ModalScreen[None]):
    CSS_PATH = "dialogs.tcss"

    def __init__(self, context: Context, text: Draw, hints: list[Hint], *below: Widget) -> None:
        super().__init__()
        self.page, self._below, self._bar = Page(context), below, KeyBar(context)
        self.page.show(None, text)
        self._bar.offer(hints, True, with_help=False)

    def compose(self) -> ComposeResult:
        yield Vertical(self.page, *self._below, self._bar, classes="dialog")

    def commands(self) -> Handlers:
        closing: Handlers = {"back": self.dismiss, "quit": self.dismiss}
        return closing | moves(self.page.scroll_by, self.page.turn)

    async def do(self, command: str) -> None:
        if self.is_active and (handler := self.commands().get(command)):
            handler()


class Help(Dialog):
    def __init__(self, context: Context) -> None:
        text = partial(help.help_page, context.keymap)
        super().__init__(context, text, [("back", "close"), ("down", "scroll")])

    def commands(self) -> Handlers:
        own = super().commands()
        return own | {"mark": own["page_down"], "help": self.dismiss, "open": self.dismiss}


class Choice(Dialog):
    def __init__(self, context: Context, question: Draw, options: Options, again: str) -> None:
        """`again` is the command that asked. Where there is one option, its key also says yes."""
        self._options, self._again = options, again
        self.rows = Rows(context, str, self._row, lambda _: self._pick())
        self.rows.show(list(options))
        move = ("down", "scroll" if len(options) == 1 else "next")
        super().__init__(context, question, [("open", "yes"), ("back", "not now"), move], self.rows)

    def _row(self, writer: LineWriter, option: str, cursor: bool) -> list[Strip]:
        spans = [("▶ " if cursor else "  ", "info"), (option, "bold")]
        return [writer.row(spans, fill="cursor" if cursor else "")]

    def commands(self) -> Handlers:
        if len(self._options) == 1:
            return super().commands() | dict.fromkeys(("open", self._again, "keep"), self._pick)
        return super().commands() | moves(self.rows.step, self.page.turn) | {"open": self._pick}

    def _pick(self) -> None:
        if self.is_active:
            self.dismiss()
            if self.rows.current:
                self._options[self.rows.current]()
