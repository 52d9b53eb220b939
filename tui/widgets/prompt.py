"""Typing above the key bar: a note, a question or a search."""

import asyncio
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from textual import events, on
from textual.app import ComposeResult
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import TextArea

from reviewtui.core.text.safe import safe
from reviewtui.tui.context import Context
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.widgets.notice import MOST_LINES
from reviewtui.tui.widgets.panel import Panel

NEW_LINE = ("ctrl+j", "shift+enter", "alt+enter")


class Question(NamedTuple):
    title: str
    text: str
    typed: Callable[[str], object]
    answered: Callable[[str], object]
    dismissed: Callable[[str], object]
    objection: Callable[[str], str | None] = lambda _: None  # why an answer cannot be taken
    one_line: bool = False


class Field(TextArea):
    """It wraps, and grows with its text."""

    BINDINGS = [("ctrl+c", "app.quit")]  # noqa: RUF012
    one_line = False

    @property
    def value(self) -> str:
        return self.text

    @value.setter
    def value(self, text: str) -> None:
        self.text = self._admitted(text)
        self.move_cursor(self.document.end)

    def _admitted(self, text: str) -> str:
        """A terminal pastes a line's end as a carriage return."""
        text = safe(text.replace("\r\n", "\n").replace("\r", "\n"))
        return " ".join(text.splitlines()) if self.one_line else text

    def render_line(self, y: int) -> Strip:
        if self.has_focus:  # input methods compose at the terminal's cursor
            self.app.cursor_position = self.cursor_screen_offset
        return super().render_line(y)

    def on_resize(self) -> None:
        self.call_after_refresh(self.scroll_cursor_visible)

    async def on_key(self, event: events.Key) -> None:
        if event.is_printable:
            return
        # As a binding, a key would run after the characters that follow it in one burst of keys.
        event.stop()
        if event.key in NEW_LINE and not self.one_line:
            self.insert("\n", maintain_selection_offset=False)
        elif (bound := self.screen.active_bindings.get(event.key)) and bound.node is self:
            await self.run_action(bound.binding.action)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.text = self._admitted(event.text)


class Prompt(Widget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.question: Question | None = None
        self._title = Panel(context)
        self.input = Field(compact=True, highlight_cursor_line=False)
        self.input.can_focus = False

    def compose(self) -> ComposeResult:
        yield self._title
        yield self.input

    def _entitle(self, title: str, refusal: str = "") -> None:
        def draw(writer: LineWriter) -> Lines:
            yield from islice(writer.quote(refusal, "warn"), MOST_LINES) if refusal else ()
            yield from writer.wrapped([(title, "accent bold")])

        self._title.show(draw)

    def ask(self, question: Question, refusal: str = "") -> None:
        self.question = question
        self._entitle(question.title, refusal)
        self.input.one_line = question.one_line
        self.input.value = question.text
        self.display = self.input.can_focus = True
        self.screen.set_focus(self.input)

    async def _caught_up(self) -> None:
        typed = asyncio.Event()  # keys that came just before this one are still in its queue
        self.input.call_later(typed.set)
        await typed.wait()

    async def rewrite(self, edit: Callable[[str], str]) -> None:
        await self._caught_up()
        self.input.value = edit(self.input.value)

    async def close(self, accept: bool) -> None:
        await self._caught_up()
        question = self.question
        if question and accept and (refusal := question.objection(self.input.value)):
            self._entitle(question.title, refusal)
            return
        self.question = None
        self.screen.set_focus(None)
        self.display = self.input.can_focus = False
        if question:
            (question.answered if accept else question.dismissed)(self.input.value)

    @on(TextArea.Changed)
    def _changed(self) -> None:
        if self.question:
            self.question.typed(self.input.value)
