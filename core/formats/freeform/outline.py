"""Markdown as a tree in which whatever a reviewer uses as a heading owns what follows it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING, Literal

from reviewtui.core.formats import limits
from reviewtui.core.formats.freeform.locations import find_places
from reviewtui.core.formats.freeform.vocabulary import field_named, labelled, own_words, topic_of
from reviewtui.core.formats.quoting import fenced
from reviewtui.core.formats.severity import take_rating
from reviewtui.core.formats.verdicts import VERDICT_LINE

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Kind = Literal["heading", "lead", "item", "text", "row", "code", "rule"]

_BOLD = re.compile(r"[^\w*`]{0,4}\*\*(?:[^*]|\*(?!\*)){1,300}\*\*")
NUMBERED = re.compile(
    r"[\W_]{0,6}(?:(?:(?:finding|issue|bug|problem|comment|指摘|問題)[\s-]?#?"
    r"|(?:[A-Z]{1,4}\d?-){0,2}[A-Z]{0,4})\d{1,3}(?:[.–-]\d{1,3})?[a-z]?"
    r"(?:[.．](?!\d)|[):：\]】]|\*\*|\s{1,3}[—–·(\[-])"
    r"|\A\d{1,2}[.-]\d{1,2}\s(?-i:(?=[^a-z\d])))",
    re.I,
)
_BULLET = re.compile(r"^(\s*+)(?:([0-9０-９]{1,3})[．）]\s?|[・•]\s?)")
_HTML = re.compile(r"</?(?:details|summary|blockquote|b|strong)>|<!--.{0,300}?-->")
# Streamed narration can run straight into the review.
_RUN_ON = re.compile(r"(?<=[a-z][.!:])(?=(?:- )?\*\*Severity(?::\*\*|\*\*:)|#{2,3} [A-Z])")
_CAPTION = re.compile(r"\s*+(?://|#|--|/\*|<!--)(.{1,300})")
_UNWRAPPED = 130  # a line this long was not wrapped, so its end is the end of a thought
_NAME = 30
# Leads rank below the six levels of real headings.
_SECTION, _ENTRY, _DETAIL = 7, 8, 9


@dataclass
class Node:
    """Lines `start` to `end`, exclusive. A lead is a paragraph's line that acts as a heading."""

    kind: Kind
    head: str
    start: int
    end: int
    rank: int = 0  # of a heading or a lead; the lower owns the higher
    children: list["Node"] = field(default_factory=list)
    cells: Sequence[tuple[str, str]] = ()  # of a row: each column's name and value
    ordinal: int = 0  # of a numbered item
    caption: str = ""  # of code: the comment that opens it

    @property
    def is_detail(self) -> bool:
        """A lead by its bold type or its location alone, with no rating, number or topic."""
        return self.rank == _DETAIL


def outline(text: str) -> tuple[list[str], list[Node]]:
    """The lines of `text` as they were parsed, and the tree over them."""
    lines = _prepared(text)
    tokens = _parser().parse("\n".join(lines))
    limits.check_nesting(max((token.level for token in tokens), default=0))
    return lines, _nest(_blocks(iter(tokens), None))


def _prepared(text: str) -> list[str]:
    """Respell what Markdown does not know, and keep a fence left open from hiding the rest."""
    lines = _RUN_ON.sub("\n\n", text.replace("\xa0", " ")).split("\n")
    lines = list(_without_margin(lines))
    code: set[int] = set()
    for first, last in list(fenced(lines)):
        if last is None:
            lines[first] = ""
        else:
            code.update(range(first, last))
    prepared: list[str] = []
    for number, line in enumerate(lines):
        if number not in code:
            line = "" if VERDICT_LINE.fullmatch(line) else _HTML.sub(_as_markdown, line)
            line = _BULLET.sub(lambda m: m[1] + (f"{int(m[2])}. " if m[2] else "- "), line)
            # In Markdown only "1." may break into a paragraph; reviews count on across sections.
            if prepared and prepared[-1][:1].strip() and re.match(r"\d{1,3}[.)] ", line):
                prepared.append("")
        prepared.append(line)
    return prepared


def _without_margin(lines: Sequence[str]) -> Iterator[str]:
    """Agents' terminals open a message with a dot, and indent all the rest of it."""
    inside = False
    for number, line in enumerate(lines):
        if line[:2] in ("• ", "⏺ ", "● "):
            inside = lines[number + 1 : number + 2] == [""] and "".join(
                lines[number + 2 : number + 3]
            ).startswith("  ")
            inside = inside and (line[0] != "•" or number == 0 or topic_of(line) is not None)
        elif line and not line.startswith("  "):
            inside = False
        yield line[2:] if inside else line


def _as_markdown(tag: re.Match[str]) -> str:
    return "**" if tag[0].strip("</>") in ("b", "strong") else ""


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
                blocks = _blocks(tokens, "list_item_close")
                nodes.append(_item(blocks, start, end, int(token.info or 0)))
            case "thead_open":
                columns = _cells(tokens, "thead_close")
            case "tr_open":
                cells = list(zip(columns, _cells(tokens, "tr_close"), strict=False))
                nodes.append(Node("row", "", start, end, cells=cells))
            case "fence":
                caption = _CAPTION.match(token.content)
                nodes.append(Node("code", "", start, end, caption=caption[1] if caption else ""))
            case "hr":
                nodes.append(Node("rule", "", start, end))
            case closing if closing == until:
                break
    return _with_details(nodes)


def _with_details(nodes: list[Node]) -> list[Node]:
    """Give each numbered item the details under it that nobody indented."""
    result: list[Node] = []
    position, explained = 0, False
    while position < len(nodes):
        item = nodes[position]
        result.append(item)
        end = position = position + 1
        while item.ordinal and end < len(nodes) and _is_detail(nodes[end]):
            end += 1
        details = nodes[position:end]
        goes_on = end < len(nodes) and nodes[end].ordinal == item.ordinal + 1
        # Prose after a list is a closing remark, unless the item before had some too.
        if not (goes_on or explained):
            details = list(takewhile(lambda node: node.kind == "item", details))
        explained = goes_on and any(node.kind == "text" for node in details)
        if details:
            item.children += details
            item.end = details[-1].end
            position += len(details)
    return result


def _is_detail(node: Node) -> bool:
    bullet = node.kind == "item" and not node.ordinal and not take_rating(node.head)[0]
    return bullet or node.kind in ("text", "code")


def _cells(tokens: Iterator["Token"], until: str) -> list[str]:
    cells = []
    while (token := next(tokens)).type != until:
        if token.type == "inline":
            cells.append(token.content)
    return cells


def _item(blocks: list[Node], start: int, end: int, ordinal: int) -> Node:
    head = blocks.pop(0).head if blocks and blocks[0].head else ""
    return Node("item", head, start, end, children=_nest(blocks), ordinal=ordinal)


def _paragraph(lines: list[str], start: int) -> list[Node]:
    """Cut at each line that opens something, since replies do not leave blank lines for it."""
    parts: list[tuple[int, int, list[str]]] = []
    for number, line in enumerate(map(str.strip, lines), start):
        is_field = labelled(line) is not None
        # A section's bare name is a line of its own, and the next one starts afresh.
        opens = not parts or (parts[-1][1] == _SECTION and len(parts[-1][2][0]) < _NAME)
        rank = 0 if is_field else _rank(line, opens)
        if opens or rank or is_field or _ends_part(*parts[-1][1:]):
            parts.append((number, rank, []))
        parts[-1][2].append(line)
    return [
        Node("lead" if rank else "text", "\n".join(part), number, number + len(part), rank)
        for number, rank, part in parts
    ]


def _ends_part(rank: int, part: Sequence[str]) -> bool:
    if rank and part[-1].endswith(("**", ":", "：")):
        return True
    return len(part[-1]) > _UNWRAPPED and part[-1].endswith((".", "。")) and not labelled(part[0])


def _rank(line: str, opens: bool) -> int:
    bold = _BOLD.match(line)
    alone = len(line) < 80 and (
        line.endswith((":", "："))
        or (bold is not None and len(line) - bold.end() < 6)
        or (opens and len(line.split()) < 8 and not line.endswith((".", "。")))
    )
    concludes = re.match(r"\W*(?:final |overall )?(?:verdict|conclusion|判定|結論)", line, re.I)
    if opens and ((bold and concludes) or re.fullmatch(r"[*_]*(?:Tests|Testing)[*_:]*", line)):
        return _SECTION
    titled = bold and NUMBERED.match(line) and own_words(line) > 1
    if alone and topic_of(line) and not (titled or (field_named(line) and line[0] == "*")):
        return _SECTION
    # Inside a paragraph, a rating amid a sentence does not begin a finding.
    amid = not opens and re.match(r"[A-Za-z][a-z]*,? [a-z]+ ", line)
    if not amid and take_rating(line)[0]:
        return _ENTRY
    if (bold or opens) and NUMBERED.match(line):
        return _ENTRY
    if bold and opens:
        return _DETAIL
    place = next(find_places(line[:300]), None)
    cites = place and place.span[0] < 3 and (place.line or place.span[1] > len(line) - 3)
    return _DETAIL if cites and (opens or re.match(r"\S+:\d+:", line)) else 0


def _is_remark(node: Node) -> bool:
    """A paragraph that is whole in itself, and so no title and no detail of the one before."""
    plain = node.kind in ("text", "lead") and not (node.head.startswith("*") or labelled(node.head))
    return plain and len(node.head) > _UNWRAPPED


def _nest(blocks: list[Node]) -> list[Node]:
    top: list[Node] = []
    owners: list[Node] = []
    for node in blocks:
        # A rule ends a lead's part, but not a real heading's.
        rank = _SECTION + 1 if node.kind == "rule" else node.rank
        if owners and owners[-1].is_detail and _is_remark(owners[-1]) and _is_remark(node):
            rank = _DETAIL
        while rank and owners and owners[-1].rank >= rank:
            owners.pop()
        (owners[-1].children if owners else top).append(node)
        for owner in owners:
            owner.end = node.end
        if node.rank:
            owners.append(node)
    return top
