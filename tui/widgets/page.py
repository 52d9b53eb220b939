"""Text that scrolls. It is read and laid out in a thread, so no size of it ever blocks a key."""

import threading
import time
from collections.abc import Hashable

from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from reviewtui.tui.context import Context
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.messages import explain
from reviewtui.tui.widgets.panel import Draw, on_paper

PATIENCE = 0.015  # most pages are ready within this, and then appear whole in one frame
POLL = 0.03
SCREENFUL = 80
MOST_LINES = 50_000


class _Typesetting(threading.Thread):
    def __init__(self, draw: Draw, writer: LineWriter) -> None:
        super().__init__(daemon=True)
        self._draw, self._writer = draw, writer
        self.lines: list[Strip] = []
        self.wanted, self.done = True, False
        self.showable = threading.Event()

    def run(self) -> None:
        try:
            for line in self._draw(self._writer):
                if not self.wanted:
                    return
                self.lines.append(line)
                if len(self.lines) % SCREENFUL == 0:  # let the UI's thread draw, and take keys
                    self.showable.set()
                    time.sleep(POLL if len(self.lines) == SCREENFUL else 0.002)
                if len(self.lines) == MOST_LINES:
                    rest = "Cut off here. `reviewtui show --raw` prints it all."
                    self.lines += self._writer.quote(rest, "warn")
                    return
        except Exception as error:  # shown in the page, in place of what could not be read
            self.lines += self._writer.quote(explain(error), "bad")
        finally:
            self.done = True
            self.showable.set()


class Page(ScrollView, can_focus=False, inherit_bindings=False):
    def __init__(self, context: Context, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawing = context
        self._subject: Hashable = None
        self._draw: Draw = lambda _: ()
        self._setting: _Typesetting | None = None
        self._set_width = 0
        self.lines: list[Strip] = []

    @property
    def ready(self) -> bool:
        return self._setting is None

    def show(self, subject: Hashable, draw: Draw) -> None:
        """A new version of the same subject keeps the place, and replaces the old when whole."""
        self._draw = draw
        if subject != self._subject:
            self._subject, self.lines = subject, []
            self.scroll_to(y=0, animate=False, immediate=True)
        self._typeset()

    def on_resize(self) -> None:
        if self._room() != self._set_width:
            self._typeset()

    def on_unmount(self) -> None:
        if self._setting:
            self._setting.wanted = False

    def _room(self) -> int:
        return self.scrollable_content_region.width if self.is_mounted else 0

    def _typeset(self) -> None:
        if self._setting:
            self._setting.wanted = False
        self._setting, self._set_width = None, self._room()
        if self._set_width > 0:
            writer = self._drawing.writer(self._set_width)
            self._setting = setting = _Typesetting(self._draw, writer)
            setting.start()
            setting.showable.wait(PATIENCE)
            self._collect(setting, growing=not self.lines)

    def _collect(self, setting: _Typesetting, growing: bool) -> None:
        if setting is not self._setting:
            return
        done = setting.done
        if done or growing:
            self.lines = setting.lines
            self.virtual_size = Size(0, len(self.lines))
            self.refresh()
        if done:
            self._setting = None
        else:
            self.set_timer(POLL, lambda: self._collect(setting, growing))

    def scroll_by(self, lines: int) -> None:
        self.scroll_to(y=max(self.scroll_offset.y + lines, 0), animate=False, immediate=True)

    def turn(self, direction: int) -> None:
        self.scroll_by(direction * max(self.size.height - 2, 1))

    def render_line(self, y: int) -> Strip:
        if not self._set_width:  # the first frame comes before the first resize
            self._typeset()
        index = y + self.scroll_offset.y
        return on_paper(self, self.lines[index] if index < len(self.lines) else Strip([]))
