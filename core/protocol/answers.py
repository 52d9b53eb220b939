"""The replies that we ask agents for, and reading those other than reviews."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from reviewtui.core.protocol.readers.jsontext import json_values

Schema = dict[str, Any]
_TEXT: Schema = {"type": "string"}
_NUMBER: Schema = {"type": "integer"}
_WORDS = {
    "verdict": ("confirmed", "refuted", "uncertain"),
    "decision": ("agree", "disagree", "compromise", "ignore"),
    "ruling": ("withdraw", "restate", "compromise"),
}


def _object(**properties: Schema) -> Schema:
    """Strict, as OpenAI requires: every property is needed and no other is allowed."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _one_of(*words: str) -> Schema:
    return {"type": "string", "enum": list(words)}


def _list(**properties: Schema) -> Schema:
    return {"type": "array", "items": _object(**properties)}


_FINDINGS = _list(
    severity=_one_of("critical", "major", "minor"),
    file={"type": ["string", "null"]},
    line={"type": ["integer", "null"]},
    title=_TEXT,
    body=_TEXT,
    evidence=_TEXT,
    suggestion=_TEXT,
    category=_TEXT,
    confidence=_one_of("confirmed", "plausible"),
    repeats={"type": ["integer", "null"]},
)
_REVIEW = _object(
    findings=_FINDINGS,
    examined=_TEXT,
    not_examined=_TEXT,
    summary=_TEXT,
    verdict=_one_of("approved", "findings"),
)
_JUDGE = _object(decisions=_list(n=_NUMBER, reason=_TEXT, decision=_one_of(*_WORDS["decision"])))
SCHEMAS: dict[str, Schema] = {
    "review": _REVIEW,
    "verify": _object(reason=_TEXT, verdict=_one_of(*_WORDS["verdict"])),
    "judge": _JUDGE,
    "rule": _object(
        rulings=_list(n=_NUMBER, reason=_TEXT, ruling=_one_of(*_WORDS["ruling"]), suggestion=_TEXT)
    ),
}


def lenient(schema: Schema) -> Schema:
    """The schema with only the fields that we cannot do without.

    Claude Code checks replies itself and gives up after five tries; a missing extra is no cause.
    """
    essential = ("verdict", "findings", "severity", "title", "decisions", "rulings", "n", *_WORDS)
    if schema.get("type") == "array":
        return {**schema, "items": lenient(schema["items"])}
    if schema.get("type") != "object":
        return schema
    properties = {name: lenient(each) for name, each in schema["properties"].items()}
    required = [name for name in properties if name in essential]
    return {"type": "object", "properties": properties, "required": required}


class Ruling(NamedTuple):
    word: str
    reason: str
    suggestion: str = ""


def json_object(data: bytes | str) -> dict[str, Any]:
    """The object that `data` is, or an empty one."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def read_rulings(task: str, text: str, asked: Collection[int]) -> dict[int, Ruling]:
    """A verify, judge or rule reply, by finding. What is malformed or was not asked is left out."""
    key, field = {"judge": ("decisions", "decision"), "rule": ("rulings", "ruling")}.get(
        task, ("", "verdict")
    )
    found: dict[int, Ruling] = {}
    for value in json_values(text):
        items = value.get(key, [value]) if isinstance(value, dict) else value
        for item in items if isinstance(items, list) else ():
            if not isinstance(item, dict):
                continue
            word = str(item.get(field, "")).strip().lower()
            number = str(item.get("n", next(iter(asked)) if len(asked) == 1 else ""))
            n = next((each for each in asked if str(each) == number), None)
            if word in _WORDS[field] and n is not None:
                found[n] = Ruling(word, _text(item.get("reason")), _text(item.get("suggestion")))
    return found


def _text(value: object) -> str:
    return str(value or "").encode("utf-8", "replace").decode().strip()
