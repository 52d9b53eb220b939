"""The dashboard's baseline: a Textual app with nothing but a table of N rows."""

import sys

from textual.app import App
from textual.widgets import DataTable


class Bare(App):
    def compose(self):
        table = DataTable(cursor_type="row")
        table.add_columns("n", "severity", "title")
        table.add_rows((n, "major", f"title{n}x") for n in range(1, int(sys.argv[1]) + 1))
        yield table


Bare().run()
