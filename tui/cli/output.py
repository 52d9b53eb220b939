"""Results go to stdout and progress to stderr, both through the door for untrusted text."""

import json
import sys
from collections.abc import Sequence
from typing import TextIO

from reviewtui.core.errors import UserError
from reviewtui.core.protocol.text import safe
from reviewtui.core.views.json_output import SCHEMA, Document


def version() -> str:
    from importlib import metadata

    return metadata.version("reviewtui")


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    stream.write(
        safe(text).rstrip("\n").encode(encoding, "backslashreplace").decode(encoding) + "\n"
    )
    stream.flush()


def result(text: str) -> None:
    _write(sys.stdout, text)


def progress(text: str) -> None:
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
