"""Reviews in JSON: ours, Codex's, the Codex plugin's, and home-made schemas of the same kind."""

import re
from typing import Literal

from reviewtui.core.protocol.readers import limits
from reviewtui.core.protocol.readers.places import Place, find_places, line_range, split_place
from reviewtui.core.protocol.readers.severity import UNRATED, Rating, rate, take_rating
from reviewtui.core.protocol.readers.values import (
    Record,
    dig,
    positive,
    prose,
    records,
    string,
    title_from,
)
from reviewtui.core.protocol.readers.verdicts import conclude, verdict_word
from reviewtui.core.review.claims import SEVERITIES, Claim, Edit, Reading, Verdict

# Keys are compared in lower case and without separators.
_LISTS = re.compile(
    r"findings|issues|comments|problems|violations|defects|bugs|concerns|blockers|nits|nitpicks"
    r"|warnings|suggestions|指摘"
)
_SETTLED = re.compile(r"^(?:resolved|fixed|refuted|dismissed|rejected|withdrawn|positive|closed)")
_FILE = ("file", "path", "filepath", "filename", "absolutefilepath", "relativepath", "relevantfile")
_LINE = ("line", "linestart", "startline", "linenumber", "lineno", "lines", "linerange", "row")
_TITLE = ("title", "summary", "headline", "issue", "problem", "finding", "claim", "what")
_BODY = ("body", "description", "message", "detail", "details", "comment", "explanation", "text")
_BODY_ELSE = ("problem", "issue", "rationale", "reason", "why", "impact", "content", "note")
_REMEDY = ("suggestion", "recommendation", "suggestedfix", "fix", "remediation", "requiredfix")
_VERDICT = ("verdict", "overallcorrectness", "reviewresult", "decision", "overallverdict")
_CONFIDENCE: dict[str, Literal["confirmed", "plausible"]] = {
    "confirmed": "confirmed",
    "reproduced": "confirmed",
    "plausible": "plausible",
    "inferred": "plausible",
}


def read_records(value: object) -> Reading | None:
    """None if `value` is no review."""
    if isinstance(value, list):
        items = [item for item in records(value) if _is_finding(item)]
        limits.check_findings(len(items))
        return conclude(None, [_claim(item, UNRATED) for item in items]) if items else None
    if not isinstance(value, dict):
        return None
    review = _folded(value)
    if "|" in string(review.get("verdict")):  # the format that a prompt shows, echoed
        return None
    lists = [(key, items) for key, items in review.items() if _holds_findings(key, items)]
    if not lists and _is_finding(value):
        return conclude(None, [_claim(value, UNRATED)])
    limits.check_findings(sum(len(items) for _, items in lists))
    claims = [
        _claim(item, _list_rating(key)) for key, items in lists for item in items if prose(item)
    ]
    word = _first(review, *_VERDICT)
    verdict = _verdict(review)
    failed = bool(review.get("error") or review.get("iserror"))
    if not claims:
        status = string(review.get("status"))
        doubtful = verdict is None and bool(word or (status and not verdict_word(status)))
        # An empty list beside others that were not understood may be a decoy.
        malformed = any(
            items and not isinstance(items, list)
            for key, items in review.items()
            if key == "findings"
        )
        if failed or doubtful or malformed:
            return Reading("unreadable") if lists or "findings" in review else None
        if verdict is None and not any(key in ("findings", "issues") for key, _ in lists):
            return None
        if verdict is None and verdict_word(string(review.get("status"))) == "findings":
            verdict = "findings"
    return conclude(
        verdict,
        claims,
        summary=prose(_first(review, "summary", "overallexplanation")),
        examined=prose(review.get("examined")),
        not_examined=prose(review.get("notexamined")),
    )


def _verdict(review: Record) -> Verdict | None:
    if review.get("schema") == 1 and "status" in review:
        if review["status"] in ("approved", "converged"):
            return "approved"
        return "findings" if review.get("findings") else None
    if isinstance(review.get("approved"), bool):
        return "approved" if review["approved"] else "findings"
    return verdict_word(string(_first(review, *_VERDICT)))


def _folded(record: Record) -> Record:
    return {re.sub(r"[\s_-]", "", key.lower()): value for key, value in record.items()}


def _first(record: Record, *keys: str) -> object:
    """Zero is a value: it is Codex's highest priority."""
    return next((record[key] for key in keys if record.get(key) not in (None, "", [], {})), None)


def _list_rating(key: str) -> Rating:
    for name in (_LISTS.sub("", key), key.removesuffix("s"), key):
        if (rating := rate(name)).severity != "unclassified":
            return rating
    return UNRATED


def _holds_findings(key: str, items: object) -> bool:
    if not isinstance(items, list) or _SETTLED.match(key):
        return False
    named = _LISTS.search(key) or (key != "errors" and _list_rating(key) != UNRATED)
    return bool(named) or any(map(_is_finding, records(items)))


def _is_finding(record: Record) -> bool:
    item = _folded(record)
    said = _first(item, *_TITLE, *_BODY, "codegeninstructions")
    rated = _first(item, "severity", "priority") is not None
    placed = _first(item, *_FILE, "location", "codelocation") is not None
    lined = _first(item, *_LINE, "location", "codelocation") is not None
    return isinstance(said, str) and (rated or (placed and lined))


def _claim(entry: object, inherited: Rating) -> Claim:
    item = _folded(entry) if isinstance(entry, dict) else {"body": prose(entry)}
    title = prose(_first(item, *_TITLE)).strip()
    body = prose(_first(item, *_BODY, "codegeninstructions"))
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
        place = next(find_places(f"{title}\n{body}"), place)
    confidence = string(_first(item, "confidence", "evidencelevel")).lower()
    return Claim(
        severity=rating.severity,
        title=title or "Untitled finding",
        body=body,
        file=place.file,
        line=place.line,
        end_line=place.end_line,
        label=string(item.get("label")) or ("" if "label" in item else rating.label),
        confidence=_CONFIDENCE.get(confidence),
        category=prose(_first(item, "category", "ruleid", "rule")),
        evidence=prose(item.get("evidence")),
        suggestion=prose(_first(item, *_REMEDY)),
        edits=_edits(item.get("edits"), place.file),
        repeats=positive(item.get("repeats")),
    )


def _rating(item: Record) -> Rating:
    word = _first(item, "severity", "priority", "level", "importance", "重要度")
    if word in SEVERITIES:
        return rate(str(word))
    if word is item.get("priority") and re.fullmatch(r"\d(?:\.0)?", prose(word)):
        return rate(f"P{prose(word)[0]}")
    return rate(prose(word))


def _place(item: Record) -> Place:
    where = _first(item, "codelocation", "location", "locations", "where", "loc", "position")
    if isinstance(where, list):
        where = where[0]
    if isinstance(where, dict):
        item = item | _folded(where)
    file = string(_first(item, *_FILE))
    lines = _first(item, *_LINE, "range", "start")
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
    end = positive(_first(item, "endline", "lineend")) or span.end_line
    return Place(file or None, span.line, end if span.line and end and end >= span.line else None)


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
