"""Results go to stdout and progress to stderr, both through the door for untrusted text."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from reviewtui.core.errors import UserError
from reviewtui.core.review.rules.summary import SCHEMA, Document
from reviewtui.core.text.safe import duration, one_line, safe

LOG_INTERVAL = 10


def version() -> str:
    from importlib import metadata

    return metadata.version("reviewtui")


def open_streams() -> None:
    """A stream that the caller has closed, as with `>&-`, takes text and drops it."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115


def flush() -> None:
    """Raises OSError if stdout cannot take the result, and leaves nothing to fail at exit."""
    with _dropping_progress():
        sys.stderr.flush()
    try:
        sys.stdout.flush()
    except OSError:
        _discard(sys.stdout)
        raise


@contextmanager
def _dropping_progress() -> Iterator[None]:
    """The work and its result do not depend on anyone reading stderr."""
    try:
        yield
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    stream.write(
        safe(text).rstrip("\n").encode(encoding, "backslashreplace").decode(encoding) + "\n"
    )
    stream.flush()


def result(text: str) -> None:
    _write(sys.stdout, text)


def progress(text: str) -> None:
    with _dropping_progress():
        _write(sys.stderr, text)


def document(fields: Document) -> None:
    print(json.dumps({"schema": SCHEMA, **fields}))


def error(problem: UserError, as_json: bool) -> int:
    if as_json:
        document({"error": {"code": problem.code, "message": problem.message}})
    else:
        progress(f"reviewtui: {problem.message}")
    return problem.exit_code


def table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    cells = (
        (str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)) for row in rows
    )
    result("\n".join("  ".join(row).rstrip() for row in cells))


class StatusLine:
    """One line that updates on a terminal; elsewhere, a line every ten seconds."""

    def __init__(self) -> None:
        self._began, self._terminal = time.monotonic(), sys.stderr.isatty()
        self._due = self._began + (0.3 if self._terminal else LOG_INTERVAL)
        self._drawn = False

    def show(self, text: Callable[[], str]) -> None:
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + (0.25 if self._terminal else LOG_INTERVAL)
        line = one_line(f"{duration(now - self._began)} {text()}")
        if self._terminal:
            room = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
            sys.stderr.write(f"\r\x1b[K\x1b[?7l{line[:room]}\x1b[?7h")
            self._drawn = True
        else:
            progress(line)

    def clear(self) -> None:
        if self._drawn:
            sys.stderr.write("\r\x1b[K")

    def end(self) -> None:
        self.clear()
        if self._drawn and time.monotonic() - self._began > LOG_INTERVAL:
            sys.stderr.write("\a")  # the terminal's own notification after a long wait
