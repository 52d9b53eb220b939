"""Reading what a user typed: a command's words, and the name that a misspelt one is nearest."""

import difflib
import shlex
from collections.abc import Collection


def words(command: str | list[str]) -> tuple[str, ...]:
    return tuple(shlex.split(command) if isinstance(command, str) else command)


def nearest(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word, known, 1, 0.5)
    return f" Did you mean `{close[0]}`?" if close else ""
