"""The line that answers a key, or brings news. It goes by itself, and covers nothing."""

from itertools import islice

from textual.timer import Timer

from reviewtui.tui.context import Context
from reviewtui.tui.widgets.panel import Panel

MOST_LINES = 6
CHARACTERS_A_SECOND = 18


class Notice(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.text = ""
        self._timer: Timer | None = None

    def say(self, text: str, role: str = "info") -> None:
        self.text = text
        self.show(lambda w: islice(w.quote(text[:2000], role), MOST_LINES) if text else ())
        if self._timer:
            self._timer.stop()
        if text:
            self._timer = self.set_timer(3 + min(len(text), 300) / CHARACTERS_A_SECOND, self.clear)

    def clear(self) -> None:
        self.say("")
