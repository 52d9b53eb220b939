"""The general reader: which headings, list items, field blocks and table rows are findings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewtui.core.formats import limits
from reviewtui.core.formats.freeform.fields import field_blocks, field_of
from reviewtui.core.formats.freeform.locations import find_places
from reviewtui.core.formats.freeform.markdown_finding import (
    Entry,
    claim_of,
    entry_of,
    heading_of,
    place_of,
    rating_of,
    row_entry,
)
from reviewtui.core.formats.freeform.outline import Node, outline
from reviewtui.core.formats.freeform.repeats import Found, Standing, without_restatements
from reviewtui.core.formats.freeform.resolved import is_open, is_pending, is_praise, is_settled
from reviewtui.core.formats.freeform.sections import (
    Context,
    cites_line,
    explains_line,
    is_chapter,
    is_rated_section,
    is_reference,
    is_remedied,
    is_theme,
    mostly_cite_lines,
    section,
    with_numbered_headings,
    within_file,
)
from reviewtui.core.formats.freeform.vocabulary import says_nothing, topic_of
from reviewtui.core.formats.place import Place
from reviewtui.core.formats.severity import is_legend, is_tally
from reviewtui.core.review.model.claim import Claim

_COUNT = re.compile(r"[\W_]*+\d+\s?(?:件|(?:issues?|findings?)\b|[(（—–]|- )")
_OPENING = 1000  # characters


def read_markdown(text: str, approved: bool = False) -> list[Claim]:
    """The findings in `text`. Once a review has `approved`, mere prose about code is not one."""
    lines, nodes = outline(text)
    found = []
    for one in _Walk(lines).among(nodes, Context()):
        if not (approved and one.standing == "prose"):
            found.append(one)
            limits.check_findings(len(found) // 2)  # each may be said twice
    return _in_the_only_file(without_restatements(found), text)


def _in_the_only_file(claims: list[Claim], text: str) -> list[Claim]:
    """A review of one file names it at the top, and from then on gives only lines."""
    named = {place.file or "" for place in find_places(text[:_OPENING])}
    named |= {claim.file for claim in claims if claim.file and claim.line}
    if len({file.rpartition("/")[2] for file in named}) != 1:
        return claims
    file = max(named, key=len)
    return [claim._replace(file=claim.file or file) if claim.line else claim for claim in claims]


class _Walk:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._next = (0, "")  # the rank and number of a heading that would continue the findings

    def among(self, siblings: Sequence[Node], context: Context) -> Iterator[Found]:
        nodes = with_numbered_headings(field_blocks(siblings))
        headings = [node for node in nodes if node.kind == "heading"]
        # A document's title may say "findings", but its rated sections say where they are.
        only_title = context.topic == "findings" and not context.rating
        if only_title and any(node.rank == 2 and is_rated_section(node) for node in headings):
            context = replace(context, topic=None)
        by_theme = context.topic is None and any(
            is_theme(node) and mostly_cite_lines(node.children) for node in headings
        )
        loose = context.presumed() if not context.topic and mostly_cite_lines(nodes) else context
        listed = any(n.kind in ("item", "row", "heading") and not field_of(n) for n in nodes)
        # Beside "2. Critical issues", a number makes a chapter and not a finding.
        chapters = any(heading_of(node)[0] and is_rated_section(node) for node in headings)
        begun = False
        for node in nodes:
            if by_theme and not begun:
                begun = topic_of(node.head) == "findings" or (
                    is_theme(node) and any(map(cites_line, node.children))
                )
            if node.kind == "row":
                yield from _row(node, context, nodes[0].start)
            elif chapters and is_chapter(node):
                yield from self.among(node.children, section(node, context, False) or context)
            elif begun and is_theme(node):
                yield from self.among(node.children, within_file(node, context).presumed())
            elif node.kind not in ("code", "rule"):
                around = context if node.kind == "heading" else loose
                yield from self._node(node, around, listed, nodes[0].start)

    def _node(self, node: Node, context: Context, listed: bool, group: int) -> Iterator[Found]:
        number = heading_of(node)[0]
        follows = node.rank > 0 and (node.rank, number) == self._next
        if number.isdecimal() and node.rank == self._next[0] and not follows:
            self._next = (0, "")  # another count has begun
        if inner := section(node, context, follows):
            yield from self.among(node.children, inner)
            return
        entry = entry_of(node, self._lines)
        if _is_fine(node, entry, context):
            yield from self.among(_inner(node), Context("aside"))
            return
        place = place_of(entry, context.file)
        standing = "marked" if follows else _standing(node, entry, place, context, listed)
        if standing is None:
            yield from self.among(_inner(node), context)
            return
        if entry.number.isdecimal() and standing == "marked":
            self._next = (node.rank, str(int(entry.number) + 1))
        split = next((n for n, child in enumerate(node.children) if _is_complete(child)), None)
        if split is not None:
            own = replace(node, children=node.children[:split], end=node.children[split].start)
            entry = entry_of(own, self._lines)
            place = place_of(entry, context.file)
        bare = node.kind == "item" and not (rating_of(entry) or entry.fields or place.line)
        yield Found(claim_of(entry, context.rating, place), entry.number, standing, group, bare)
        if split is not None:
            yield from self.among(node.children[split:], replace(context, topic=None))


def _is_fine(node: Node, entry: Entry, context: Context) -> bool:
    """Dealt with, praised, or a mere name above a list of ticks."""
    if is_settled(entry.head) or is_settled(entry.fields.get("status", "")):
        return True
    rating = rating_of(entry) or context.rating
    if rating:
        return rating.label.lower().startswith(("info", "note")) and is_praise(entry.head)
    ticks = [child.head.startswith("✅") for child in node.children]
    return node.kind == "lead" and not cites_line(node) and bool(ticks) and all(ticks)


def _inner(node: Node) -> list[Node]:
    """What may hold findings below `node`. A field block's own fields would only form it again."""
    return [child for child in node.children if node.head or not field_of(child)]


def _is_complete(node: Node) -> bool:
    """What has a rating and a line of its own is never a detail of another finding."""
    opens = node.kind != "text" and not field_of(node)
    return opens and heading_of(node)[1] is not None and cites_line(node)


def _standing(
    node: Node, entry: Entry, place: Place, context: Context, listed: bool
) -> Standing | None:
    """How sure it is that `node` is a finding; None if it is not one."""
    rated = rating_of(entry) is not None
    labelled = bool({"place", "severity"} & set(entry.fields))
    if not labelled and _is_filler(node, entry):
        return None
    stands = node.kind != "text" and is_open(f"{entry.head}\n{entry.fields.get('status', '')}")
    if stands and (place.file or rated or "problem" in entry.fields) and context.topic != "recap":
        return "marked"
    field = field_of(node)
    if field and not (entry.rating or (field[0] == "problem" and (place.line or context.topic))):
        return None
    if context.topic == "aside":
        return "restated" if rated and place.line else None
    if context.topic == "recap":
        if labelled and (rated or place.line):
            return "marked"
        planned = context.rating and node.kind != "text"
        return "restated" if rated or place.line or planned else None
    if rated or ("place" in entry.fields and (entry.number or "problem" in entry.fields)):
        return "marked"
    if entry.number and is_remedied(entry.fields):
        return "marked"
    guess: Standing = "cited" if cites_line(node) or (context.file and place.line) else "guessed"
    if context.topic == "findings":
        if node.kind in ("text", "lead") and not entry.number:
            return _paragraph_standing(node, place, context, listed)
        return guess if context.inferred else "marked"
    if node.kind == "heading":
        if place.line and (entry.number or labelled or cites_line(node)):
            return "marked"
        return "cited" if explains_line(node) else None
    if place.line and (node.kind != "lead" or cites_line(node) or labelled or entry.number):
        return "prose" if node.kind == "text" else guess
    tagged = node.kind == "item" and entry.head.startswith(("[", "【"))
    return "guessed" if context.file and tagged else None


def _is_filler(node: Node, entry: Entry) -> bool:
    """A word for "none", a tally, a legend or a verdict."""
    if cites_line(node):
        return says_nothing(entry.head) or (node.kind == "item" and is_reference(node))
    if says_nothing(entry.head) or is_tally(entry.head) or is_legend(node.head):
        return True
    if node.kind == "lead" and not entry.rating and topic_of(node.head) == "recap":
        return True
    return entry.rating is not None and bool(_COUNT.match(entry.head))


def _paragraph_standing(
    node: Node, place: Place, context: Context, listed: bool
) -> Standing | None:
    """In a section of findings, a paragraph beside a list only introduces it."""
    if listed:
        return "marked" if node.kind == "lead" and cites_line(node) else None
    if context.inferred:
        return "prose" if place.file or len(node.head) > 120 else None
    return "marked" if place.file or context.rating or node.kind == "lead" else None


def _row(node: Node, context: Context, group: int) -> Iterator[Found]:
    entry = row_entry(node)
    stands = any(is_open(cell[:40]) for _, cell in node.cells)
    if is_tally(entry.head) or (not stands and any(is_settled(cell) for _, cell in node.cells)):
        return
    place, rating = place_of(entry, context.file), rating_of(entry)
    rated = rating is not None and rating.severity != "unclassified"
    described = "problem" in entry.fields or "title" in entry.fields
    wanted: object
    if context.topic == "findings":
        wanted = described or place.line or rated or context.rating
    elif context.topic == "aside":
        wanted = rated and described and place.line
    else:
        wanted = (described or place.file) if rated else ("problem" in entry.fields and place.line)
    if wanted or (stands and described):
        standing: Standing = "tabled" if context.topic in ("findings", None) else "restated"
        claim = claim_of(entry, context.rating, place)
        pending = stands or is_pending(entry.fields.get("status", ""))
        yield Found(claim, entry.number, standing, group, open_row=pending)
