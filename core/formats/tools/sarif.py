"""SARIF 2.1.0, the format of static analysers. Numbers in comments are its sections."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from reviewtui.core.formats import limits
from reviewtui.core.formats.json_values import Record, dig, headline, nth, positive, records, string
from reviewtui.core.formats.place import Place
from reviewtui.core.formats.severity import Rating, analyser_level
from reviewtui.core.formats.tools.sarif_run import Run
from reviewtui.core.formats.verdicts import conclude, tool_report
from reviewtui.core.review.model.claim import Claim, Reading
from reviewtui.core.text.edit import LINE_END, Edit


def read_sarif(value: object) -> Reading | None:
    listed = records(dig(value, "runs"))
    if not any("tool" in run or "results" in run for run in listed):
        is_log = isinstance(value, dict) and "runs" in value and value.get("version") == "2.1.0"
        return tool_report([], ["The log holds no run."]) if is_log else None
    limits.check_findings(sum(len(_listed(run)) for run in listed))
    runs = [Run(each) for each in listed]
    claims = [_claim(each, run) for run in runs for each in _listed(run.record) if _stands(each)]
    failures = [failure for run in runs for failure in _failures(run)]
    if runs[0].tool_name == "reviewtui":
        return _our_export(runs[0], claims, bool(failures))._replace(paths_from="root")
    return tool_report(claims, failures)._replace(
        wide_columns=any(map(_may_count_utf16, runs)), written=min(_end_times(runs), default=None)
    )


def _end_times(runs: list[Run]) -> Iterator[float]:
    for call in (call for run in runs for call in records(run.record.get("invocations"))):
        with suppress(ValueError):
            ended = datetime.fromisoformat(string(call.get("endTimeUtc")))
            # It may be rounded down to a whole second.
            yield ended.replace(tzinfo=ended.tzinfo or UTC).timestamp() + 1


def _our_export(run: Run, claims: list[Claim], failed: bool) -> Reading:
    if not failed and dig(run.record, "properties", "status") in ("approved", "converged"):
        return conclude("approved", claims)
    if not claims:
        return Reading("unreadable")
    return Reading("cut_off", claims=tuple(claims)) if failed else conclude("findings", claims)


def _may_count_utf16(run: Run) -> bool:
    # 3.14.27 gives no default. ruff states no unit and counts characters.
    unit = run.record.get("columnKind") or ("unicodeCodePoints" if run.tool_name == "ruff" else "")
    return unit != "unicodeCodePoints"


def _failures(run: Run) -> Iterator[str]:
    """3.20.21: an error among the notifications fails the run, whatever else the run says."""
    for call in records(run.record.get("invocations")):
        for note in (
            *records(call.get("toolConfigurationNotifications")),
            *records(call.get("toolExecutionNotifications")),
        ):
            kind = run.descriptor("notifications", note.get("descriptor"))
            overrides = call.get("notificationConfigurationOverrides")
            if (note.get("level") or run.level("notifications", kind, overrides)) == "error":
                yield run.message(note.get("message"), kind) or "It reported an error."
        if call.get("executionSuccessful") is False:
            yield string(call.get("exitCodeDescription")) or "The run was not successful."
    # 3.14.23: a run that found nothing has an empty list, and one that failed has none.
    results = run.record.get("results")
    if dig(run.record, "externalPropertyFileReferences", "results"):
        yield "The run keeps results in other files."
    elif not isinstance(results, list) or len(records(results)) < len(results):
        yield "The run has no list of results."


def _listed(run: Record) -> list[Record]:
    """Our own export keeps what must raise no alert beside its results."""
    results = list(records(run.get("results")))
    if others := records(dig(run, "properties", "otherResults")):
        return sorted([*results, *others], key=lambda r: positive(dig(r, "properties", "n")) or 0)
    return results


def _is_ours(result: Record) -> bool:
    return dig(result, "properties", "label") is not None


def _stands(result: Record) -> bool:
    states = [entry.get("status") for entry in records(result.get("suppressions"))]
    suppressed = bool(states) and all(state in (None, "accepted") for state in states)
    # Our own export marks settled findings as suppressed, and must read back whole.
    return (
        result.get("kind") not in ("pass", "notApplicable")
        and result.get("baselineState") != "absent"
        and (_is_ours(result) or not suppressed)
    )


def _claim(result: Record, run: Run) -> Claim:
    given = result.get("rule")
    reference = {"id": result.get("ruleId"), "index": result.get("ruleIndex")}
    reference |= given if isinstance(given, dict) else {}
    rule = run.descriptor("rules", reference)
    name = string(reference["id"] or rule.get("id"))
    rating, label = _rating(result, rule, run), dig(result, "properties", "label")
    where = dig(nth(result.get("locations"), 0), "physicalLocation")
    file = run.path(dig(where, "artifactLocation") or result.get("analysisTarget"))
    region = dig(where, "region")
    # Our own export fills in the location that code scanning requires, and says so.
    if scope := dig(result, "properties", "scope") if _is_ours(result) else None:
        name = string(dig(result, "properties", "category"))
        file = None if scope == "change" else file
        region = None if scope in ("change", "file") else region
    title, body = headline(run.message(result.get("message"), rule))
    fix = nth(result.get("fixes"), 0)
    edits = _replacements(fix, run)
    place = Place(file, positive(dig(region, "startLine")), positive(dig(region, "endLine")))
    return place.claim(rating, title or name, body)._replace(
        label=label if isinstance(label, str) else rating.label,
        category=name,
        suggestion=string(dig(fix, "description", "text")),
        edits=edits,
        snippet=string(dig(region, "snippet", "text")) if edits else "",
        linter=run.tool_name if edits else "",
    )


def _rating(result: Record, rule: Record, run: Run) -> Rating:
    """3.27.10: the result's level, then the one that the run configured, then the rule's."""
    own = string(dig(result, "properties", "severity"))
    if own and _is_ours(result):
        return analyser_level(own)
    kind, level = string(result.get("kind")) or "fail", string(result.get("level"))
    if kind != "fail" and level in ("", "none"):
        return Rating("minor" if kind == "informational" else "unclassified", kind)
    calls = records(run.record.get("invocations"))
    index = dig(result, "provenance", "invocationIndex")
    call = calls[0] if index is None and len(calls) == 1 else nth(calls, index)
    level = level or run.level("rules", rule, dig(call, "ruleConfigurationOverrides"))
    return analyser_level(level or own or "warning")


def _replacements(fix: object, run: Run) -> tuple[Edit, ...]:
    """All or none. A region that is given by its offset would need the file's text."""
    edits = []
    for change in records(dig(fix, "artifactChanges")):
        file = run.path(change.get("artifactLocation"))
        for replacement in records(change.get("replacements")):
            region = replacement.get("deletedRegion")
            line, column, end_line, end_column = (
                positive(dig(region, key))
                for key in ("startLine", "startColumn", "endLine", "endColumn")
            )
            if not (file and line) or dig(replacement, "insertedContent", "binary"):
                return ()
            keys = region if isinstance(region, dict) else {}
            if not end_column and any(re.match("char|byte|endColumn", key) for key in keys):
                return ()
            start, end = (line, column or 1), (end_line or line, end_column or LINE_END)
            if end < start:
                return ()
            text = string(dig(replacement, "insertedContent", "text"))
            edits.append(Edit(file, *start, *end, text))
    return tuple(edits)
