"""The general reader: which headings, list items, field blocks and table rows are findings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reviewtui.core.protocol.readers import limits
from reviewtui.core.protocol.readers.entries import (
    Entry,
    claim_of,
    entry_of,
    field_of,
    fields_in,
    heading_of,
    place_of,
    rating_of,
    row_entry,
)
from reviewtui.core.protocol.readers.fields import Topic, is_settled, says_nothing, topic_of
from reviewtui.core.protocol.readers.outline import Node, outline
from reviewtui.core.protocol.readers.places import Place, find_places
from reviewtui.core.protocol.readers.repeats import Found, without_restatements
from reviewtui.core.protocol.readers.severity import COLOUR, WORD, Rating, rate
from reviewtui.core.protocol.readers.verdicts import VERDICT_LINE, fenced
from reviewtui.core.review.claims import Claim

_TALLY = re.compile(
    rf"{WORD}|{COLOUR}|\b(?:issues?|findings?|total|none|found|and|nits|suggestions|severity|priority)\b|件|なし",
    re.I,
)
_BULLET = re.compile(r"^(\s*+)(?:([0-9０-９]{1,3})[．）]\s?|[・•●]\s?)")
_HTML = re.compile(r"</?(?:details|summary|blockquote|b|strong)>|<!--.{0,300}?-->")
_RUN_ON = re.compile(r"(?<=[.!。:])(?=(?:- )?\*\*Severity(?::\*\*|\*\*:)|#{2,3} [A-Z])")


@dataclass(frozen=True)
class Context:
    """What the headings above say about everything below them."""

    topic: Topic | None = None
    rating: Rating | None = None
    file: str | None = None


def read_markdown(text: str) -> list[Claim]:
    limits.check(text.count("\n"), limits.MAX_MARKDOWN_LINES, "lines of prose")
    lines = _prepared(text)
    found = []
    for one in _Walk(lines).among(outline(lines), Context()):
        found.append(one)
        limits.check_findings(len(found) // 2)
    return without_restatements(found)


def _prepared(text: str) -> list[str]:
    """Respell what Markdown does not know, and keep a fence left open from hiding the rest."""
    lines = _RUN_ON.sub("\n\n", text).split("\n")
    code: set[int] = set()
    for first, last in fenced(lines):
        if last is None:
            lines[first] = ""
        else:
            code.update(range(first, last))
    for number, line in enumerate(lines):
        if number not in code:
            line = "" if VERDICT_LINE.fullmatch(line) else _HTML.sub(_as_markdown, line)
            lines[number] = _BULLET.sub(lambda m: m[1] + (f"{int(m[2])}. " if m[2] else "- "), line)
    return lines


def _as_markdown(tag: re.Match[str]) -> str:
    return "**" if tag[0].strip("</>") in ("b", "strong") else ""


class _Walk:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    def among(self, nodes: Sequence[Node], context: Context) -> Iterator[Found]:
        listed = any(
            node.kind in ("item", "row", "heading") and not field_of(node) for node in nodes
        )
        for node in _field_blocks(nodes):
            if node.kind == "row":
                yield from self._row(node, context)
            elif node.kind not in ("code", "rule"):
                yield from self._node(node, context, listed)

    def _row(self, node: Node, context: Context) -> Iterator[Found]:
        entry = row_entry(node)
        place, rating = place_of(entry, context.file), rating_of(entry)
        described = "problem" in entry.fields or "title" in entry.fields
        if _is_tally(entry.head) or any(is_settled(cell) for _, cell in node.cells):
            return
        if rating and rating.severity != "unclassified":
            wanted = bool(place.file) or (described and context.topic != "aside")
        else:
            wanted = described and (context.topic == "findings" or bool(rating and place.line))
        if wanted and (context.topic != "aside" or described):
            yield Found(claim_of(entry, context.rating, place), entry.number, restates=True)

    def _node(self, node: Node, context: Context, listed: bool) -> Iterator[Found]:
        if inner := self._section(node, context):
            yield from self.among(node.children, inner)
            return
        entry = entry_of(node, self._lines)
        if is_settled(node.head.partition("\n")[0]) or is_settled(entry.fields.get("status", "")):
            yield from self.among(node.children, Context("aside"))
            return
        place = place_of(entry, context.file)
        if not _is_finding(node, entry, place, context, listed):
            yield from self.among(node.children, context)
            return
        # A finding with a rating and a location of its own is never a detail of another.
        split = next((n for n, child in enumerate(node.children) if _is_complete(child)), None)
        if split is not None:
            own = replace(node, children=node.children[:split], end=node.children[split].start)
            entry = entry_of(own, self._lines)
            place = place_of(entry, context.file)
        restates = context.topic in ("recap", "aside") and not (
            {"place", "severity"} & set(entry.fields)
        )
        yield Found(claim_of(entry, context.rating, place), entry.number, restates)
        if split is not None:
            yield from self.among(node.children[split:], replace(context, topic=None))

    def _section(self, node: Node, context: Context) -> Context | None:
        """The context for what `node` holds, if it only groups it."""
        if not node.children or not node.head:
            return None
        number, rating, rest = heading_of(node)
        names = [name for name, _ in fields_in(node.children)]
        first = next((child for child in node.children if child.kind != "rule"), node)
        labelled = bool({"place", "severity", "line"} & set(names)) and first.kind != "heading"
        several = names.count("severity") > 1
        line = node.head.partition("\n")[0]
        topic = topic_of(line) if line == node.head else None
        place = next(find_places(rest), Place())
        if place.file and place.span[0] < 12 and not place.line and not rating:
            remainder = rest[: place.span[0]] + rest[place.span[1] :]
            if len(re.findall(r"\w+", remainder)) < 4 and (several or not labelled):
                return replace(context, file=place.file)
        if topic == "findings" and not place.line and (several or not (labelled and number)):
            level = rate(re.sub(r"(?i)\b(nit|nitpick|blocker|warning|suggestion)s\b", r"\1", line))
            known = level.severity != "unclassified"
            if context.topic == "aside" and not known and node.kind != "heading":
                return context
            recap = context.topic == "recap" and (known or node.kind != "heading")
            kept: Topic = (
                "aside" if context.topic == "aside" and known else "recap" if recap else topic
            )
            return Context(kept, level if known else context.rating, context.file)
        titled = (
            labelled
            or place.line
            or (number and context.topic == "findings")
            or node.kind == "item"
        )
        if topic in ("aside", "recap") and (several or not (rating or titled)) and node.rank != 1:
            return Context(topic)
        if topic == "aside" and not labelled and not rating and not number and not place.file:
            return Context(topic) if node.rank != 1 else context
        entries = sum(map(_opens_entry, node.children))
        if (
            several
            or node.rank == 1
            or (entries and not labelled and not place.line and not (rating and number))
        ):
            if rating and entries < 2 and not several and node.rank != 1 and node.kind != "heading":
                return None
            return replace(context, rating=rating or context.rating)
        return None


def _opens_entry(node: Node) -> bool:
    """Whether `node` is by its own marks a finding, or a section of them."""
    if node.kind in ("code", "rule", "row") or field_of(node):
        return False
    number, rating, _ = heading_of(node)
    if node.kind == "heading":
        names = {name for name, _ in fields_in(node.children)}
        return (
            bool(number or rating or {"place", "severity"} & names)
            or topic_of(node.head) == "findings"
        )
    return (
        rating is not None
        or any(name == "severity" for name, _ in fields_in(node.children))
        and bool(number or node.kind == "item")
    )


def _is_complete(node: Node) -> bool:
    if node.kind in ("code", "rule", "row") or field_of(node):
        return False
    _, rating, rest = heading_of(node)
    return rating is not None and any(place.line for place in find_places(rest))


def _is_tally(text: str) -> bool:
    return len(text) < 200 and not re.search(r"[^\W\d_]", _TALLY.sub("", text))


def _is_finding(node: Node, entry: Entry, place: Place, context: Context, listed: bool) -> bool:
    head = entry.head
    if (
        not entry.fields
        and (says_nothing(head) or _is_tally(head))
        and not (entry.rating and place.line)
    ):
        return bool(entry.rating and not head.strip(" *:") and not says_nothing(entry.body))
    rated = rating_of(entry) is not None
    if context.topic == "aside":
        return rated and bool(place.line)
    if context.topic == "recap":
        return (rated or context.rating is not None or "place" in entry.fields) and bool(
            place.file or node.kind == "item"
        )
    if rated:
        counts = re.match(r"[\W_]*\d+\s?(?:件|issues?|findings?|[(（—–-]|$)", head)
        legend = re.match(r"\W*[=＝]", head)
        return bool(place.line or not (counts or legend))
    if field_of(node):
        return False
    if "place" in entry.fields and {"problem", "suggestion"} & set(entry.fields):
        return True
    cited = next(find_places(head), None)
    if context.topic == "findings":
        if node.kind == "text":
            return not listed and bool(place.line or (context.rating and place.file))
        return node.kind != "lead" or bool(entry.number or place.file or not listed)
    if entry.number and node.kind != "item" and "place" in entry.fields:
        return True
    if node.kind == "heading":
        return bool(place.line and (entry.number or (cited and cited.line)))
    return node.kind != "text" and bool(
        place.line and (cited or context.file or node.kind == "item")
    )


def _field_blocks(nodes: Sequence[Node]) -> Iterator[Node]:
    """Gather runs of labelled lines that have no title into one node for each finding."""
    run: list[Node] = []
    seen: set[str] = set()
    for node in nodes:
        name = (field_of(node) or ("", ""))[0] if node.kind != "heading" else ""
        again = name in seen and name in ("severity", "place", "title")
        detail = node.kind in ("text", "code") or (node.kind != "heading" and node.rank > 8)
        detail = detail or (node.kind == "item" and bool(run) and run[0].kind != "item")
        if run and (again or not (name or detail) or _is_complete(node)):
            yield from _block(run, seen)
            run, seen = [], set()
        if name or (run and detail):
            run.append(node)
            seen.add(name)
            seen.update(inner for inner, _ in fields_in(node.children))
        else:
            yield node
    yield from _block(run, seen)


def _block(run: list[Node], names: set[str]) -> list[Node]:
    said = names & {"problem", "title", "suggestion"}
    if ("severity" in names and (said or "place" in names)) or ("place" in names and said):
        parts = [part for node in run for part in (node, *node.children)]
        return [Node("item", "", run[0].start, run[-1].end, children=parts)]
    return run
