"""The bars of commands that can be clicked: the tabs, and the keys that apply now."""

from collections.abc import Sequence

from textual import events
from textual.strip import Strip

from reviewtui.tui.context import Context
from reviewtui.tui.layout import Lines, LineWriter, Span, width_of
from reviewtui.tui.widgets.panel import Panel

Hint = str | tuple[str, str]  # a command, alone or with a label that fits the moment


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
                self.app.call_later(self.app.run_action, f"do('{command}')")


class Tabs(Bar):
    def select(self, names: Sequence[str], current: str, note: str) -> None:
        def draw(writer: LineWriter) -> Lines:
            self._targets = []
            dash, space = ("", "") if writer.width < 52 else ("─", " ")
            line: list[Span] = [(dash, "rule")]
            for name in names:
                key = f" {writer.key(name)}"
                # A narrow pane has room for the other tabs' names or for the note, not for both.
                label = "" if note and name != current and writer.width < 72 else f" {name.title()}"
                spans = [(key, "info"), (label + space, "bold" if name == current else "faint")]
                self._place(line, 0, name, spans)
                line.append((dash, "rule"))
            yield writer.row(line, [(f" {note} ", "accent")] if note else (), gap=("─", "rule"))

        self.show(draw)


class KeyBar(Bar):
    """Its height depends on the width alone, so moving the cursor never shifts the layout."""

    def offer(self, hints: Sequence[Hint], short: bool, with_help: bool = True) -> None:
        self.show(lambda writer: self._lines(writer, hints, short, with_help))

    def _lines(
        self, writer: LineWriter, hints: Sequence[Hint], short: bool, helps: bool
    ) -> list[Strip]:
        def spans(command: str, label: str = "") -> list[Span]:
            label = label or self.context.keymap.actions[command].label
            return [(f" {writer.key(command)}", "info bold"), (f" {label} ", "")]

        self._targets = []
        count = 1 if writer.width >= (58 if short else 78) or not helps else 2
        lines: list[list[Span]] = [[] for _ in range(count)]
        last = spans("help") if helps else []
        y = 0
        for hint in hints:
            command, label = (hint, "") if isinstance(hint, str) else hint
            for y in range(y, count):  # noqa: B020  # never back to an earlier line
                room = writer.width - width_of(lines[y]) - width_of(last if y == count - 1 else [])
                if width_of(spans(command, label)) <= room + (y < count - 1):
                    self._place(lines[y], y, command, spans(command, label))
                    break
        if helps:
            lines[-1].append((" " * (writer.width - width_of([*lines[-1], *last])), ""))
            self._place(lines[-1], count - 1, "help", last)
        ends = ([*line[:-1], *((t.rstrip(), r) for t, r in line[-1:])] for line in lines)
        return list(map(writer.row, ends))
