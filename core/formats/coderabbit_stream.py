"""CodeRabbit's `--agent` output: one JSON event on each line, with `complete` as the last."""

import re
from collections.abc import Iterator, Sequence

from reviewtui.core.formats import limits
from reviewtui.core.formats.coderabbit import INSTRUCTION
from reviewtui.core.formats.github.comment import read_comment
from reviewtui.core.formats.json_values import (
    Record,
    first,
    positive,
    prose,
    records,
    string,
    title_from,
)
from reviewtui.core.formats.jsontext import only_json
from reviewtui.core.formats.place import line_range, spanning
from reviewtui.core.formats.severity import rate
from reviewtui.core.formats.source import Source
from reviewtui.core.formats.tools.log_lines import is_prose
from reviewtui.core.formats.verdicts import tool_report
from reviewtui.core.review.model.claim import Claim, Reading

_TYPES = ("review_context", "status", "heartbeat", "finding", "complete", "error")
_SIGN = re.compile(r'"(?:review_context|codegenInstructions|fileName|review_completed)"')
_FINISHED = (None, "completed", "completed_with_warnings")


def read_stream(source: Source) -> Reading | None:
    values, broken = (source.values, False) if source.values else _among_lines(source.text)
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    events = records(items)
    if not any(map(_is_coderabbits, events)):
        return None
    found = [each for each in events if each.get("type") == "finding"]
    limits.check_findings(len(found))
    claims = [_claim(each) for each in found]
    failures = list(_failures(events, len(claims)))
    if broken or len(events) < len(items):
        failures.append("A line of its output is broken.")
    if not failures and not any(each.get("type") == "complete" for each in events):
        if claims:
            return Reading("cut_off", claims=tuple(claims), paths_from="root")
        failures.append("Its output ends before the review is complete.")
    return tool_report(claims, failures)._replace(paths_from="root")


def _among_lines(text: str) -> tuple[list[object], bool]:
    """The events beside a title or a notice on stderr, and whether one of them is broken."""
    lines = text.strip().split("\n") if _SIGN.search(text) else []
    if is_prose(lines):  # a written review may quote the stream
        return [], False
    parsed = [only_json(line) for line in lines if line.startswith("{")]
    return [value for values in parsed for value in values], not all(parsed)


def _is_coderabbits(event: Record) -> bool:
    match event.get("type"):
        case "review_context":
            return True
        case "finding":
            return "fileName" in event and ("codegenInstructions" in event or "comment" in event)
        case "complete":
            return string(event.get("status")).startswith("review_")
        case "error":
            return "errorType" in event
    return False


def _failures(events: Sequence[Record], count: int) -> Iterator[str]:
    for event in events:
        if event.get("type") == "error":
            yield prose(first(event, "message", "error", "errorType")) or "It reported an error."
        elif event.get("type") not in _TYPES:
            yield f"It sent an event of the unknown type `{prose(event.get('type'))[:80]}`."
    endings = [each for each in events if each.get("type") == "complete"]
    for end in endings:
        if end.get("status") != "review_completed":
            yield f"Its status is `{prose(end.get('status'))}`. {string(end.get('message'))}"
        elif end.get("outcome") not in _FINISHED:
            yield f"Its outcome is `{prose(end.get('outcome'))}`. {string(end.get('message'))}"
        elif end.get("unreviewedFileCount") or end.get("reviewedFiles") == []:
            yield "It left files unreviewed."
    if (told := sum(positive(each.get("findings")) or 0 for each in endings)) > count:
        yield f"It counts {told} findings, but the text holds only {count}."


def _claim(event: Record) -> Claim:
    instruction, said = string(event.get("codegenInstructions")), string(event.get("comment"))
    opening, comment = INSTRUCTION.match(instruction), read_comment(said)
    gist = instruction[opening.end() :] if opening else instruction
    lines = line_range((opening and opening["lines"]) or "")
    line = positive(first(event, "startLine", "line")) or lines.line
    end = positive(event.get("endLine")) or lines.end_line
    rating = rate(string(event.get("severity")))
    title = string(event.get("title")) or (comment.title if said else title_from(gist))
    # A suggestion here may be a command, a diff or a snippet, so it is never a ready patch.
    remedies = (gist if said else "", prose(event.get("suggestions")))
    place = spanning(string(event.get("fileName")) or None, line, end)
    claim = place.claim(rating, title, comment.body if said else gist or prose(event))
    return claim._replace(suggestion="\n\n".join(filter(None, remedies)))
