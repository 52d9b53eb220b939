"""The code and the emphasis in an agent's Markdown.

Nothing else counts as markup. HTML, links, escapes and underscores stay as they were written,
because in talk about code they are far more often `List<T>`, `a[i](x)` and `__init__`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

LONGEST_LINE = 4000  # a longer one is data rather than prose, and slow to parse
_GLUED = re.compile(r"[A-Za-z0-9/.*)\]]")
Kind = Literal["", "code", "strong", "em"]


class Block(NamedTuple):
    text: str
    language: str | None = None  # None: it is prose
    source: str = ""  # of code: as it was written, with its fences


@cache
def _parser(*rules: str) -> MarkdownIt:
    from markdown_it import MarkdownIt  # slow to import

    return MarkdownIt("zero").enable(list(rules))


def blocks(text: str) -> Iterator[Block]:
    """`text` has no line ending but a line feed."""
    lines, at = text.split("\n"), 0
    fenced = "```" in text or "~~~" in text
    for token in _parser("fence").parse(text) if fenced else ():
        if token.type == "fence" and token.map:
            start, end = token.map
            if start > at:
                yield Block("\n".join(lines[at:start]))
            source = "\n".join(lines[start:end])
            yield Block(token.content.removesuffix("\n"), token.info.strip(), source)
            at = end
    if at < len(lines):
        yield Block("\n".join(lines[at:]))


def inline(line: str) -> list[tuple[str, Kind]]:
    if len(line) > LONGEST_LINE or not ("*" in line or "`" in line):
        return [(line, "")]
    tokens = _parser("backticks", "emphasis").parseInline(line)[0].children or []
    tokens = [each for each in tokens if each.content or each.markup]
    found: list[tuple[str, Kind]] = []
    kinds: list[Kind] = []  # of the open pairs of markers; empty for a pair that stays literal
    for index, token in enumerate(tokens):
        if token.nesting > 0:
            meant = _is_emphasis(found[-1][0][-1:] if found else "", tokens[index:])
            kinds.append("" if not meant else "strong" if token.tag == "strong" else "em")
        around: Kind = next(filter(None, kinds), "")
        if not token.nesting:
            found.append((token.content, "code" if token.markup else around))
        elif not (kinds[-1] if token.nesting > 0 else kinds.pop()):
            found.append((token.markup, around))
    return found


def _is_emphasis(before: str, tokens: list[Token]) -> bool:
    """Of the pair that `tokens` begins with. Not in `a*b*c`, `f(*a, **b)` or `src/**/*.py`."""
    depths = accumulate(each.nesting for each in tokens)
    end = next(index for index, depth in enumerate(depths) if depth == 0)
    first = "" if tokens[1].markup else tokens[1].content[:1]
    after = tokens[end + 1].content[:1] if tokens[end + 1 :] else ""
    glued = _GLUED.fullmatch(before) or (after.isascii() and after.isalnum())
    return tokens[0].markup[0] == "*" and not glued and first not in ("/", ".", ",")
