"""SARIF 2.1.0, the format of static analysers."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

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
from reviewtui.core.protocol.readers.severity import analyser_level
from reviewtui.core.protocol.readers.verdicts import conclude
from reviewtui.core.review.claims import Claim, Edit, Reading


def read_sarif(value: object) -> Reading | None:
    if not isinstance(dig(value, "runs"), list):
        return None
    runs = records(dig(value, "runs"))
    if not any("tool" in run or "results" in run for run in runs):
        return None
    limits.check_findings(sum(len(_listed(run)) for run in runs))
    claims = [claim for run in runs for claim in _results(run)]
    # The standard tells a run that found nothing (an empty list) from one that failed (no list).
    if not all(map(_finished, runs)):
        return Reading("cut_off", claims=tuple(claims)) if claims else Reading("unreadable")
    if dig(runs[0], "tool", "driver", "name") == "reviewtui":
        if dig(runs[0], "properties", "status") in ("approved", "converged"):
            return conclude("approved", claims)
        return conclude("findings", claims) if claims else Reading("unreadable")
    return conclude("findings" if claims else "approved", claims)


def _finished(run: Record) -> bool:
    return isinstance(run.get("results"), list) and not any(
        call.get("executionSuccessful") is False for call in records(run.get("invocations"))
    )


def _listed(run: Record) -> list[Record]:
    """Our own export keeps what must raise no alert beside its results."""
    results = list(records(run.get("results")))
    if others := records(dig(run, "properties", "otherResults")):
        return sorted([*results, *others], key=lambda r: positive(dig(r, "properties", "n")) or 0)
    return results


def _results(run: Record) -> Iterator[Claim]:
    listed = dig(run, "tool", "driver", "rules")
    tools = [dig(run, "tool", "driver"), *records(dig(run, "tool", "extensions"))]
    rules = {string(rule.get("id")): rule for tool in tools for rule in records(dig(tool, "rules"))}
    for result in _listed(run):
        if not _stands(result):
            continue
        name = string(result.get("ruleId") or dig(result, "rule", "id"))
        rule = rules.get(name) or nth(listed, result.get("ruleIndex"))
        level = result.get("level") or dig(rule, "defaultConfiguration", "level") or "warning"
        own = string(dig(result, "properties", "severity"))
        rating = analyser_level(own or string(level))
        label = dig(result, "properties", "label")
        where = dig(nth(result.get("locations"), 0), "physicalLocation")
        # Our own export fills in the location that code scanning requires, and says so.
        scope = dig(result, "properties", "scope") if label is not None else None
        if scope in ("change", "file"):
            where = {"artifactLocation": dig(where, "artifactLocation")} if scope == "file" else {}
        name = string(dig(result, "properties", "category")) if scope else name
        title, body = headline(_message(result, rule))
        fix = nth(result.get("fixes"), 0)
        yield Claim(
            severity=rating.severity,
            title=title or name or "Untitled finding",
            body=body,
            file=_artifact(dig(where, "artifactLocation"), run),
            line=positive(dig(where, "region", "startLine")),
            end_line=positive(dig(where, "region", "endLine")),
            label=label if isinstance(label, str) else rating.label,
            category=name if scope else name or string(dig(rule, "id")),
            suggestion=string(dig(fix, "description", "text")),
            edits=_replacements(fix, run),
        )


def _stands(result: Record) -> bool:
    suppressed = any(
        entry.get("status") in (None, "accepted") for entry in records(result.get("suppressions"))
    )
    # Our own export marks settled findings as suppressed, and must read back whole.
    ours = dig(result, "properties", "label") is not None
    return (
        result.get("kind") not in ("pass", "notApplicable")
        and result.get("baselineState") != "absent"
        and (ours or not suppressed)
    )


def _message(result: Record, rule: object) -> str:
    message = result.get("message")
    text = (
        string(dig(message, "text") or dig(message, "markdown"))
        or string(dig(rule, "messageStrings", string(dig(message, "id")), "text"))
        or string(dig(rule, "shortDescription", "text"))
    )
    arguments = dig(message, "arguments")
    if not arguments:
        return text
    return re.sub(
        r"\{(\d{1,3})\}", lambda n: string(nth(arguments, int(n[1]))) or n[0], text, count=20
    )


def _artifact(location: object, run: Record) -> str | None:
    listed = nth(run.get("artifacts"), dig(location, "index"))
    uri = string(dig(location, "uri") or dig(listed, "location", "uri"))
    base = string(dig(run, "originalUriBaseIds", string(dig(location, "uriBaseId")), "uri"))
    if uri and ":" not in base and not re.match(r"/|\w+:", uri):
        uri = base + uri
    path = re.sub(r"^file://(?:localhost)?(?:/(?=[A-Za-z]:))?", "", uri)
    return unquote(path, errors="surrogateescape") or None


def _replacements(fix: object, run: Record) -> tuple[Edit, ...]:
    """All or none. Offsets, and regions that run to a line's end, would need the file's text."""
    edits = []
    for change in records(dig(fix, "artifactChanges")):
        file = _artifact(change.get("artifactLocation"), run)
        for replacement in records(change.get("replacements")):
            region = replacement.get("deletedRegion")
            line, end_column = (
                positive(dig(region, "startLine")),
                positive(dig(region, "endColumn")),
            )
            if not (file and line and end_column) or dig(replacement, "insertedContent", "binary"):
                return ()
            column = positive(dig(region, "startColumn")) or 1
            end_line = positive(dig(region, "endLine")) or line
            if (end_line, end_column) < (line, column):
                return ()
            text = string(dig(replacement, "insertedContent", "text"))
            edits.append(Edit(file, line, column, end_line, end_column, text))
    return tuple(edits)
