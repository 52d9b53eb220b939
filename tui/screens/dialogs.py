"""The dialogs: the help, and a question with a few options."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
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
_CLOSING = ("back", "quit")


class Dialog(ModalScreen[None]):
    def __init__(self, context: Context, text: Draw, hints: list[Hint], *below: Widget) -> None:
        super().__init__()
        self.page, self._below, self._bar = Page(context), below, KeyBar(context)
        self.page.show(None, text)
        self._bar.offer(hints, True, with_help=False)

    def compose(self) -> ComposeResult:
        yield Vertical(self.page, *self._below, self._bar, classes="dialog")

    def commands(self) -> Handlers:
        closing: Handlers = dict.fromkeys(_CLOSING, self.dismiss)
        return closing | moves(self.page.scroll_by, self.page.turn)

    async def do(self, command: str) -> None:
        if self.is_active and (handler := self.commands().get(command)):
            handler()


class Help(Dialog):
    """It opens on the keys that apply now. Any of those closes it, and does its work."""

    def __init__(
        self, context: Context, hints: Sequence[Hint], run: Callable[[str], Awaitable[None]]
    ) -> None:
        self._keymap, self._run = context.keymap, run
        self._now: dict[str, str] | None = help.keys_for_now(context.keymap, hints)
        text = partial(help.brief_page, self._now)
        super().__init__(context, text, [("help", "all keys"), ("back", "close")])
        self.add_class("-brief")

    def commands(self) -> Handlers:
        own = super().commands()
        if self._now is None:
            return own | {"mark": own["page_down"], "help": self.dismiss, "open": self.dismiss}
        return dict.fromkeys(("open", *self._now), self.dismiss) | own | {"help": self._show_all}

    async def do(self, command: str) -> None:
        passed_on = self.is_active and command in (self._now or ()) and command not in _CLOSING
        if passed_on:
            self.dismiss()
            await self._run(command)
        else:
            await super().do(command)

    def _show_all(self) -> None:
        self._now = None
        self.remove_class("-brief")
        self.page.show("all", partial(help.help_page, self._keymap))
        self._bar.offer([("back", "close"), ("down", "scroll")], True, with_help=False)


class Choice(Dialog):
    def __init__(
        self,
        context: Context,
        question: Draw,
        options: Options,
        again: str,
        picked: Callable[[], object],
    ) -> None:
        """`again` is the command that asked, whose key also says yes."""
        self._options, self._again, self._picked = options, again, picked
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
        yes = dict.fromkeys(("open", self._again), self._pick)
        return super().commands() | moves(self.rows.step, self.page.turn) | yes

    def _pick(self) -> None:
        if self.is_active:
            self.dismiss()
            if self.rows.current:
                self._options[self.rows.current]()
                self._picked()
