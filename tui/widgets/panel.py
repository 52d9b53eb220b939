"""A few drawn lines that are as high as their content."""

from collections.abc import Callable, Iterable

from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from reviewtui.tui.context import Context
from reviewtui.tui.layout import LineWriter

Draw = Callable[[LineWriter], Iterable[Strip]]


def on_paper(widget: Widget, line: Strip) -> Strip:
    paper = widget.visual_style.rich_style
    return line.apply_style(paper).adjust_cell_length(widget.size.width, paper)


class Panel(Widget):
    def __init__(self, context: Context, id: str | None = None) -> None:
        super().__init__(id=id)
        self.context = context
        self._draw: Draw = lambda _: ()
        self._drawn: list[Strip] = []
        self._drawn_width = 0

    def show(self, draw: Draw) -> None:
        self._draw, before = draw, self._drawn
        if self._drawn_width:
            self._drawn = list(draw(self.context.writer(self._drawn_width)))
        if self._drawn != before:
            self.refresh(layout=len(self._drawn) != len(before))

    def _at(self, width: int) -> list[Strip]:
        if width != self._drawn_width:
            self._drawn_width, self._drawn = width, list(self._draw(self.context.writer(width)))
        return self._drawn

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._at(width))

    def render_line(self, y: int) -> Strip:
        lines = self._at(self.size.width)
        return on_paper(self, lines[y] if y < len(lines) else Strip([]))
