"""The one reader of reviews, for imports and for agents' replies."""

import re
from collections.abc import Sequence

from reviewtui.core.protocol.decoding import plain
from reviewtui.core.protocol.readers import limits
from reviewtui.core.protocol.readers.analysers import read_rdjson, read_sarif
from reviewtui.core.protocol.readers.exported import read_export
from reviewtui.core.protocol.readers.jsontext import Span, encodable, json_spans
from reviewtui.core.protocol.readers.markdown import read_markdown
from reviewtui.core.protocol.readers.quoting import FENCE, announces_example, fenced
from reviewtui.core.protocol.readers.records import read_nested, read_records
from reviewtui.core.protocol.readers.tools import read_coderabbit, read_codex
from reviewtui.core.protocol.readers.values import dig, title_from
from reviewtui.core.protocol.readers.verdicts import (
    VERDICT_LINE,
    all_clear,
    approves,
    conclude,
    stated_verdict,
)
from reviewtui.core.review.claims import Claim, Reading

_UNREADABLE = Reading("unreadable")
# Where agents' command lines and APIs put the reply itself.
_ENVELOPES = (
    "structured_output",
    "result",
    "review",
    "response",
    "output",
    "data",
    "content",
    "body",
)
_REVIEW_KEY = re.compile(r'"(?:findings|verdict|issues|runs|diagnostics|severity|location)"\s*:')
_DEEPEST_WRAPPING = 4


def read_reply(text: str) -> Reading:
    """The findings and verdict in `text`. Raises `UserError` only past the limits of size."""
    limits.check(len(text), limits.MAX_CHARACTERS, "characters")
    text = encodable(plain(text))
    reading = _read(text, 0)
    if reading.outcome == "findings" and not reading.claims:
        lines = (line for line in text.split("\n") if not VERDICT_LINE.fullmatch(line))
        title = title_from(reading.summary or "\n".join(lines)) or "Findings were not described"
        return reading._replace(claims=(Claim("unclassified", title, text.strip()),))
    return reading


def _read(text: str, depth: int) -> Reading:
    if depth > _DEEPEST_WRAPPING:
        return _UNREADABLE
    reading = read_export(text) or read_coderabbit(text) or _read_mixed(text, depth)
    verdict = stated_verdict(text)
    if verdict is None or reading.outcome == "cut_off":
        return reading
    # Where a reply contradicts itself, it has not approved.
    if reading.verdict == "findings" and not reading.claims:
        return reading
    return conclude(
        verdict, reading.claims, reading.summary, reading.examined, reading.not_examined
    )


def _read_mixed(text: str, depth: int) -> Reading:
    """JSON outranks its restatement in prose, but not prose that only quotes some JSON."""
    spans = list(json_spans(text))
    structured, used = _read_json(text, spans, depth)
    if structured is None:
        # Words inside JSON that is no review, such as an error, say nothing about the code.
        only_json = (
            sum(span.end - span.start for span in spans if span.whole) > len(text.strip()) * 0.9
        )
        return _UNREADABLE if only_json else _read_prose(text, depth)
    starts, ends = [0, *(span.end for span in used)], [*(span.start for span in used), len(text)]
    around = "".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    if structured.outcome == "cut_off" and text.lstrip().startswith(("{", "[{", "[\n")):
        return structured
    prose = _read_prose(around, depth) if around.strip(" \n`json") else _UNREADABLE
    if len(prose.claims) > len(structured.claims):
        whole = _read_prose(text, depth)
        if whole.claims and structured.verdict == "findings":
            return conclude("findings", whole.claims, structured.summary)
        return whole if whole.claims else prose
    return structured


def _read_json(text: str, spans: Sequence[Span], depth: int) -> tuple[Reading | None, list[Span]]:
    """All the reviews among `spans` as one, and the spans that held them."""
    readings: list[Reading] = []
    used: list[Span] = []
    broken = False
    for span in spans:
        if span.whole:
            reading = _read_value(span.value, depth) if _set_apart(text, span) else None
            if reading and reading.outcome != "findings" and _is_example(text, span):
                reading = conclude(None, reading.claims) if reading.claims else None
            # A whole review after a clipped one replaces it; a lone finding does not.
            if reading and broken and dig(span.value, "findings") is not None:
                readings, broken = [], False
        elif _REVIEW_KEY.search(text, span.start, span.end) and _opens_line(text, span):
            reading, broken = _read_value(span.value, depth) or _UNREADABLE, True
        else:
            continue
        if reading:
            readings.append(reading)
            used.append(span)
            limits.check_findings(len(readings) // 2)
    if not readings:
        return _read_events(spans, depth)
    claims = readings[0].claims
    if len(readings) > 1:
        claims = tuple(dict.fromkeys(claim for reading in readings for claim in reading.claims))
    limits.check_findings(len(claims))
    last = readings[-1]
    if broken or last.outcome == "cut_off":
        return Reading("cut_off", claims=claims), used
    if last.outcome == "unreadable" and not claims:
        return last, used
    verdict = "findings" if any(one.verdict == "findings" for one in readings) else last.verdict
    return conclude(verdict, claims, last.summary, last.examined, last.not_examined), used


def _opens_line(text: str, span: Span) -> bool:
    before = text[max(0, span.start - 80) : span.start].rpartition("\n")[2].strip()
    return not before or before.endswith((":", "```", "```json", "."))


def _set_apart(text: str, span: Span) -> bool:
    """Not inline code, which is quoted and not said."""
    return text[max(0, span.start - 2) : span.start].count("`") != 1


def _is_example(text: str, span: Span) -> bool:
    """Whether the JSON is in a quotation, amid a sentence, or announced as a mere form."""
    *above, start = text[max(0, span.start - 600) : span.start].split("\n")
    rest = text[span.end : span.end + 40].partition("\n")[0]
    if start.lstrip().startswith(">") or re.match(r"""["'”」]|,? ?[a-zとをが]""", rest):
        return True
    said = [line for line in (*above, start) if line.strip() and not FENCE.match(line)]
    return bool(said) and not said[-1].rstrip().endswith("}") and announces_example(said[-1])


def _read_value(value: object, depth: int) -> Reading | None:
    if reading := read_sarif(value) or read_rdjson(value) or read_records(value):
        return reading
    if dig(value, "is_error") or dig(value, "error"):
        return None
    for key in _ENVELOPES:
        inner = dig(value, key)
        if isinstance(inner, str):
            reading = _read(plain(inner), depth + 1)
        elif isinstance(inner, dict | list):
            reading = _read_value(inner, depth)
        if reading and reading.outcome != "unreadable":
            return reading
    return read_nested(value)


def _read_events(spans: Sequence[Span], depth: int) -> tuple[Reading | None, list[Span]]:
    """The last message in the event stream of `codex exec --json`."""
    events = [span for span in spans if span.whole and dig(span.value, "type")]
    if not any(dig(event.value, "type") == "turn.started" for event in events):
        return None, []
    said = [event.value for event in events if dig(event.value, "item", "type") == "agent_message"]
    message = dig(said[-1], "item", "text") if said else None
    reading = _read(plain(message), depth + 1) if isinstance(message, str) else _UNREADABLE
    if dig(events[-1].value, "type") != "turn.completed":
        reading = Reading("cut_off", claims=reading.claims) if reading.claims else _UNREADABLE
    return reading, events


def _read_prose(text: str, depth: int) -> Reading:
    limits.check(text.count("\n"), limits.MAX_MARKDOWN_LINES, "lines of prose")
    if codex := read_codex(text):
        return codex
    lines = text.split("\n")
    fences = list(fenced(lines))
    said = _outside(lines, fences)
    verdict = stated_verdict(text)
    claims = read_markdown(text, verdict == "approved" or (verdict is None and all_clear(said)))
    if not claims and len(inner := _wrapped(lines, fences)) > len(text) / 4:
        reading = _read(inner, depth + 1)
        # Beside other words a fence may be an example, so it can give findings but no pass.
        if len(fences) == 1 and not said.strip():
            return reading
        if reading.claims and reading.outcome == "approved_with_findings":
            return conclude(None, reading.claims)
        if reading.claims:
            return reading
    if fences and fences[-1][1] is None and claims and verdict is None:
        unclosed = fences[-1][0]
        if len(read_markdown("\n".join(lines[:unclosed]))) == len(claims):
            return Reading("cut_off", claims=tuple(claims[:-1] if len(fences) == 1 else claims))
    if not claims:
        return Reading("clean", summary=text.strip()) if all_clear(said) else _UNREADABLE
    harmless = all(claim.severity == "minor" for claim in claims)
    outcome = conclude("approved" if harmless and approves(said) else None, claims)
    return outcome._replace(verdict=None)


def _outside(lines: Sequence[str], fences: Sequence[tuple[int, int | None]]) -> str:
    code = {n for first, last in fences for n in range(first, (last or len(lines)) + 1)}
    return "\n".join(line for number, line in enumerate(lines) if number not in code)


def _wrapped(lines: Sequence[str], fences: Sequence[tuple[int, int | None]]) -> str:
    """The text of a review that was itself put in a fence, which may hold fences of its own."""
    if not fences:
        return ""
    first, last = fences[0][0], fences[-1][1] or fences[-1][0]
    opening = FENCE.match(lines[first])
    prose = opening and opening[2].strip().lower() in ("", "markdown", "md", "text", "txt", "plain")
    return "\n".join(lines[first + 1 : last]) if prose else ""
