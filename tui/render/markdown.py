"""What an agent wrote, with its code, lists and emphasis."""

from collections.abc import Iterator

from reviewtui.core.text import prose
from reviewtui.core.text.safe import safe
from reviewtui.tui.layout import BULLET, Lines, LineWriter, Span, Spans, width_of
from reviewtui.tui.render import code

_ROLES = {"": "", "code": "info", "strong": "bold", "em": "italic"}


def draw(
    writer: LineWriter, text: str, roles: str = "", lead: Spans = (), bar: bool = False
) -> Lines:
    """It hangs beside `lead`, which with `bar` is on every line."""
    hanging = lead if bar else [(" " * width_of(lead), "")]
    for block in prose.blocks(safe(text).strip("\n").rstrip()):
        for line in block.text.split("\n") if block.language is None else ():
            yield from _line(writer, line, roles, lead, bar)
            lead = hanging
        for spans in _code(block) if block.language is not None else ():
            yield from writer.wrapped(spans, [*lead, (" ", "")], "focus", bar)
            lead = hanging


def quote(writer: LineWriter, text: str, role: str) -> Lines:
    yield from draw(writer, text, lead=[("▎", role), (" ", "")], bar=True)


def spans(line: str, roles: str = "") -> list[Span]:
    return [(text, f"{roles} {_ROLES[kind]}") for text, kind in prose.inline(line)]


def _line(writer: LineWriter, line: str, roles: str, lead: Spans, bar: bool) -> Lines:
    if len(line) > prose.LONGEST_LINE:
        yield from writer.prose(line, roles, lead, bar)
        return
    bullet = found[0][:12] if (found := BULLET.match(line)) else ""
    rest = spans(line[len(bullet) :], f"{roles} bold" if line.startswith("## ") else roles)
    mark = (bullet.replace("- ", "• ").replace("* ", "• "), "faint")
    body, lead = ([mark, *rest], lead) if bar else (rest, [*lead, mark])
    yield from writer.wrapped(body, lead, bar=bar)


def _code(block: prose.Block) -> Iterator[list[Span]]:
    language, _, rest = (block.language or "").partition(" ")
    lexer = code.lexer_named(language)
    if rest or (language and not lexer):  # it may be a file's name, or the code itself
        yield [(block.language or "", "faint")]
    yield from code.coloured(lexer, block.text.expandtabs(4))
