"""Fixing a finding in the person's own editor."""

import contextlib
import os
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import App

from reviewtui.core.engine.api import catalog
from reviewtui.core.errors import Refused

if TYPE_CHECKING:
    from reviewtui.tui.views.findings.view import FindingsView


def edit(findings: "FindingsView") -> None:
    """The editor opens when the actions before it, and the start of the edit, are recorded."""
    from reviewtui.core.engine.api.editing import editing
    from reviewtui.core.panes import editor

    shown, current, board = findings.shown, findings.rows.current, findings.board
    client, notice, checkout = board.client, board.notice, board.client.writer
    if shown is None or current is None:
        raise Refused("There is no finding here.")
    command, review_id, n = editor.command(), shown.id, current.n

    def run() -> tuple[str | None, bool]:
        review = catalog.adopt(checkout, review_id)
        with editing(checkout, review_id, n) as (path, line):
            argv, cwd = editor.at_line(command, path, line), checkout.of(review).root
            problem = client.in_front(lambda: _run_in_terminal(board.app, argv, cwd))
        return problem, catalog.load(checkout, review_id).finding(n).state != "open"

    def done(result: tuple[str | None, bool]) -> None:
        (problem, edited), now = result, findings.rows.current
        if problem:
            notice.say(problem, "warn")
        if edited and findings.shown and findings.shown.id == review_id and now and now.n == n:
            findings.go_to(findings.next_open(but=[n]))
            board.show_bars()

    client.act(f"edit #{n}", run, done, lambda why: notice.say(why, "warn"))


def open_at(app: App[object], root: str, path: str, line: int | None) -> str:
    """Open a file with no finding in mind. Returns what went wrong."""
    from reviewtui.core.panes import editor

    argv = editor.at_line(editor.command(), os.path.join(root, path), line or 1)
    return _run_in_terminal(app, argv, root)


def edited_note(app: App[object], text: str) -> str:
    """The note as the person leaves it in their editor."""
    import tempfile

    from reviewtui.core.panes import editor

    command = editor.command()
    with tempfile.TemporaryDirectory(prefix="reviewtui-") as folder:
        path = Path(folder, "note.md")
        path.write_text(f"{text}\n", encoding="utf-8")
        if problem := _run_in_terminal(app, editor.at_line(command, str(path), 1), folder):
            raise Refused(f"{problem} The note is as it was.")
        return path.read_text(encoding="utf-8-sig", errors="replace").rstrip()


def _run_in_terminal(app: App[object], argv: list[str], cwd: str) -> str:
    """Returns what went wrong, since Textual does not take the terminal back after an exception."""
    with contextlib.nullcontext() if app.is_headless else app.suspend():
        try:
            code = subprocess.call(argv, cwd=cwd)
        except (OSError, KeyboardInterrupt) as error:
            return f"The editor did not run to its end: {error!r}"
    return f"The editor exited with {code}." if code else ""
