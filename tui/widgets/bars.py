"""The bars of commands that can be clicked: the tabs, and the keys that apply now."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.strip import Strip

from reviewtui.tui.actions import ACTIONS
from reviewtui.tui.context import Context
from reviewtui.tui.layout import Lines, LineWriter, Span, width_of
from reviewtui.tui.widgets.panel import Panel

Offer = tuple[str, str]  # a command, and the label that fits the moment if not its usual one
TABS = ("findings", "summary", "thread", "changes")


@dataclass
class Pressed(Message):
    command: str


class Bar(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._targets: list[tuple[int, range, str]] = []

    def _place(self, line: list[Span], y: int, command: str, spans: list[Span]) -> None:
        start = width_of(line)
        self._targets.append((y, range(start, start + width_of(spans)), command))
        line += spans

    def on_click(self, event: events.Click) -> None:
        for y, columns, command in self._targets:
            if y == event.y and event.x in columns:
                self.post_message(Pressed(command))


class Tabs(Bar):
    def select(self, view: str, note: str) -> None:
        def draw(pen: LineWriter) -> Lines:
            self._targets = []
            tight = pen.width < 52
            line: list[Span] = [("─" * (not tight), "rule")]
            for name in TABS:
                key = f" {pen.key(name)}"
                # A narrow pane has room for the other tabs' names or for the note, not for both.
                label = "" if note and name != view and pen.width < 72 else f" {name.title()}"
                spans = [
                    (key, "info"),
                    (label + " " * (not tight), "bold" if name == view else "faint"),
                ]
                self._place(line, 0, name, spans)
                line.append(("─" * (not tight), "rule"))
            yield pen.row(line, [(f" {note} ", "accent")] if note else (), gap=("─", "rule"))

        self.show(draw)


class KeyBar(Bar):
    """Its height depends on the width alone, so moving the cursor never shifts the layout."""

    def offer(self, offers: Sequence[Offer], short: bool, with_help: bool = True) -> None:
        self.show(lambda pen: self._lines(pen, offers, short, with_help))

    def _lines(
        self, pen: LineWriter, offers: Sequence[Offer], short: bool, helps: bool
    ) -> list[Strip]:
        def spans(command: str, label: str) -> list[Span]:
            label = label or ACTIONS[command].label
            return [(f" {pen.key(command)}", "info bold"), (f" {label} ", "")]

        self._targets = []
        count = 1 if pen.width >= (58 if short else 78) or not helps else 2
        lines: list[list[Span]] = [[] for _ in range(count)]
        last = spans("help", "") if helps else []
        y = 0
        for command, label in offers:
            for y in range(y, count):  # noqa: B020  # never back to an earlier line
                room = pen.width - width_of(lines[y]) - width_of(last if y == count - 1 else [])
                if width_of(spans(command, label)) <= room + (y < count - 1):
                    self._place(lines[y], y, command, spans(command, label))
                    break
        if helps:
            lines[-1].append((" " * (pen.width - width_of([*lines[-1], *last])), ""))
            self._place(lines[-1], count - 1, "help", last)
        return [pen.row([*line[:-1], *((t.rstrip(), r) for t, r in line[-1:])]) for line in lines]
