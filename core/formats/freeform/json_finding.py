"""One finding from a JSON object, whatever its author called the keys."""

import re
from typing import Literal

from reviewtui.core.formats.freeform.locations import find_places
from reviewtui.core.formats.freeform.resolved import is_settled
from reviewtui.core.formats.json_values import (
    Record,
    dig,
    first,
    folded,
    positive,
    prose,
    records,
    string,
    title_from,
)
from reviewtui.core.formats.place import Place, line_range, spanning, split_place
from reviewtui.core.formats.severity import Rating, rate, take_rating
from reviewtui.core.review.model.claim import SEVERITIES, Claim
from reviewtui.core.text.edit import Edit

# Keys are compared in lower case and without separators.
FILE_KEYS = (
    "file",
    "path",
    "filepath",
    "filename",
    "absolutefilepath",
    "relativepath",
    "relevantfile",
)
_LINE = ("line", "linestart", "startline", "linenumber", "lineno", "lines", "linerange", "row")
_TITLE = ("title", "summary", "headline", "issue", "problem", "finding", "claim", "what")
_BODY = ("body", "description", "message", "detail", "details", "comment", "explanation", "text")
_BODY_ELSE = ("problem", "issue", "rationale", "reason", "why", "impact", "content", "note")
_REMEDY = ("suggestion", "recommendation", "suggestedfix", "fix", "remediation", "requiredfix")
_CONFIDENCE: dict[str, Literal["confirmed", "plausible"]] = {
    "confirmed": "confirmed",
    "reproduced": "confirmed",
    "plausible": "plausible",
    "inferred": "plausible",
}


def is_done(item: object) -> bool:
    return dig(item, "resolved") is True or is_settled(string(dig(item, "status")))


def is_finding(record: Record, rated: bool = False) -> bool:
    item = folded(record)
    said = first(item, *_TITLE, *_BODY, "codegeninstructions")
    rated = rated or first(item, "severity", "priority") is not None
    placed = first(item, *FILE_KEYS, "location", "codelocation") is not None
    lined = not item.keys().isdisjoint((*_LINE, "location", "codelocation"))  # even a null one
    return isinstance(said, str) and (rated or (placed and lined))


def record_claim(entry: object, inherited: Rating) -> Claim:
    item = folded(entry) if isinstance(entry, dict) else {"body": prose(entry)}
    title = prose(first(item, *_TITLE)).strip()
    body = prose(first(item, *_BODY, "codegeninstructions"))
    if not body and "body" not in item:
        parts = (prose(item.get(key)) for key in _BODY_ELSE)
        body = "\n\n".join(part for part in parts if part.strip() not in ("", title))
    if "title" not in item and (len(title) > 160 or "\n" in title):
        title, body = "", f"{title}\n\n{body}".strip()
    if not title and not body:
        body = prose(entry)
    title = title or title_from(body)
    rating = _rating(item)
    if rating.severity == "unclassified" and item.get("severity") != "unclassified":
        tagged, rest = take_rating(title)
        if tagged:
            rating, title = tagged, rest.strip(" :*") or title
        elif not rating.label:
            rating = inherited
    elif "codelocation" in item:
        title = re.sub(r"^\[P\d\]\s*(?=\S)", "", title)
    place = _place(item)
    if place.file is None and "file" not in item:
        place = _mentioned(f"{title}\n{body}\n{prose(item.get('evidence'))}", place)
    confidence = string(first(item, "confidence", "evidencelevel")).lower()
    return place.claim(rating, title, body)._replace(
        label=string(item.get("label")) or ("" if "label" in item else rating.label),
        confidence=_CONFIDENCE.get(confidence),
        category=prose(first(item, "category", "ruleid", "rule")),
        evidence=prose(item.get("evidence")),
        suggestion=prose(first(item, *_REMEDY)),
        edits=_edits(item.get("edits"), place.file),
        repeats=positive(item.get("repeats")),
    )


def _rating(item: Record) -> Rating:
    word = first(item, "severity", "priority", "level", "importance", "重要度")
    if word in SEVERITIES:
        return rate(str(word))
    if word is item.get("priority") and re.fullmatch(r"\d(?:\.0)?", prose(word)):
        return rate(f"P{prose(word)[0]}")
    return rate(prose(word))


def _place(item: Record) -> Place:
    where = first(item, "codelocation", "location", "locations", "where", "loc", "position")
    where = where or first(item, "files", "affectedfiles") or records(item.get("evidence")) or None
    if isinstance(where, list):
        where = where[0]
    if isinstance(where, dict):
        item = item | folded(where)
    file = string(first(item, *FILE_KEYS))
    lines = first(item, *_LINE, "range", "start")
    if isinstance(lines, dict):
        lines = [
            dig(lines, "start", "line") or lines.get("start") or lines.get("line"),
            lines.get("end"),
        ]
    if isinstance(lines, list):
        span = Place(None, positive(lines[0]), positive(lines[-1]))
    else:
        span = line_range(lines) if isinstance(lines, str) else Place(None, positive(lines))
    if span.line is None and file:
        span = split_place(file)
        file = span.file or ""
    if isinstance(where, str) and not (file and span.line):
        written = next(find_places(where), Place() if not file else line_range(where))
        file, span = file or written.file or "", span if span.line else written
    end = positive(first(item, "endline", "lineend")) or span.end_line
    return spanning(file or None, span.line, end)


def _mentioned(text: str, given: Place) -> Place:
    places = list(find_places(text))
    return next((place for place in places if place.line), places[0] if places else given)


def _edits(value: object, file: str | None) -> tuple[Edit, ...]:
    """All or none: half of a replacement would break the code."""
    edits = []
    for entry in value if isinstance(value, list) else []:
        keys = ("start_line", "start_column", "end_line", "end_column")
        line, column, end_line, end_column = (positive(dig(entry, key)) for key in keys)
        path, text = string(dig(entry, "file")) or file, dig(entry, "text")
        if not (path and line and column and end_line and end_column and isinstance(text, str)):
            return ()
        if (end_line, end_column) < (line, column):
            return ()
        in_bytes = dig(entry, "byte_columns") is True
        edits.append(Edit(path, line, column, end_line, end_column, text, in_bytes))
    return tuple(edits)
