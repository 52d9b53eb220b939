"""Text that scrolls. It is read and laid out in a thread, so no size of it ever blocks a key."""

from collections.abc import Hashable

from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from reviewtui.tui.context import Context
from reviewtui.tui.typesetting import Typesetting
from reviewtui.tui.widgets.panel import Draw, on_paper

PATIENCE = 0.015  # most pages are ready within this, and then appear whole in one frame


class Page(ScrollView, can_focus=False, inherit_bindings=False):
    def __init__(self, context: Context, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawing = context
        self._subject: Hashable = None
        self._draw: Draw = lambda _: ()
        self._setting: Typesetting | None = None
        self._set_width = 0
        self._growing = False  # with nothing older to show, lines appear as they are set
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
            self._setting = setting = Typesetting(self._draw, writer, self._told)
            self._growing = not self.lines
            setting.start()
            setting.showable.wait(PATIENCE)
            self._collect(setting)

    def _told(self, setting: Typesetting) -> None:
        self.call_later(self._collect, setting)

    def _collect(self, setting: Typesetting) -> None:
        if setting is not self._setting:
            return
        if done := setting.done:
            self._setting = None
        if done or self._growing:
            before, self.lines = self.lines, setting.lines.copy()
            self.virtual_size = Size(0, len(self.lines))
            sight = slice(self.scroll_offset.y, self.scroll_offset.y + self.size.height)
            if not before or before[sight] != self.lines[sight]:
                self.refresh()

    def scroll_by(self, lines: int) -> None:
        self.scroll_to(y=max(self.scroll_offset.y + lines, 0), animate=False, immediate=True)

    def turn(self, direction: int) -> None:
        self.scroll_by(direction * max(self.size.height - 2, 1))

    def render_line(self, y: int) -> Strip:
        if not self._set_width:  # the first frame comes before the first resize
            self._typeset()
        index = y + self.scroll_offset.y
        return on_paper(self, self.lines[index] if index < len(self.lines) else Strip([]))
