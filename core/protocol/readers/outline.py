"""Markdown as a tree in which whatever a reviewer uses as a heading owns what follows it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal

from reviewtui.core.protocol.readers import limits
from reviewtui.core.protocol.readers.fields import field_named, labelled, topic_of
from reviewtui.core.protocol.readers.places import find_places
from reviewtui.core.protocol.readers.severity import take_rating

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Kind = Literal["heading", "lead", "item", "text", "row", "code", "rule"]

_BOLD = re.compile(r"[^\w*`]{0,4}\*\*(?:[^*]|\*(?!\*)){1,300}\*\*")
NUMBERED = re.compile(
    r"[\W_]{0,6}(?:(?:finding|issue|bug|problem|comment|指摘|問題)\s?#?\d{1,3}|[A-Z]{1,4}-?\d{1,3}[a-z]?"
    r"|\d{1,3}(?:\.\d{1,2})?)(?:[.):：\]】．]|\*\*|\s[—–·(\[-])",
    re.I,
)
# Leads rank below the six levels of real headings.
_SECTION, _ENTRY, _DETAIL = 7, 8, 9


@dataclass
class Node:
    """Lines `start` to `end` (exclusive). A lead is a line of a paragraph that acts as a heading."""

    kind: Kind
    head: str
    start: int
    end: int
    rank: int = 0  # of a heading or a lead; the lower owns the higher
    children: list["Node"] = field(default_factory=list)
    cells: Sequence[tuple[str, str]] = ()  # of a row: each column's name and value


def outline(lines: Sequence[str]) -> list[Node]:
    tokens = _parser().parse("\n".join(lines))
    limits.check_nesting(max((token.level for token in tokens), default=0))
    return _nest(_blocks(iter(tokens), None))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Only blocks matter. Replies indent freely, wrap in HTML and draw rules right under text.
    parser = MarkdownIt("commonmark", {"maxNesting": limits.MAX_NESTING + 5}).enable("table")
    return parser.disable(["inline", "text_join", "code", "html_block", "lheading", "reference"])


def _blocks(tokens: Iterator["Token"], until: str | None) -> list[Node]:
    nodes: list[Node] = []
    columns: list[str] = []
    for token in tokens:
        start, end = token.map or (0, 0)
        match token.type:
            case "heading_open":
                nodes.append(Node("heading", next(tokens).content, start, end, int(token.tag[1])))
            case "paragraph_open":
                nodes += _paragraph(next(tokens).content.split("\n"), start)
            case "list_item_open":
                nodes.append(_item(_blocks(tokens, "list_item_close"), start, end))
            case "thead_open":
                columns = _cells(tokens, "thead_close")
            case "tr_open":
                cells = list(zip(columns, _cells(tokens, "tr_close"), strict=False))
                nodes.append(Node("row", "", start, end, cells=cells))
            case "fence":
                nodes.append(Node("code", "", start, end))
            case "hr":
                nodes.append(Node("rule", "", start, end))
            case closing if closing == until:
                break
    return nodes


def _cells(tokens: Iterator["Token"], until: str) -> list[str]:
    cells = []
    while (token := next(tokens)).type != until:
        if token.type == "inline":
            cells.append(token.content)
    return cells


def _item(blocks: list[Node], start: int, end: int) -> Node:
    head = blocks.pop(0).head if blocks and blocks[0].head else ""
    return Node("item", head, start, end, children=_nest(blocks))


def _paragraph(lines: list[str], start: int) -> list[Node]:
    """Cut at each line that opens something, since replies do not leave blank lines for it."""
    parts: list[tuple[int, int, list[str]]] = []
    for number, line in enumerate(map(str.strip, lines), start):
        is_field = labelled(line) is not None
        rank = 0 if is_field else _rank(line, opens=not parts)
        after_title = parts and parts[-1][1] and _stands_alone(parts[-1][2][-1])
        if not parts or rank or is_field or after_title:
            parts.append((number, rank, []))
        parts[-1][2].append(line)
    return [
        Node("lead" if rank else "text", "\n".join(part), number, number + len(part), rank)
        for number, rank, part in parts
    ]


def _stands_alone(line: str) -> bool:
    return line.endswith(("**", ":", "："))


def _rank(line: str, opens: bool) -> int:
    bold = _BOLD.match(line)
    alone = len(line) < 80 and (
        line.endswith((":", "："))
        or (bold is not None and len(line) - bold.end() < 6)
        or (opens and len(line.split()) < 4 and not line.endswith((".", "。")))
    )
    if alone and topic_of(line) and not (field_named(line) and line[0] == "*"):
        return _SECTION
    if (opens or not line[:1].islower()) and take_rating(line)[0]:
        return _ENTRY
    if (bold or opens) and NUMBERED.match(line):
        return _ENTRY
    if bold and opens:
        return _DETAIL
    place = next(find_places(line[:300]), None)
    cites = place and place.span[0] < 3 and (place.line or place.span[1] > len(line) - 3)
    return _DETAIL if cites and (opens or re.match(r"\S+:\d+:", line)) else 0


def _nest(blocks: list[Node]) -> list[Node]:
    top: list[Node] = []
    owners: list[Node] = []
    for node in blocks:
        # A rule ends a lead's part, but not a real heading's.
        rank = _SECTION + 1 if node.kind == "rule" else node.rank
        while rank and owners and owners[-1].rank >= rank:
            owners.pop()
        (owners[-1].children if owners else top).append(node)
        for owner in owners:
            owner.end = node.end
        if node.rank:
            owners.append(node)
    return top
