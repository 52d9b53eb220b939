"""Telling data from a written review by its syntax, so that it never meets the rules for prose."""

import csv
import re
import tomllib
from collections.abc import Sequence

from reviewtui.core.formats.jsontext import json_spans
from reviewtui.core.formats.tools.log_lines import is_prose

_COLUMN = re.compile(r"[^\W\d][\w./-]*(?: [\w./-]+){0,2}|#|")
_YAML_KEY = r"[\w./-]+:(?: .*)?"
_YAML_TOP = re.compile(rf"(?:- )?{_YAML_KEY}|---|\.\.\.|#.*")
# The first two fields of a record in a list, which line up. A written label has a capital.
_YAML_RECORD = re.compile(rf"^( *)- (?=[a-z]){_YAML_KEY}\n(?:\1   .*\n)*+\1  {_YAML_KEY}$", re.M)
_PYTHON = re.compile(r"\[?\s*\{\s*'\w+': .*[\]}]", re.S)
_LOGFMT = re.compile(r'(?:[\w.-]+=(?:"(?:[^"\\]|\\.)*+"|\S*+)(?: +|$)){3,}+')
_SAMPLE = 200  # lines


def data_syntax(text: str) -> str | None:
    """The name of the syntax, other than JSON, that the text is in, below any title."""
    lines = [line.rstrip() for line in text.strip().split("\n")]
    if lines[2:] and not lines[1] and (name := _syntax([line for line in lines[2:] if line])):
        return name
    return _syntax([line for line in lines if line])


def bare_json(text: str) -> tuple[str, bool]:
    """The JSON of a text that has only a title or a tool's notices beside it, if it is one.

    The second value says whether a further record is broken.
    """
    spans = [span for span in json_spans(text) if span.whole]
    spans = [span for span in spans if text[max(span.start - 1, 0) : span.start] in ("", "\n")]
    starts, ends = [0, *(span.end for span in spans)], [*(span.start for span in spans), len(text)]
    around = "".join(text[start:end] for start, end in zip(starts, ends, strict=True)).strip()
    lines = around.split("\n")
    if len(around) * 2 > len(text) or is_prose(lines):
        return "", False
    data = "\n".join(text[span.start : span.end] for span in spans)
    return data, any(line.startswith("{") for line in lines)


def _syntax(lines: Sequence[str]) -> str | None:
    sample, text = lines[:_SAMPLE], "\n".join(lines)
    if not lines:
        return None
    if all(line.lstrip().startswith("<") and line.endswith(">") for line in lines):
        nested = text.count("</") + text.count("/>") > 1
        return "XML or HTML in a layout other than Checkstyle's" if nested else None
    if _PYTHON.fullmatch(text):
        return "data that Python printed"
    if all(map(_LOGFMT.fullmatch, sample)):
        return "a log of `key=value` pairs"
    if _is_yaml(lines):
        return "YAML"
    if _is_toml(text):
        return "TOML"
    separators = {",": "CSV", ";": "CSV", "\t": "tab-separated values"}
    return next((name for mark, name in separators.items() if _is_table(sample, mark)), None)


def _is_yaml(lines: Sequence[str]) -> bool:
    """Markdown's bullets are YAML too, but they do not hold fields that line up."""
    if not all(line.startswith(" ") or _YAML_TOP.fullmatch(line) for line in lines):
        return False
    has_headings = any(line.startswith("##") for line in lines)
    return not has_headings and bool(_YAML_RECORD.search("\n".join(lines[:_SAMPLE])))


def _is_toml(text: str) -> bool:
    try:
        return "=" in text and bool(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError):
        return False


def _is_table(lines: Sequence[str], separator: str) -> bool:
    """Column names, and rows of as many cells. Prose has a space after each of its commas."""
    try:
        header, *rows = csv.reader(lines, delimiter=separator)
    except csv.Error:
        return False
    if len(lines) == _SAMPLE:
        rows = rows[:-1]  # the sample may end within a cell
    named = len(header) > 1 and all(map(_COLUMN.fullmatch, header))
    return named and bool(rows) and all(len(row) == len(header) for row in rows)
