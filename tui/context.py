"""What every widget draws with: the theme's ink, the keys as the user mapped them, and a clock."""

from collections.abc import Callable
from dataclasses import dataclass

from reviewtui.tui.layout import LineWriter
from reviewtui.tui.theme import Styles


@dataclass
class Context:
    ink: Styles
    keys: dict[str, list[str]]
    clock: Callable[[], float]

    def pen(self, width: int) -> LineWriter:
        return LineWriter(width, self.ink, self.keys)

    def key(self, command: str) -> str:
        return next(iter(self.keys[command]), "")
