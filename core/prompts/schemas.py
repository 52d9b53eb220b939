"""The replies that we ask agents for, and reading those other than reviews."""

import json
import re
from collections.abc import Collection
from typing import Any, get_args

from reviewtui.core.review.rules.answers import Word

Schema = dict[str, Any]
SHAPED = ("review", "verify", "judge", "rule", "learn")  # the replies that have a schema
MOST_ALTERNATIVES = 9


def schema_of(task: str, strict: bool = True) -> Schema | None:
    """Unless `strict`, it requires only the fields that we cannot do without. Others stay.

    Claude Code checks replies itself and gives up after five tries; a missing extra is no cause.
    """
    if task not in SHAPED:
        return None
    from reviewtui.core.prompts import shapes

    return shapes.schema(task, strict)


def json_object(data: bytes | str) -> dict[str, Any]:
    """The object that `data` is, or an empty one."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def split_subject(reply: str) -> tuple[str, str]:
    """The commit subject that a fix's reply gives on a line of its own, and the rest of it."""
    line = re.compile(r"(?m)^(`?)COMMIT_SUBJECT: *(\S.{0,199}?)\1[ \t\r]*$")
    found = line.findall(reply)
    return (found[-1][1], line.sub("", reply)) if found else ("", reply)


def read_words(task: str, text: str, asked: Collection[int]) -> dict[int, Word]:
    """A verify, judge or rule reply, by finding. What is malformed or was not asked is left out."""
    from reviewtui.core.formats.jsontext import json_values
    from reviewtui.core.prompts import shapes

    key, field, words = {
        "judge": ("decisions", "decision", get_args(shapes.Decision)),
        "rule": ("rulings", "ruling", get_args(shapes.Ruling)),
    }.get(task, ("", "verdict", get_args(shapes.Belief)))
    found: dict[int, Word] = {}
    for value in json_values(text):
        items = value.get(key, [value]) if isinstance(value, dict) else value
        for item in items if isinstance(items, list) else ():
            if not isinstance(item, dict):
                continue
            word = str(item.get(field, "")).strip().lower()
            number = str(item.get("n", next(iter(asked)) if len(asked) == 1 else ""))
            n = next((each for each in asked if str(each) == number), None)
            if word in words and n is not None:
                found[n] = _ruling(word, item)
    return found


def _ruling(word: str, item: dict[str, Any]) -> Word:
    others, same = item.get("alternatives"), item.get("same_as")
    others = others if isinstance(others, list) else [others]
    return Word(
        word,
        _text(item.get("reason")),
        _text(item.get("suggestion")),
        _text(item.get("plan")),
        tuple(filter(None, map(_text, others)))[:MOST_ALTERNATIVES],
        same if type(same) is int else 0,
    )


def _text(value: object) -> str:
    return str(value or "").encode("utf-8", "replace").decode().strip()
