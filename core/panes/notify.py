"""Telling the user that a review needs them. Only our own words go out, never an agent's."""

import contextlib
import os
import re
import shutil
import sys
import threading
from collections.abc import Iterator
from typing import NamedTuple

from reviewtui.core import process
from reviewtui.core.panes.multiplexers import Pane, inside_cmux
from reviewtui.core.review.model.masks import Masked

TIMEOUT = 3
TITLE = "reviewtui"
_APPLESCRIPT = (
    "on run argv",
    "display notification (item 1 of argv) with title (item 2 of argv)",
    "end run",
)


class Entry(NamedTuple):
    """A review's own line in cmux's sidebar."""

    review: str
    workspace: str


_drawing = threading.Lock()
_undrawn: dict[Entry, tuple[str, float | None]] = {}


def notify(text: Masked, about: Masked, dashboard: Pane = ()) -> None:
    """`about` says which repository and branch. In cmux, a click leads to `dashboard`."""
    title = f"{TITLE} · {about}"
    for argv in _notifiers(title, text, dashboard):
        if _run(argv).code == 0:
            break
    if os.environ.get("TMUX"):
        line = f"{title}: {text}".replace("#", "##").replace("%", "%%")
        _run(["tmux", "display-message", "-d", "8000", line])


def available() -> list[str]:
    names = [argv[0] for argv in _notifiers("", "", ())]
    names += ["tmux"] if os.environ.get("TMUX") else []
    return [name for name in names if shutil.which(name)]


def _notifiers(title: str, text: str, dashboard: Pane) -> Iterator[list[str]]:
    """The best first. cmux may have lost the pane, and old builds refuse a detached worker."""
    if inside_cmux():
        for pane in dict.fromkeys([dashboard, ()]):
            yield ["cmux", "notify", "--title", title, "--body", text, *pane]
    if sys.platform == "darwin":
        yield ["osascript", *(part for line in _APPLESCRIPT for part in ("-e", line)), text, title]
    else:
        yield ["notify-send", "--", title, text]


def show_in_sidebar(entry: Entry, status: str, progress: float | None) -> None:
    """An empty status clears it. This returns at once, and a slow cmux gets only the latest."""
    if inside_cmux():
        _undrawn[entry] = (status, progress)
        threading.Thread(target=_draw, args=(entry,)).start()


def _draw(entry: Entry) -> None:
    key, where = f"{TITLE}-{entry.review}", ["--workspace", entry.workspace]

    def change(usual: list[str], newer: list[str], *arguments: str) -> None:
        given = [*arguments, *(where if entry.workspace else ())]
        # Only where the usual verb is gone: beside it, `workspace status` is the user's own lane.
        done = _run(["cmux", *usual, *given])
        if done.code and re.search(r"(?i)unknown|unrecognized", done.output):
            _run(["cmux", "workspace", *newer, *given])

    with _drawing:
        if entry not in _undrawn:
            return
        status, progress = _undrawn.pop(entry)
        if status:
            change(["set-status"], ["status", "set"], key, status)
        else:
            change(["clear-status"], ["status", "clear"], key)
        if progress is None:
            change(["clear-progress"], ["progress", "clear"])
        else:
            change(["set-progress"], ["progress", "set"], f"{progress:.2f}", "--label", status)


def _run(argv: list[str]) -> process.Finished:
    with contextlib.suppress(OSError):
        if shutil.which(argv[0]):
            return process.run(argv, "/", TIMEOUT)
    return process.Finished(127, b"", b"")
