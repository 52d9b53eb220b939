"""The replies that we ask agents for, and reading those other than reviews."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, get_args

from reviewtui.core.review.rules.answers import Word

Schema = dict[str, Any]
MOST_ALTERNATIVES = 9


class _Schemas(Mapping[str, Schema]):
    """The strict schema of each task that has one, made only when it is asked for."""

    _TASKS = ("review", "verify", "judge", "rule", "learn")

    def __getitem__(self, task: str) -> Schema:
        if task not in self._TASKS:
            raise KeyError(task)
        from reviewtui.core.prompts import shapes

        return shapes.schema(task)

    def __iter__(self) -> Iterator[str]:
        return iter(self._TASKS)

    def __len__(self) -> int:
        return len(self._TASKS)


SCHEMAS: Mapping[str, Schema] = _Schemas()


def lenient(schema: Schema) -> Schema:
    """One of `SCHEMAS`, requiring only the fields that we cannot do without. Others stay.

    Claude Code checks replies itself and gives up after five tries; a missing extra is no cause.
    """
    from reviewtui.core.prompts import shapes

    task = next((task for task in SCHEMAS if SCHEMAS[task] == schema), None)
    return shapes.schema(task, strict=False) if task else schema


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
