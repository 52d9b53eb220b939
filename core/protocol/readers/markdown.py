"""The general reader: which headings, list items, field blocks and table rows are findings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reviewtui.core.protocol.readers import limits
from reviewtui.core.protocol.readers.entries import (
    Entry,
    claim_of,
    entry_of,
    heading_of,
    place_of,
    rating_of,
    row_entry,
)
from reviewtui.core.protocol.readers.fields import field_blocks, field_of, fields_in
from reviewtui.core.protocol.readers.outline import Node, outline
from reviewtui.core.protocol.readers.places import Place, find_places, mentioned_line
from reviewtui.core.protocol.readers.repeats import Found, Standing, without_restatements
from reviewtui.core.protocol.readers.severity import Rating, is_tally, section_rating
from reviewtui.core.protocol.readers.vocabulary import (
    Topic,
    is_settled,
    own_words,
    says_nothing,
    topic_of,
)
from reviewtui.core.review.claims import Claim


@dataclass(frozen=True)
class Context:
    """What the headings above say about everything below them."""

    topic: Topic | None = None
    rating: Rating | None = None
    file: str | None = None
    inferred: bool = False  # no heading says "findings": the neighbours suggest it


def read_markdown(text: str, approved: bool = False) -> list[Claim]:
    """The findings in `text`. Once a review has `approved`, mere prose about code is not one."""
    lines, nodes = outline(text)
    found = []
    for one in _Walk(lines).among(nodes, Context()):
        if not (approved and one.standing == "prose"):
            found.append(one)
            limits.check_findings(len(found) // 2)
    return without_restatements(found)


class _Walk:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._next_heading = (0, "")  # the rank and number that would continue the findings

    def among(self, nodes: Sequence[Node], context: Context) -> Iterator[Found]:
        nodes = list(field_blocks(nodes))
        inferred = replace(context, topic="findings", inferred=True)
        if context.topic is None and _mostly_cite_lines(nodes):
            context = inferred
        listed = any(
            node.kind in ("item", "row", "heading") and not field_of(node) for node in nodes
        )
        headings = [node for node in nodes if node.kind == "heading"]
        if (
            context.topic == "findings"
            and not context.rating
            and any(map(_is_rated_section, headings))
        ):
            context = replace(context, topic=None)  # only a document's title said "findings"
        by_theme = context.topic is None and any(map(_is_theme, headings))
        begun = False
        for node in nodes:
            if node.kind == "row":
                yield from _row(node, context)
            elif (
                by_theme
                and _is_plain_heading(node)
                and (begun or any(map(_cites_line, node.children)))
            ):
                # In a review by theme, some themes' remarks cite few lines or none.
                begun = True
                yield from self.among(node.children, inferred)
            elif node.kind not in ("code", "rule"):
                yield from self._node(node, context, listed)

    def _node(self, node: Node, context: Context, listed: bool) -> Iterator[Found]:
        follows = (node.rank, heading_of(node)[0]) == self._next_heading and node.rank > 0
        if inner := _section(node, context, follows):
            yield from self.among(node.children, inner)
            return
        entry = entry_of(node, self._lines)
        if is_settled(node.head.partition("\n")[0]) or is_settled(entry.fields.get("status", "")):
            yield from self.among(node.children, Context("aside"))
            return
        place = place_of(entry, context.file)
        standing = "marked" if follows else _standing(node, entry, place, context, listed)
        if standing is None:
            yield from self.among(node.children, context)
            return
        if entry.number.isdecimal() and standing == "marked":
            self._next_heading = (node.rank, str(int(entry.number) + 1))
        # What has a rating and a line of its own is never a detail of another finding.
        split = next((n for n, child in enumerate(node.children) if _is_complete(child)), None)
        if split is not None:
            own = replace(node, children=node.children[:split], end=node.children[split].start)
            entry = entry_of(own, self._lines)
            place = place_of(entry, context.file)
        yield Found(claim_of(entry, context.rating, place), entry.number, standing)
        if split is not None:
            yield from self.among(node.children[split:], replace(context, topic=None))


def _section(node: Node, context: Context, follows: bool) -> Context | None:
    """The context for what `node` holds, if it only groups that and is no finding itself."""
    if not node.children or not node.head or (node.kind == "item" and field_of(node)):
        return None
    number, rating, rest = heading_of(node)
    names = [name for name, _ in fields_in(node.children)]
    several = names.count("severity") > 1 or (names.count("place") > 1 and not number)
    labelled = bool({"place", "severity", "line"} & set(names)) and not several
    entries = [child for child in node.children if _opens_entry(child)]
    subheadings = any(child.kind == "heading" for child in entries)
    place = next(find_places(rest), Place())
    if place.file and not (place.line or rating or labelled) and _names_only(rest, place):
        remarks = entries or any(mentioned_line(child.head).line for child in node.children)
        if remarks or (node.kind != "item" and node.children[0].kind != "text"):
            return replace(context, file=place.file)
    enumerated = follows or bool(number and context.topic == "findings")
    if not (subheadings or several) and (
        place.line or (number and labelled) or (enumerated and own_words(rest) and not entries)
    ):
        return None
    topic = None if "\n" in node.head else topic_of(node.head)
    if topic == "findings":
        return _findings_section(node, context)
    if topic and node.rank != 1 and not _is_title(node, context, rating, labelled):
        return Context(topic)
    if subheadings or several or (node.rank == 1 and not labelled):
        rating = rating or (
            section_rating(node.head) if node.rank > 1 and own_words(rest) < 3 else None
        )
        return replace(context, topic="findings", rating=rating) if rating else context
    if labelled or (rating and number) or node.kind == "item":
        return context if entries and not (labelled or rating or context.topic) else None
    themed = sum(child.kind in ("item", "row") and _is_titled(child) for child in node.children)
    if (
        (entries and not rating)
        or len(entries) > 1
        or (themed > 1 and node.children[0].kind != "text")
    ):
        return replace(context, topic="findings", rating=rating) if rating else context
    return None


def _findings_section(node: Node, context: Context) -> Context:
    rating = section_rating(node.head)
    # "High priority" under "Next steps" is still a plan, and under "Resolved" still resolved.
    if context.topic in ("aside", "recap") and (rating or node.kind != "heading"):
        return replace(context, rating=rating)
    return Context("findings", rating or context.rating, context.file)


def _is_title(node: Node, context: Context, rating: Rating | None, labelled: bool) -> bool:
    """Whether "Signature verification is skipped" only happens to hold a section's word."""
    if rating or labelled:
        return own_words(node.head) > 1
    if context.topic != "findings" or own_words(node.head) < 2:
        return False
    return node.kind == "item" or any(
        _cites_line(child) for child in node.children if child.kind != "item"
    )


def _standing(
    node: Node, entry: Entry, place: Place, context: Context, listed: bool
) -> Standing | None:
    """How sure it is that `node` is a finding; None if it is not one."""
    head, rated = entry.head, rating_of(entry) is not None
    labelled = bool({"place", "severity"} & set(entry.fields))
    if not (labelled or (rated and place.line and not is_tally(node.head))):
        if says_nothing(head) or is_tally(head) or field_of(node):
            return None
        if rated and re.match(r"[\W_]*\d+\s?(?:件|issues?|findings?|[(（—–]|- )|\W*[=＝]", head):
            return None  # a count with a remark, or a legend
    if context.topic == "aside":
        return "restated" if rated and place.line else None
    if context.topic == "recap":
        if labelled and (rated or place.line):
            return "marked"
        return (
            "restated" if rated or place.line or (context.rating and node.kind != "text") else None
        )
    if rated or ("place" in entry.fields and (entry.number or "problem" in entry.fields)):
        return "marked"
    if context.topic == "findings":
        if node.kind == "text" or (node.kind == "lead" and not entry.number):
            long = len(head) > 100 and context.inferred
            if (listed and not _cites_line(node)) or not (
                place.file or long or context.rating or node.rank
            ):
                return None
            if listed and node.kind == "text":
                return None
        return "guessed" if context.inferred and not entry.number else "marked"
    if node.kind == "heading":
        return "marked" if place.line and (entry.number or labelled or _cites_line(node)) else None
    if place.line:
        return "prose" if node.kind == "text" else "guessed"
    return (
        "guessed" if context.file and node.kind == "item" and head.startswith(("[", "【")) else None
    )


def _row(node: Node, context: Context) -> Iterator[Found]:
    entry = row_entry(node)
    if is_tally(entry.head) or any(is_settled(cell) for _, cell in node.cells):
        return
    place, rating = place_of(entry, context.file), rating_of(entry)
    rated = rating is not None and rating.severity != "unclassified"
    described = "problem" in entry.fields or "title" in entry.fields
    if context.topic == "findings":
        wanted = described or place.line or (rated or context.rating)
    elif context.topic == "aside":
        wanted = rated and described and place.line
    else:
        wanted = (rated and (described or place.file)) or ("problem" in entry.fields and place.line)
    if wanted:
        standing: Standing = "tabled" if context.topic in ("findings", None) else "restated"
        yield Found(claim_of(entry, context.rating, place), entry.number, standing)


def _opens_entry(node: Node) -> bool:
    """Whether `node` is by its own marks a finding, or a section of them."""
    if node.kind in ("code", "rule", "row") or field_of(node):
        return False
    number, rating, _ = heading_of(node)
    names = {name for name, _ in fields_in(node.children)}
    if node.kind == "heading":
        marked = number or rating or {"place", "severity"} & names or _cites_line(node)
        return bool(marked) or (topic_of(node.head) == "findings")
    if node.kind == "lead" and (number or _is_rated_section(node)):
        return True
    return bool(rating or "severity" in names)


def _is_complete(node: Node) -> bool:
    return not field_of(node) and heading_of(node)[1] is not None and _cites_line(node)


def _is_titled(node: Node) -> bool:
    """A list item that opens with a title or a location, as a finding's details rarely do."""
    if node.kind == "row":
        return any(place.line for _, cell in node.cells for place in find_places(cell))
    first = next(find_places(node.head[:300]), Place())
    return not field_of(node) and bool(
        re.match(r"\*\*[^*:]+\*\*[^:]", node.head + " ") or (first.line and first.span[0] < 3)
    )


def _cites_line(node: Node) -> bool:
    return any(place.line for place in find_places(node.head))


def _names_only(text: str, place: Place) -> bool:
    return len(re.findall(r"\w+", text[: place.span[0]] + text[place.span[1] :])) < 4


def _mostly_cite_lines(nodes: Sequence[Node]) -> bool:
    """Where many neighbours point at lines, those that do not are findings too."""
    for kind in ("item", "text"):
        peers = [node for node in nodes if node.kind == kind and not field_of(node)]
        citing = sum(
            _cites_line(node) or any(map(_cites_line, node.children)) for node in peers[:200]
        )
        if citing >= max(2 if kind == "item" else 3, len(peers[:200]) / 3):
            return True
    return False


def _is_rated_section(node: Node) -> bool:
    return topic_of(node.head) == "findings" and section_rating(node.head) is not None


def _is_plain_heading(node: Node) -> bool:
    if (
        node.kind != "heading"
        or topic_of(node.head)
        or any(heading_of(node)[:2])
        or _cites_line(node)
    ):
        return False
    return not any(field_of(child) or _opens_entry(child) for child in node.children)


def _is_theme(node: Node) -> bool:
    return _is_plain_heading(node) and _mostly_cite_lines(node.children)
