"""The last resort, for a review in no exact format: JSON and prose in any mixture."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviewtui.core.formats import limits
from reviewtui.core.formats.freeform.approvals import all_clear, approves
from reviewtui.core.formats.freeform.json_reviews import read_nested, read_records
from reviewtui.core.formats.freeform.markdown import read_markdown
from reviewtui.core.formats.json_values import dig
from reviewtui.core.formats.jsontext import Span, json_spans
from reviewtui.core.formats.quoting import FENCE, announces_example, fenced
from reviewtui.core.formats.verdicts import amended, conclude, stated_verdict
from reviewtui.core.review.model.claim import Reading
from reviewtui.core.text.decode import plain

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


class Known(NamedTuple):
    """The exact readers, for a review that is found wrapped in something else."""

    text: Callable[[str], Reading]
    value: Callable[[object], Reading | None]
    from_agent: bool


def guess(text: str, known: Known) -> Reading:
    """JSON outranks its restatement in prose, but not prose that only quotes some JSON."""
    spans = list(json_spans(text))
    structured, used = _read_json(text, spans, known)
    if structured is None:
        # Words inside JSON that is no review, such as an error, say nothing about the code.
        only_json = (
            sum(span.end - span.start for span in spans if span.whole) > len(text.strip()) * 0.9
        )
        return _UNREADABLE if only_json else _read_prose(text, known)
    starts, ends = [0, *(span.end for span in used)], [*(span.start for span in used), len(text)]
    around = "".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    if structured.outcome == "cut_off" and text.lstrip().startswith(("{", "[{", "[\n")):
        return structured
    prose = _read_prose(around, known) if around.strip(" \n`json") else _UNREADABLE
    if len(prose.claims) > len(structured.claims):
        if known.from_agent or not structured.complete:
            titles = {claim.title for claim in structured.claims}
            more = [claim for claim in prose.claims if claim.title not in titles]
            return amended(structured, "findings", [*structured.claims, *more])
        whole = _read_prose(text, known)
        if whole.claims and structured.verdict == "findings":
            return conclude("findings", whole.claims, structured.summary)
        return whole if whole.claims else prose
    return structured


def _read_json(text: str, spans: Sequence[Span], known: Known) -> tuple[Reading | None, list[Span]]:
    """All the reviews among `spans` as one, and the spans that held them."""
    readings: list[Reading] = []
    used: list[Span] = []
    broken = False
    for span in spans:
        if span.whole:
            reading = _read_value(span.value, known) if _set_apart(text, span) else None
            if reading and reading.outcome != "findings" and _is_example(text, span):
                reading = conclude(None, reading.claims) if reading.claims else None
            # A whole review after a clipped one replaces it; a lone finding does not.
            if reading and broken and dig(span.value, "findings") is not None:
                readings, broken = [], False
        elif _REVIEW_KEY.search(text, span.start, span.end) and _opens_line(text, span):
            reading, broken = _read_value(span.value, known) or _UNREADABLE, True
        else:
            continue
        if reading:
            readings.append(reading)
            used.append(span)
            limits.check_findings(len(readings) // 2)
    if not readings:
        return _read_events(spans, known)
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
    last = last._replace(complete=all(one.complete for one in readings))
    return amended(last, verdict, claims), used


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


def _read_value(value: object, known: Known) -> Reading | None:
    if reading := known.value(value):
        return reading
    if reading := read_records(value):
        guessed_pass = known.from_agent and reading.verdict == "approved"
        return amended(reading, None, reading.claims) if guessed_pass else reading
    if dig(value, "is_error") or dig(value, "error"):
        return None
    for key in _ENVELOPES:
        inner = dig(value, key)
        if isinstance(inner, str):
            reading = known.text(plain(inner))
        elif isinstance(inner, dict | list):
            reading = _read_value(inner, known)
        if reading and reading.outcome != "unreadable":
            return reading
    return read_nested(value)


def _read_events(spans: Sequence[Span], known: Known) -> tuple[Reading | None, list[Span]]:
    """The last message in the event stream of `codex exec --json`."""
    events = [span for span in spans if span.whole and dig(span.value, "type")]
    if not any(dig(event.value, "type") == "turn.started" for event in events):
        return None, []
    said = [event.value for event in events if dig(event.value, "item", "type") == "agent_message"]
    message = dig(said[-1], "item", "text") if said else None
    reading = known.text(plain(message)) if isinstance(message, str) else _UNREADABLE
    if dig(events[-1].value, "type") != "turn.completed":
        reading = Reading("cut_off", claims=reading.claims) if reading.claims else _UNREADABLE
    return reading, events


def _read_prose(text: str, known: Known) -> Reading:
    limits.check(text.count("\n"), limits.MAX_MARKDOWN_LINES, "lines of prose")
    lines = text.split("\n")
    fences = list(fenced(lines))
    said = _outside(lines, fences)
    verdict = stated_verdict(text)
    claims = read_markdown(text, verdict == "approved" or (verdict is None and all_clear(said)))
    if not claims and len(inner := _wrapped(lines, fences)) > len(text) / 4:
        reading = known.text(inner)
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
