"""The field in which a note is typed."""

from textual import events
from textual.strip import Strip
from textual.widgets import TextArea

from reviewtui.core.text.safe import safe


class Field(TextArea):
    """It wraps, and grows with its text."""

    BINDINGS = [("ctrl+c", "app.quit"), ("ctrl+j,shift+enter,alt+enter", "new_line")]  # noqa: RUF012
    one_line = False

    @property
    def value(self) -> str:
        return self.text

    @value.setter
    def value(self, text: str) -> None:
        self.text = self._admitted(text)
        self.move_cursor(self.document.end)

    def _admitted(self, text: str) -> str:
        """A terminal pastes a line's end as a carriage return."""
        text = safe(text.replace("\r\n", "\n").replace("\r", "\n"))
        return " ".join(text.splitlines()) if self.one_line else text

    def render_line(self, y: int) -> Strip:
        if self.has_focus:  # input methods compose at the terminal's cursor
            self.app.cursor_position = self.cursor_screen_offset
        return super().render_line(y)

    def on_resize(self) -> None:
        self.call_after_refresh(self.scroll_cursor_visible)

    def action_new_line(self) -> None:
        if not self.one_line:
            self.insert("\n", maintain_selection_offset=False)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.text = self._admitted(event.text)
