"""Typing above the key bar: a note, a question or a search."""

import asyncio
import contextlib
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from textual.app import ComposeResult
from textual.widget import Widget

from reviewtui.tui.context import Context
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.widgets.notice import MOST_LINES
from reviewtui.tui.widgets.panel import Panel

if TYPE_CHECKING:
    from reviewtui.tui.widgets.field import Field

CATCH_UP_SECONDS = 5  # a widget that is removed meanwhile never answers


async def caught_up(widget: Widget) -> None:
    """Wait until the widget has taken the keys that are in its queue."""
    taken = asyncio.Event()
    if widget.call_later(taken.set):
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(taken.wait(), CATCH_UP_SECONDS)


class Question(NamedTuple):
    title: str
    text: str
    typed: Callable[[str], object]
    answered: Callable[[str], object]
    dismissed: Callable[[str], object]
    objection: Callable[[str], str | None] = lambda _: None  # why an answer cannot be taken
    one_line: bool = False


class Prompt(Widget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.question: Question | None = None
        self._title = Panel(context)

    @cached_property
    def input(self) -> "Field":
        from reviewtui.tui.widgets.field import Field  # the first frame does without it

        field = Field(compact=True, highlight_cursor_line=False)
        field.can_focus = False
        return field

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

    async def rewrite(self, edit: Callable[[str], str]) -> None:
        await caught_up(self.input)
        self.input.value = edit(self.input.value)

    async def close(self, accept: bool) -> None:
        await caught_up(self.input)
        question = self.question
        if question and accept and (refusal := question.objection(self.input.value)):
            self._entitle(question.title, refusal)
            return
        self.question = None
        self.screen.set_focus(None)
        self.display = self.input.can_focus = False
        if question:
            (question.answered if accept else question.dismissed)(self.input.value)

    def on_text_area_changed(self) -> None:
        if self.question:
            self.question.typed(self.input.value)
