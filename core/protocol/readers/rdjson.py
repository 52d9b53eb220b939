"""reviewdog's rdjson and rdjsonl."""

from collections.abc import Sequence

from reviewtui.core.protocol.readers import limits
from reviewtui.core.protocol.readers.json_values import (
    Record,
    dig,
    headline,
    nth,
    positive,
    records,
    string,
)
from reviewtui.core.protocol.readers.severity import UNRATED, analyser_level
from reviewtui.core.protocol.readers.verdicts import conclude
from reviewtui.core.review.claims import Claim, Edit, Reading


def read_rdjson(value: object) -> Reading | None:
    """A whole result, or one line of rdjsonl."""
    if isinstance(value, dict) and "message" in value and dig(value, "location", "path"):
        return conclude("findings", [_diagnostic(value, "")])
    listed = dig(value, "diagnostics")
    if not isinstance(listed, list) or not all(dig(item, "message") for item in listed):
        return None
    limits.check_findings(len(listed))
    claims = [_diagnostic(item, string(dig(value, "severity"))) for item in listed]
    return conclude("findings" if claims else "approved", claims)


def read_rdjsonl(values: Sequence[object]) -> Reading | None:
    """Each line is a finding, also one that equals another."""
    if not values or not all(dig(v, "message") and dig(v, "location", "path") for v in values):
        return None
    limits.check_findings(len(values))
    return conclude("findings", [_diagnostic(value, "") for value in records(list(values))])


def _diagnostic(item: Record, default: str) -> Claim:
    level = item.get("severity") or default
    level = nth(["", "ERROR", "WARNING", "INFO"], level) or level
    rating = analyser_level(string(level)) if level else UNRATED
    title, body = headline(string(item.get("message")))
    span = dig(item, "location", "range")
    claim = Claim(
        severity=rating.severity,
        title=title or "Untitled finding",
        body=body,
        file=string(dig(item, "location", "path")) or None,
        line=positive(dig(span, "start", "line")),
        end_line=positive(dig(span, "end", "line")),
        label=rating.label,
        category=string(dig(item, "code", "value")),
    )
    suggestions = records(item.get("suggestions"))
    edits = [edit for entry in suggestions if (edit := _suggestion(entry, claim.file))]
    if len(edits) == len(suggestions):
        return claim._replace(edits=tuple(edits))
    return claim._replace(suggestion="\n".join(string(entry.get("text")) for entry in suggestions))


def _suggestion(entry: Record, file: str | None) -> Edit | None:
    start, end = dig(entry, "range", "start"), dig(entry, "range", "end")
    line, column = positive(dig(start, "line")), positive(dig(start, "column"))
    end_line, end_column = positive(dig(end, "line")) or line, positive(dig(end, "column"))
    text = string(entry.get("text"))
    if not (file and line and end_line) or end_line < line:
        return None
    if column is None and end_column is None:  # whole lines, the last one included
        return Edit(file, line, 1, end_line + 1, 1, text and text + "\n")
    column = column or 1
    end_column = end_column or (column if end is None else 1)
    if (end_line, end_column) < (line, column):
        return None
    return Edit(file, line, column, end_line, end_column, text, byte_columns=True)
