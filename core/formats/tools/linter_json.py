"""Linters' own JSON: ESLint, golangci-lint, ruff, mypy and GitLab's Code Quality."""

from collections.abc import Callable, Sequence

from reviewtui.core.formats import limits
from reviewtui.core.formats.json_values import Record, dig, positive, records, string
from reviewtui.core.formats.tools.diagnostic import diagnostic
from reviewtui.core.formats.verdicts import tool_report
from reviewtui.core.review.model.claim import Claim, Reading
from reviewtui.core.text.edit import Edit


def read_eslint(value: object) -> Reading | None:
    files = _all_with(dig(value, "results") or value, "filePath", "messages", "errorCount")
    if not files:
        return None
    limits.check_findings(sum(len(records(file["messages"])) for file in files))
    return tool_report([_eslint(each, f) for f in files for each in records(f["messages"])])


def read_golangci(value: object) -> Reading | None:
    if not isinstance(value, dict) or not {"Issues", "Report"} <= value.keys():
        return None
    issues = _all_with(value["Issues"], "FromLinter", "Text", "Pos")
    if value["Issues"] and not issues:
        return None
    limits.check_findings(len(issues))
    error = string(dig(value, "Report", "Error"))
    return tool_report(list(map(_golangci, issues)), [error] if error else [])


def read_ruff(values: Sequence[object]) -> Reading | None:
    return _listing(values, _ruff, "code", "filename", "location", "end_location", "message", "fix")


def read_mypy(values: Sequence[object]) -> Reading | None:
    return _listing(values, _mypy, "file", "line", "column", "message", "hint", "code", "severity")


def read_code_quality(values: Sequence[object]) -> Reading | None:
    return _listing(values, _code_quality, "description", "fingerprint", "location")


def _all_with(items: object, *keys: str) -> list[Record]:
    """The list, if every item in it is an object with these keys."""
    listed = [item for item in records(items) if item.keys() >= set(keys)]
    return listed if isinstance(items, list) and len(listed) == len(items) else []


def _listing(
    values: Sequence[object], claim: Callable[[Record], Claim], *keys: str
) -> Reading | None:
    """One object for each finding, in a list or one to a line."""
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    listed = _all_with(items, *keys)
    limits.check_findings(len(listed))
    claims = list(map(claim, listed))
    return tool_report(claims) if claims and all(each.file for each in claims) else None


def _eslint(item: Record, file: Record) -> Claim:
    level = "error" if item.get("severity") == 2 else "warning"
    message, line, end, rule = map(item.get, ("message", "line", "endLine", "ruleId"))
    offers = (string(each.get("desc")) for each in records(item.get("suggestions")))
    claim = diagnostic(message, file["filePath"], line, end, level, rule)
    return claim._replace(suggestion="\n".join(offers))


def _golangci(item: Record) -> Claim:
    file, line = (dig(item, "Pos", key) for key in ("Filename", "Line"))
    end = dig(item, "LineRange", "To")
    return diagnostic(item["Text"], file, line, end, item.get("Severity"), item["FromLinter"])


def _ruff(item: Record) -> Claim:
    cell = positive(item.get("cell"))  # in a notebook, rows count within the cell
    row, end = (None if cell else dig(item, key, "row") for key in ("location", "end_location"))
    claim = diagnostic(
        item["message"], item["filename"], row, end, item.get("severity"), item["code"]
    )
    fix = item["fix"]
    usable = not cell and string(dig(fix, "applicability")).lower() == "safe"
    edits = [ruff_edit(each, claim.file) for each in records(dig(fix, "edits")) if usable]
    return claim._replace(
        evidence=f"It is in cell {cell}, line {dig(item, 'location', 'row')}." if cell else "",
        suggestion=string(dig(fix, "message")),
        edits=tuple(filter(None, edits)) if all(edits) else (),
        linter="ruff",
    )


def ruff_edit(edit: Record, file: str | None) -> Edit | None:
    line, column, end_line, end_column = (
        positive(dig(edit, end, part))
        for end in ("location", "end_location")
        for part in ("row", "column")
    )
    if not (file and line and column and end_line and end_column):
        return None
    return Edit(file, line, column, end_line, end_column, string(edit.get("content")))


def _mypy(item: Record) -> Claim:
    message = f"{string(item['message'])}\n{string(item['hint'])}"
    file, line, end, level, rule = map(item.get, ("file", "line", "end_line", "severity", "code"))
    return diagnostic(message, file, line, end, level, rule)


def _code_quality(item: Record) -> Claim:
    where = item["location"]
    line, end = (
        dig(where, "lines", key) or dig(where, "positions", key, "line") for key in ("begin", "end")
    )
    level, rule = item.get("severity"), item.get("check_name")
    return diagnostic(item["description"], dig(where, "path"), line, end, level, rule)
