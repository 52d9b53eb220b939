"""Setting a page's lines in a thread, a screenful at a time."""

import threading
import time
from collections.abc import Callable, Iterable

from textual.strip import Strip

from reviewtui.tui.layout import LineWriter
from reviewtui.tui.messages import explain

SCREENFUL = 80
MOST_LINES = 50_000
FRAME_SECONDS = 0.03  # left to the UI's thread, to draw the first screenful
NEWS_SECONDS = 0.1
first_frame = threading.Event()


class Typesetting(threading.Thread):
    """`tell` is called in this thread whenever there is more to show."""

    def __init__(
        self,
        draw: Callable[[LineWriter], Iterable[Strip]],
        writer: LineWriter,
        tell: Callable[["Typesetting"], object],
    ) -> None:
        super().__init__(daemon=True)
        self._draw, self._writer, self._tell = draw, writer, tell
        self._told = 0.0
        self.lines: list[Strip] = []
        self.wanted, self.done = True, False
        self.showable = threading.Event()

    def run(self) -> None:
        try:
            for line in self._draw(self._writer):
                if not self.wanted:
                    return
                self.lines.append(line)
                if len(self.lines) % SCREENFUL == 0:
                    self.give_way()
                if len(self.lines) == MOST_LINES:
                    rest = "Cut off here. `reviewtui show --raw` prints it all."
                    self.lines += self._writer.quote(rest, "warn")
                    return
        except Exception as error:  # shown in the page, in place of what could not be read
            self.lines += self._writer.quote(explain(error), "bad")
        finally:
            self.done = True
            self._offer()

    def give_way(self) -> None:
        """Let the UI's thread draw what there is, and take keys."""
        pause = 0.002 if self.showable.is_set() else FRAME_SECONDS
        if time.monotonic() - self._told > NEWS_SECONDS:
            self._offer()
        time.sleep(pause)

    def _offer(self) -> None:
        self._told = time.monotonic()
        self.showable.set()
        if self.wanted:
            self._tell(self)


def before_slow_work() -> None:
    """The page that this thread is setting appears as far as it has come, and so does the app."""
    if isinstance(thread := threading.current_thread(), Typesetting):
        thread.give_way()
    first_frame.wait(0.5)
