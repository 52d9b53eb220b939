"""Telling the user that a review needs them. Only our own words go out, never an agent's."""

import contextlib
import os
import shutil
import sys
import threading
from collections import deque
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
_drawing = threading.Lock()
_undrawn: deque[tuple[str, float | None]] = deque(maxlen=1)


def notify(text: str) -> None:
    for argv in _notifiers(text):
        _attempt(argv)


def available() -> list[str]:
    return [argv[0] for argv in _notifiers("") if shutil.which(argv[0])]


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
    """cmux's sidebar. This returns at once, and a slow cmux gets only the latest state."""
    if inside_cmux():
        _undrawn.append((status, progress))
        threading.Thread(target=_draw).start()


def _draw() -> None:
    with _drawing:
        if not _undrawn:
            return
        status, progress = _undrawn.pop()
        # Newer builds have other verbs for the sidebar, so that grammar is tried second.
        if not _attempt(["cmux", "set-status", TITLE, status]):
            _attempt(["cmux", "workspace", "status", "set", TITLE, status])
        if progress is None:
            if not _attempt(["cmux", "clear-progress"]):
                _attempt(["cmux", "workspace", "progress", "set", "1.00"])
        elif not _attempt(["cmux", "set-progress", f"{progress:.2f}", "--label", status]):
            _attempt(["cmux", "workspace", "progress", "set", f"{progress:.2f}"])


def _attempt(argv: list[str]) -> bool:
    with contextlib.suppress(OSError):
        return bool(shutil.which(argv[0])) and process.run(argv, "/", TIMEOUT).code == 0
    return False
