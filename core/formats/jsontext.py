"""JSON values in a reply: bare, fenced or amid prose; whole or broken off."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewtui.core.formats import limits

_START = re.compile(r'\{(?=\s*+["}])|\[(?=\s*+(?:[\[\]{"\d-]|true|false|null))')
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(
    rf"\s*+(?:(?P<open>[\[{{])|(?P<close>[\]}}])|(?P<string>{_STRING})|(?P<comma>,)"
    r"|:|-?\d[\d.eE+-]*+|true|false|null|NaN|-?Infinity)",
    re.DOTALL,
)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_DECISIVE = ("findings", "verdict", "complete", "severity", "title")
_FENCED = re.compile(r"(?:`{3,9}|~{3,9})\w*\s(.*[^`~])(?:`{3,9}|~{3,9})", re.DOTALL)
_STRAY_SURROGATE = re.compile("[\ud800-\udc7f\udd00-\udfff]")


class Span(NamedTuple):
    """JSON at `text[start:end]`. Of a broken one, `value` holds what was whole before the break."""

    start: int
    end: int
    value: object
    whole: bool


def json_values(text: str) -> list[object]:
    """The complete top-level objects and arrays in `text`, in order."""
    return [span.value for span in json_spans(text) if span.whole]


def only_json(text: str) -> list[object]:
    """The values of a text that holds nothing else, bare or in one fence. Otherwise none."""
    text = text.strip()
    text = fence[1].strip() if (fence := _FENCED.fullmatch(text)) else text
    values: list[object] = []
    position = 0
    for span in json_spans(text) if text.startswith(("{", "[")) else ():
        if not span.whole or text[position : span.start].strip():
            return []
        values.append(span.value)
        position = span.end
    return values if position == len(text) else []


def json_spans(text: str) -> Iterator[Span]:
    # Retrying the standard decoder at every bracket would take quadratic time.
    position = 0
    while opening := _START.search(text, position):
        span = _scan(text, opening.start())
        position = max(span.end, opening.end())
        yield span


def encodable(text: str) -> str:
    """Without lone surrogates, but for those that stand for the bytes of a file name."""
    return text if text.isascii() else _STRAY_SURROGATE.sub("\ufffd", text)


def _scan(text: str, start: int) -> Span:
    closers: list[str] = []
    position = start
    last = None
    kept, kept_closers = start, ""
    while token := _TOKEN.match(text, position):
        position, last, kind = token.end(), token, token.lastgroup
        if kind == "open":
            closers.append("]" if token["open"] == "[" else "}")
            limits.check_nesting(len(closers))
        elif kind == "close":
            closers.pop()
            if not closers:
                value = _load(text[start:position])
                return Span(start, position, value, whole=value is not None)
            if closers[-1] == "]" and not _within_finding(closers):
                kept, kept_closers = position, "".join(reversed(closers))
    if last and last.lastgroup == "string" and "\n" in last["string"]:
        # A log line that was clipped inside a string must not swallow the lines after it.
        position = text.index("\n", last.start("string"))
    return Span(start, position, _load(text[start:kept] + kept_closers), whole=False)


def _within_finding(closers: list[str]) -> bool:
    """Findings sit in the outermost list, or in SARIF's second; deeper lists are their parts."""
    return closers.count("]") > 1 and closers != ["}", "]", "}", "]"]


def _load(source: str) -> object:
    """Forgives what models get wrong: raw line breaks, trailing commas and bare backslashes."""
    for repair in (False, True):
        if repair:
            source = _TRAILING_COMMA.sub(lambda found: found[1] or "", source)
            source = _BAD_ESCAPE.sub(lambda found: found[1] or "\\\\", source)
        try:
            value = json.loads(source, strict=False, object_pairs_hook=_record)
        except ValueError:
            continue
        if "\\ud" in source.lower():  # an escape may have spelled a lone surrogate
            return json.loads(encodable(json.dumps(value, ensure_ascii=False)))
        return value
    return None


def _record(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A key that is given twice must not overwrite a finding or a verdict."""
    record = dict(pairs)
    if len(record) < len(pairs) and any(k in _DECISIVE and record[k] != v for k, v in pairs):
        raise ValueError("contradictory keys")
    return record
