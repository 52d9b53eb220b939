"""reviewdog's rdjson and rdjsonl."""

from collections.abc import Sequence

from reviewtui.core.formats import limits
from reviewtui.core.formats.json_values import Record, dig, nth, positive, records, string
from reviewtui.core.formats.tools.diagnostic import diagnostic
from reviewtui.core.formats.verdicts import tool_report
from reviewtui.core.review.model.claim import Claim, Reading
from reviewtui.core.text.edit import Edit

_DIAGNOSTIC = {"message", "location", "severity", "source", "code", "suggestions"}
_DIAGNOSTIC |= {"original_output", "originalOutput", "related_locations", "relatedLocations"}


def read_rdjson(value: object) -> Reading | None:
    if not isinstance(value, dict):
        return None
    # Protocol Buffers leave an empty list out.
    bare = dig(value, "source", "name") and value.keys() <= {"source", "severity", "diagnostics"}
    listed = value.get("diagnostics") or ([] if bare else value.get("diagnostics"))
    if not isinstance(listed, list) or not all(map(_is_diagnostic, listed)):
        return None
    # Other tools call their list `diagnostics` too, and say beside it that they failed.
    if value.get("errors") or value.get("error") or value.get("valid") is False:
        return None
    limits.check_findings(len(listed))
    return tool_report([_diagnostic(item, value) for item in listed])


def read_rdjsonl(values: Sequence[object]) -> Reading | None:
    """Each line is a finding, also one that equals another."""
    if not any(dig(v, "location", "path") for v in values) or not all(map(_is_diagnostic, values)):
        return None
    limits.check_findings(len(values))
    return tool_report([_diagnostic(value, {}) for value in records(list(values))])


def _is_diagnostic(item: object) -> bool:
    if not isinstance(item, dict) or not string(item.get("message")):
        return False
    if not (where := item.get("location")):
        return item.keys() <= _DIAGNOSTIC
    return (
        isinstance(where, dict)
        and where.keys() <= {"path", "range"}
        and isinstance(where.get("path", ""), str)
        and dig(where, "range", "start", "character") is None  # a language server's, from zero
    )


def _diagnostic(item: Record, result: Record) -> Claim:
    level = item.get("severity") or result.get("severity")
    level = nth(["", "ERROR", "WARNING", "INFO"], level) or level
    where, rule = item.get("location"), dig(item, "code", "value")
    line, end = (dig(where, "range", side, "line") for side in ("start", "end"))
    claim = diagnostic(item.get("message"), dig(where, "path"), line, end, level, rule)
    suggestions = records(item.get("suggestions"))
    edits = [edit for entry in suggestions if (edit := _suggestion(entry, claim.file))]
    # The format counts bytes, but ruff writes it with columns in characters.
    linter = string(dig(item.get("source") or result.get("source"), "name"))
    if linter == "ruff":
        edits = [edit._replace(byte_columns=False) for edit in edits]
    if len(edits) == len(suggestions):
        return claim._replace(edits=tuple(edits), linter=linter)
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
