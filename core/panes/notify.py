"""Telling the user that a review needs them. Only our own words go out, never an agent's."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator

from reviewtui.core import process
from reviewtui.core.panes.terminals import inside_cmux

TIMEOUT = 3
TITLE = "reviewtui"
_APPLESCRIPT = (
    "on run argv",
    "display notification (item 1 of argv) with title (item 2 of argv)",
    "end run",
)


def notify(text: str) -> None:
    for argv in _notifiers(text):
        _attempt(argv)


def _notifiers(text: str) -> Iterator[list[str]]:
    if inside_cmux():
        yield ["cmux", "notify", "--title", TITLE, "--body", text]
    elif sys.platform == "darwin":
        yield ["osascript", *(part for line in _APPLESCRIPT for part in ("-e", line)), text, TITLE]
    else:
        yield ["notify-send", "--", TITLE, text]
    if os.environ.get("TMUX"):
        yield ["tmux", "display-message", "-d", "8000", f"{TITLE}: {text}".replace("#", "##")]


def show_in_sidebar(status: str, progress: float | None) -> None:
    """cmux's sidebar. Newer builds have other verbs for it, so the second grammar is tried too."""
    if not inside_cmux():
        return
    if not _attempt(["cmux", "set-status", TITLE, status]):
        _attempt(["cmux", "workspace", "status", "set", TITLE, status])
    if progress is None:
        _attempt(["cmux", "clear-progress"])
    elif not _attempt(["cmux", "set-progress", f"{progress:.2f}", "--label", status]):
        _attempt(["cmux", "workspace", "progress", "set", f"{progress:.2f}"])


def _attempt(argv: list[str]) -> bool:
    with contextlib.suppress(OSError):
        return bool(shutil.which(argv[0])) and process.run(argv, "/", TIMEOUT).code == 0
    return False
