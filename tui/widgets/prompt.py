"""One line of typing above the key bar: a note, a question or a search."""

import asyncio
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from rich.cells import cell_len
from textual import events, on
from textual.app import ComposeResult
from textual.geometry import Offset
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input

from reviewtui.core.text.safe import safe
from reviewtui.tui.context import Context
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.widgets.notice import MOST_LINES
from reviewtui.tui.widgets.panel import Panel


class Question(NamedTuple):
    title: str
    text: str
    typed: Callable[[str], object]
    answered: Callable[[str], object]
    dismissed: Callable[[str], object]
    objection: Callable[[str], str | None] = lambda _: None  # why an answer cannot be taken


class LineInput(Input):
    BINDINGS = [("ctrl+c", "app.quit")]  # noqa: RUF012

    @property
    def cursor_screen_offset(self) -> Offset:
        """Input methods compose at the terminal's cursor, which Input puts a cell past the end."""
        before = cell_len(self.value[: self.cursor_position])
        return self.content_region.offset + Offset(before - self.scroll_offset.x, 0)

    def render_line(self, y: int) -> Strip:
        if self.has_focus:  # by now it has been laid out and scrolled
            self.app.cursor_position = self.cursor_screen_offset
        return super().render_line(y)

    def on_key(self, event: events.Key) -> None:
        # As a binding it would run after the characters that follow it in one burst of keys.
        if event.key == "backspace":
            event.stop()
            self.action_delete_left()

    def on_paste(self, event: events.Paste) -> None:
        event.text = " ".join(safe(event.text).splitlines())  # Input keeps only the first line


class Prompt(Widget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.question: Question | None = None
        self._title = Panel(context)
        self.input = LineInput(compact=True, select_on_focus=False)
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
        self.input.value = safe(question.text)
        self.input.cursor_position = len(self.input.value)
        self.display = self.input.can_focus = True
        self.screen.set_focus(self.input)

    async def close(self, accept: bool) -> None:
        typed = asyncio.Event()  # keys that came just before this one are still in its queue
        self.input.call_later(typed.set)
        await typed.wait()
        question = self.question
        if question and accept and (refusal := question.objection(self.input.value)):
            self._entitle(question.title, refusal)
            return
        self.question = None
        self.screen.set_focus(None)
        self.display = self.input.can_focus = False
        if question:
            (question.answered if accept else question.dismissed)(self.input.value)

    @on(Input.Changed)
    def _changed(self, event: Input.Changed) -> None:
        if self.question:
            self.question.typed(self.input.value)
