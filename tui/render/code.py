"""Source code and diffs, as lines."""

import os
import re
import textwrap
import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from reviewtui.core.engine.queries import Excerpt
from reviewtui.tui.layout import Lines, LineWriter, Span
from reviewtui.tui.typesetting import before_slow_work

if TYPE_CHECKING:
    from pygments.lexer import Lexer

LONGEST_LINE = 600  # a minified file must not fill the pane, or keep the lexer busy
_setting_up = threading.Lock()  # or each page that is begun meanwhile would do it too
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_TOKEN_ROLES = {
    "Token.Comment": "faint",
    "Token.Keyword": "accent",
    "Token.Operator.Word": "accent",
    "Token.Literal.String": "good",
    "Token.Literal.Number": "warn",
    "Token.Name.Function": "info",
    "Token.Name.Class": "info",
    "Token.Name.Builtin": "info",
    "Token.Name.Tag": "info",
    "Token.Generic.Heading": "info",
}


@lru_cache(maxsize=64)
def _lexer(name: str) -> "Lexer | None":
    before_slow_work()
    with _setting_up:
        return _find_lexer(name)


def _find_lexer(name: str) -> "Lexer | None":
    from pygments import lexers

    # Pygments' own search is slow to start, so it only settles what an ending leaves open.
    pattern = f"*{os.path.splitext(name)[1]}"
    known = [each[0] for each in lexers.get_all_lexers(plugins=False) if pattern in each[2]]
    found = (
        lexers.find_lexer_class(known[0])
        if len(known) == 1
        else lexers.find_lexer_class_for_filename(name)
    )
    return found(stripnl=False) if found else None


@lru_cache(maxsize=256)
def _role(token: str) -> str:
    return next((role for name, role in _TOKEN_ROLES.items() if token.startswith(name)), "")


def lexer_for(path: str) -> "Lexer | None":
    ending = os.path.splitext(path)[1]
    return _lexer(f"a{ending}" if ending else os.path.basename(path))


@lru_cache(maxsize=64)
def lexer_named(language: str) -> "Lexer | None":
    from pygments import lexers

    known = (each[0] for each in lexers.get_all_lexers(plugins=False) if language in each[1])
    found = lexers.find_lexer_class(next(known, ""))
    return found(stripnl=False) if found else None


def coloured(lexer: "Lexer | None", source: str) -> list[list[Span]]:
    """One list for each line."""
    lines: list[list[Span]] = [[]]
    for token, text in lexer.get_tokens(source) if lexer else [("", source)]:
        for index, part in enumerate(text.split("\n")):
            lines += [[]] if index else []
            lines[-1].append((part, _role(str(token))))
    return [*lines, []][: source.count("\n") + 1]


def _shortened(line: str) -> str:
    cut = line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}…"
    return cut.replace("\r", "␍").expandtabs(4)


def excerpt(writer: LineWriter, path: str, code: Excerpt) -> Lines:
    source = textwrap.dedent("\n".join(map(_shortened, code.lines)))
    numbers = range(code.first, code.first + len(code.lines))
    digits = len(str(numbers[-1]))
    for number, spans in zip(numbers, coloured(lexer_for(path), source), strict=False):
        here = number in code.focus
        lead = [("▶" if here else " ", "warn"), (f"{number:>{digits}} ", "" if here else "faint")]
        yield from writer.wrapped(spans, lead, "focus" if here else "")


def diff(writer: LineWriter, text: str) -> Lines:
    old = new = 0  # the lines that the current hunk has left, so that "--- x" in it is no header
    name = state = ""
    for line in map(_shortened, text.removesuffix("\n").replace("\r\n", "\n").split("\n")):
        sign = line[:1]
        if old > 0 or new > 0:
            old, new = old - (sign in "- "), new - (sign in "+ ")
            role, fill = {"+": ("good", "added"), "-": ("bad", "removed")}.get(sign, ("faint", ""))
            lead = [(f"{sign:2}", role)]
            if fill:
                yield from writer.wrapped([(line[1:], "")], lead, fill)
            else:  # context is cut short, so that the change stands out in a narrow pane
                yield writer.row([*lead, (line[1:], role)])
        elif hunk := _HUNK.match(line):
            old, new = int(hunk[2] or 1), int(hunk[4] or 1)
            yield from writer.wrapped([(name, "info"), (state or f":{hunk[3]}", "faint")])
        elif line.startswith("--- "):
            name = line[4:].removeprefix("a/")
        elif line.startswith("+++ "):
            gone = line[4:] == "/dev/null"
            state = " (deleted)" if gone else " (new)" if name == "/dev/null" else ""
            name = name if gone else line[4:].removeprefix("b/")
        elif line.startswith("diff --git "):
            yield from writer.wrapped([(line, "rule")])
        elif not line.startswith("index "):
            yield from writer.wrapped([(line, "faint")])
