"""What every widget draws with: the theme's styles, the user's keys, and a clock."""

from collections.abc import Callable
from dataclasses import dataclass

from reviewtui.tui.keys import Keymap
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.theme import Styles


@dataclass
class Context:
    styles: Styles
    keymap: Keymap
    clock: Callable[[], float]

    def writer(self, width: int) -> LineWriter:
        return LineWriter(width, self.styles, self.keymap.key)
