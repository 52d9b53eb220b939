"""Whether a heading groups findings or is one, and what it passes down to what it holds."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from reviewtui.core.formats.freeform.approvals import rejects, states_verdict
from reviewtui.core.formats.freeform.fields import field_of, fields_in
from reviewtui.core.formats.freeform.locations import find_places, mentioned_line
from reviewtui.core.formats.freeform.markdown_finding import heading_of
from reviewtui.core.formats.freeform.outline import Node
from reviewtui.core.formats.freeform.vocabulary import Field, Topic, own_words, topic_of
from reviewtui.core.formats.place import Place
from reviewtui.core.formats.severity import Rating, section_rating

_COUNTED = re.compile(r"\s[(（]\d{1,2}(?: issues| findings|件)?[)）]$")
_OPENING = 4  # lines
_SAMPLE = 200  # of a long list, enough to tell what kind of list it is


@dataclass(frozen=True)
class Context:
    """What the headings above say about everything below them."""

    topic: Topic | None = None
    rating: Rating | None = None
    file: str | None = None
    inferred: bool = False  # no heading says "findings": the neighbours suggest it

    def presumed(self) -> "Context":
        return replace(self, topic="findings", inferred=True)

    def rated(self, rating: Rating | None) -> "Context":
        """Under "Next steps", "High priority" is still a plan; under "Resolved", still resolved."""
        return replace(self, topic=self.topic or "findings", rating=rating) if rating else self


def section(node: Node, context: Context, follows: bool) -> Context | None:
    """The context for what `node` holds; None if it may be a finding itself.

    `follows` says that its number continues those of the findings before it.
    """
    if not node.children or not node.head or (node.kind == "item" and field_of(node)):
        return None
    number, rating, rest = heading_of(node)
    fields = list(fields_in(node.children))
    names = [name for name, _ in fields]
    several = names.count("severity") > 1 or (names.count("place") > 1 and not number)
    labelled = bool({"place", "severity", "line"} & set(names)) and not several
    placed = sum(name == "problem" and _has_line(value) for name, value in fields)
    several = several or (placed > 1 and not (labelled or rating or "suggestion" in names))
    entries = [child for child in node.children if _opens_entry(child)]
    divided = several or any(child.kind == "heading" for child in entries) or _is_document(node)
    divided = divided or (not (rating or labelled) and sum(map(explains_line, node.children)) > 1)
    place = next(find_places(rest), Place())
    if not (rating or labelled or follows) and _is_file_section(node, bool(entries)):
        return within_file(node, context)
    if node.kind == "lead" and not (rating or labelled or place.line):
        if context.file and states_verdict(node.head):
            return context  # the file's own verdict, above the remarks on it
        # What follows an opening rejection gives its reasons; after a closing one, a summary.
        if node.start < _OPENING and not context.topic and rejects(node.head):
            return context.presumed()
    enumerated = follows or bool((number or node.ordinal) and context.topic == "findings")
    explained = node.kind == "item" and names.count("problem") == 1
    praise = own_words(rest) < 3 and topic_of(rest) == "aside"
    titled = (enumerated or explained) and own_words(rest) > 0 and not (entries or praise)
    whole = number and (labelled or is_remedied(names))
    if not divided and (place.line or whole or titled):
        return None
    topic = None if "\n" in node.head else topic_of(node.head)
    if topic == "findings" and not (labelled and re.search(r"\d", rest)):
        return _findings_section(node, context)
    if topic and node.rank != 1 and not _is_title(node, context, bool(rating or labelled)):
        return Context(topic, file=context.file if node.kind == "lead" else None)
    if divided:
        brief = node.rank > 1 and own_words(rest) < 3
        return context.rated(rating or (section_rating(node.head) if brief else None))
    if rating and not labelled and node.children[0].kind == "item" and _COUNTED.search(rest):
        return context.rated(rating)
    if labelled or (rating and number) or node.kind == "item":
        return context if entries and not (labelled or rating or context.topic) else None
    listing = sum(map(_is_titled, node.children)) > 1 and node.children[0].kind != "text"
    return context.rated(rating) if listing or len(entries) > bool(rating) else None


def within_file(node: Node, context: Context) -> Context:
    return replace(context, file=_file_named(node) or context.file)


def cites_line(node: Node) -> bool:
    return _has_line(node.head)


@lru_cache(maxsize=1024)
def _has_line(text: str) -> bool:
    return any(place.line for place in find_places(text))


def is_remedied(fields: Collection[Field]) -> bool:
    return "problem" in fields and "suggestion" in fields


def is_reference(node: Node) -> bool:
    """Locations and nothing else, which belong to whatever stands above them."""
    places = list(find_places(node.head[:400])) if not node.children else []
    rest = node.head
    for place in reversed(places):
        rest = rest[: place.span[0]] + rest[place.span[1] :]
    return bool(places) and not re.search(r"[^\W\d]", rest)


def explains_line(node: Node) -> bool:
    """A heading over prose about one place in the code, as opposed to over a list of remarks."""
    if node.kind != "heading" or node.rank < 3 or topic_of(node.head) or field_of(node):
        return False
    if not node.children or node.children[0].kind in ("item", "heading"):
        return False
    parts = [part for child in node.children for part in (child, *child.children)]
    remarks = [part for part in parts if part.kind == "item" and not is_reference(part)]
    if any(map(_opens_entry, node.children)) or sum(map(cites_line, remarks)) > 1:
        return False
    return any(cites_line(part) for part in parts if part not in remarks)


def mostly_cite_lines(nodes: Sequence[Node]) -> bool:
    """Where many neighbours point at lines, those that do not are findings too."""
    for kind, least in (("item", 2), ("text", 3)):
        peers = [node for node in nodes[:_SAMPLE] if node.kind == kind and not field_of(node)]
        citing = sum(any(map(cites_line, (node, *node.children))) for node in peers)
        if citing >= max(least, len(peers) / 3):
            return True
    return False


def is_rated_section(node: Node) -> bool:
    return topic_of(node.head) == "findings" and section_rating(node.head) is not None


def is_chapter(node: Node) -> bool:
    """A heading with no rating, location or fields of its own."""
    own = heading_of(node)[1] or next(find_places(node.head), None)
    return node.kind == "heading" and not own and not any(map(field_of, node.children[:2]))


def is_theme(node: Node) -> bool:
    """A heading such as "Performance": no rating, number or location, over plain remarks."""
    if node.kind != "heading" or topic_of(node.head) or any(heading_of(node)[:2]):
        return False
    marked = any(field_of(child) or _opens_entry(child) for child in node.children)
    return not (marked or cites_line(node) or explains_line(node))


def with_numbered_headings(nodes: list[Node]) -> list[Node]:
    """Plain text numbers its sections ("1. Summary"), which Markdown takes for a list."""
    labels = [node for node in nodes if node.kind == "item" and node.children]
    named = sum(own_words(node.head) < 2 and topic_of(node.head) is not None for node in labels)
    if named < 2 or any(len(node.head) > 60 or cites_line(node) for node in labels):
        return nodes
    return [
        replace(node, kind="heading", rank=6) if node.kind == "item" and node.children else node
        for node in nodes
    ]


def _is_document(node: Node) -> bool:
    """A title over a whole review, whose "Files:" line gives the scope and not a location."""
    if node.rank == 1 and not heading_of(node)[1]:
        return True
    parts = (child for child in node.children if child.kind == "heading" and not field_of(child))
    return node.rank == 2 and not any(heading_of(node)[:2]) and sum(1 for _ in parts) > 1


def _file_named(node: Node) -> str | None:
    """The file that a heading is about, if it says little else."""
    text = heading_of(node)[2]
    place = next(find_places(text), Place())
    rest = text[: place.span[0]] + text[place.span[1] :]
    if place.line or len(re.findall(r"\w+", rest)) > 3 or topic_of(rest) == "recap":
        return None
    return place.file


def _is_file_section(node: Node, has_entries: bool) -> bool:
    if not _file_named(node):
        return False
    remarks = has_entries or any(
        mentioned_line(child.head).line or child.head.startswith(("[", "【"))
        for child in node.children
    )
    return remarks or (node.kind != "item" and node.children[0].kind != "text")


def _findings_section(node: Node, context: Context) -> Context:
    rating = section_rating(node.head)
    if context.topic in ("aside", "recap") and (rating or node.kind != "heading"):
        return context.rated(rating)
    return Context("findings", rating or context.rating, context.file)


def _is_title(node: Node, context: Context, marked: bool) -> bool:
    """Whether "Signature verification is skipped" only happens to hold a section's word."""
    if own_words(node.head) < 2:
        return False
    explained = node.kind == "item" or any(
        cites_line(child) for child in node.children if child.kind != "item"
    )
    return marked or (context.topic == "findings" and explained)


def _opens_entry(node: Node) -> bool:
    """Whether `node` is by its own marks a finding, or a section of them."""
    if node.kind in ("code", "rule", "row") or field_of(node):
        return False
    number, rating, _ = heading_of(node)
    names = {name for name, _ in fields_in(node.children)}
    if rating or "severity" in names:
        return True
    if node.kind == "heading":
        placed = "place" in names or cites_line(node)
        return bool(number) or placed or topic_of(node.head) == "findings"
    return node.kind == "lead" and (bool(number) or is_rated_section(node))


def _is_titled(node: Node) -> bool:
    """A row or item that opens with a title or a location, as a finding's details rarely do."""
    if node.kind == "row":
        return any(place.line for _, cell in node.cells for place in find_places(cell))
    if node.kind != "item" or field_of(node):
        return False
    first = next(find_places(node.head[:300]), Place())
    bold = re.match(r"\*\*[^*:]+\*\*(?!:)", node.head)
    return bool(bold or (first.line and first.span[0] < 3))
