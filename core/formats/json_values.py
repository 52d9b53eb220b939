"""Typed access to JSON that may have any shape."""

import re
from typing import Any

Record = dict[str, Any]


def dig(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def prose(value: object) -> str:
    """A string as it is; a list or an object as one line per entry."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(prose, value)))
    if isinstance(value, dict):
        return "\n".join(f"{key}: {text}" for key, item in value.items() if (text := prose(item)))
    return "" if value is None else str(value)


def positive(value: object) -> int | None:
    """A line, column or finding number, also if it came as a string."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str) and re.fullmatch(r"\d{1,9}", value):
        value = int(value)
    return value if type(value) is int and 0 < value < 10**9 else None


def headline(text: str) -> tuple[str, str]:
    """A message as its first line and the rest."""
    title, _, body = text.strip().partition("\n")
    return title.strip(), body.strip("\n")


def title_from(body: str) -> str:
    """A title for a finding that came without one: its first sentence, within reason."""
    line = headline(body[:2000])[0]
    sentence = re.match(r".{12,}?(?:(?<!e\.g)(?<!i\.e)\.(?=\s)|。)", line)
    title = sentence[0] if sentence else line
    return title if len(title) <= 160 else title[:159].rstrip() + "…"


def fold(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())


def folded(record: Record) -> Record:
    return {fold(key): value for key, value in record.items()}


def first(record: Record, *keys: str) -> object:
    """Zero is a value: it is Codex's highest priority."""
    return next((record[key] for key in keys if record.get(key) not in (None, "", [], {})), None)


def nth(items: object, index: object) -> object:
    if isinstance(items, list) and isinstance(index, int) and 0 <= index < len(items):
        return items[index]
    return None
