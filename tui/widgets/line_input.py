"""A form's field of one line."""

from rich.cells import cell_len
from textual import events
from textual.geometry import Offset
from textual.strip import Strip
from textual.widgets import Input

from reviewtui.core.text.safe import safe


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

    def on_paste(self, event: events.Paste) -> None:
        event.text = " ".join(safe(event.text).splitlines())  # Input keeps only the first line
