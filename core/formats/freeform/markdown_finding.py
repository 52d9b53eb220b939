"""One finding from the part of a Markdown outline that holds it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import dedent

from reviewtui.core.formats.freeform.fields import fields_in
from reviewtui.core.formats.freeform.locations import find_places, mentioned_line
from reviewtui.core.formats.freeform.outline import NUMBERED, Node
from reviewtui.core.formats.freeform.resolved import is_status
from reviewtui.core.formats.freeform.vocabulary import Field, field_named
from reviewtui.core.formats.json_values import title_from
from reviewtui.core.formats.place import Place, line_range
from reviewtui.core.formats.severity import UNRATED, Rating, rate, take_rating
from reviewtui.core.review.model.claim import Claim

_EDGES = " \t:：—–-|｜·,、"
_CHECKBOX = re.compile(r"^\[[ xX]\] ")


@dataclass(frozen=True)
class Entry:
    """A possible finding, taken apart."""

    head: str  # its first line, without number and rating
    rating: Rating | None
    fields: dict[Field, str]
    prose: str  # all but the code blocks
    body: str
    number: str = ""
    shown: Sequence[Place] = ()  # the lines that its excerpts and tables say they are from


def heading_of(node: Node) -> tuple[str, Rating | None, str]:
    """A node's number or id, its rating, and what else its first line says."""
    line = _CHECKBOX.sub("", node.head.partition("\n")[0])
    rating, rest = take_rating(line)
    number = NUMBERED.match(rest)
    if number:
        rest = ("**" if number[0].count("**") % 2 else "") + rest[number.end() :].lstrip()
        rest = number[0][-1] + rest.lstrip("*") if number[0][-1] in "([" else rest
        if rating is None:
            rating, rest = take_rating(rest)
    return re.sub(r"\W", "", number[0]) if number else "", rating, rest


def entry_of(node: Node, lines: Sequence[str]) -> Entry:
    number, rating, head = heading_of(node)
    fields = dict(reversed(list(fields_in(node.children))))
    if not head.strip(_EDGES + "*") and not fields and node.children:
        head = node.children[0].head.partition("\n")[0]
    body = dedent("\n".join(lines[node.start + bool(node.head) : node.end])).strip()
    prose = "\n".join(_texts(node))
    if re.fullmatch(r"L\d+", number) and node.rank:  # the first of the low ones, and no line
        prose = prose.replace(number, "", 1)
    shown = [place for place in _shown(node) if place.line]
    return Entry(head, rating, fields, prose, body.removesuffix("---").strip(), number, shown)


def row_entry(node: Node) -> Entry:
    fields: dict[Field, str] = {}
    others = []
    for column, cell in node.cells:
        name = field_named(column) or next(
            filter(None, map(field_named, re.split(r"[\s/]", column)[:4])), None
        )
        if name and name not in fields and len(cell) > (3 if name == "problem" else 0):
            fields[name] = cell
        else:
            others.append(cell)
    marked = (take_rating(cell) for cell in others if len(cell) < 30)
    rating = next((found for found, rest in marked if found and len(rest) < 8), None)
    head = fields.get("title") or fields.get("problem") or max(others, key=len, default="")
    if rating is None and "severity" not in fields:
        rating, head = take_rating(head)
    body = "\n".join(f"{column}: {cell}" for column, cell in node.cells if cell)
    prose = "\n".join(cell for _, cell in node.cells)
    first = node.cells[0][1] if node.cells else ""
    return Entry(
        head, rating, fields, prose, body, re.sub(r"\W", "", first) if len(first) < 12 else ""
    )


def rating_of(entry: Entry) -> Rating | None:
    """A labelled severity outranks a mark on the first line, unless it is no known word."""
    given = (
        rate(entry.fields["severity"].partition("\n")[0]) if "severity" in entry.fields else None
    )
    return (
        given if given and (given.severity != "unclassified" or not entry.rating) else entry.rating
    )


def place_of(entry: Entry, inherited: str | None) -> Place:
    """The most deliberate location wins: labelled, then in the title, then the parent's file."""
    given = entry.fields.get("place", "")
    named = list(find_places(given)) or list(find_places(entry.head))
    place = next((place for place in named if place.line), named[0] if named else Place(inherited))
    if inherited and inherited.endswith(f"/{place.file}"):
        place = place._replace(file=inherited)
    if place.line:
        return place
    if inherited and not given:
        place = Place(inherited)  # any other file in the text is only mentioned
    lines = line_range(entry.fields.get("line", ""))
    lines = lines if lines.line else mentioned_line(f"{given}\n{entry.head}")
    cited = list(find_places(entry.prose))
    exact = [other for other in cited if other.line]
    if place.file and not lines.line:
        same = (other for other in exact if _same_name(other.file or "", place.file or ""))
        if other := next(same, None):
            return other._replace(file=max(place.file, other.file or "", key=len))
        lines = mentioned_line(_without(entry.prose, exact))
        # A file in a title may be only its subject; a labelled or inherited one is the location.
        if exact and not (lines.line or given) and place.file != inherited:
            return exact[0]
    if place.file is None and exact and not lines.line:
        return exact[0]
    file = place.file or (cited[0].file if cited else None)
    if not lines.line and not exact:
        lines = mentioned_line(entry.prose)
    shown = (other for other in entry.shown if not file or _same_name(other.file or "", file))
    if not lines.line and (lines := next(shown, lines)).file:
        file = max(file or "", lines.file, key=len)
    return Place(file, lines.line, lines.end_line)


def claim_of(entry: Entry, inherited: Rating | None, place: Place) -> Claim:
    rating = rating_of(entry) or inherited or UNRATED
    fields = entry.fields
    said = _without_place(entry.head)
    bold = re.match(r"\*\*([^*]{12,})\*\*", said)
    title = _tidy(bold[1] if bold and not is_status(bold[1]) else said)
    rest = fields.get("title") or fields.get("problem") or entry.body
    title = title_from(title) if len(title) > 100 else title or _tidy(title_from(rest))
    whole = len(_tidy(said)) <= len(title) or said in entry.body
    body = entry.body if whole else f"{said}\n{entry.body}".strip()
    return place.claim(rating, title or _tidy(entry.head), body)._replace(
        category=_tidy(fields.get("category", "")),
        evidence=fields.get("evidence", ""),
        suggestion=fields.get("suggestion", ""),
    )


def _texts(node: Node) -> Iterator[str]:
    yield node.head or " ".join(cell for _, cell in node.cells)
    for child in node.children:
        yield from _texts(child)


def _shown(node: Node) -> Iterator[Place]:
    yield from find_places(node.caption)
    for child in node.children:
        yield from [place_of(row_entry(child), None)] if child.cells else _shown(child)


def _without(text: str, places: Sequence[Place]) -> str:
    for place in reversed(places[:50]):
        text = text[: place.span[0]] + text[place.span[1] :]
    return text


def _same_name(one: str, other: str) -> bool:
    return one.rpartition("/")[2] == other.rpartition("/")[2]


def _without_place(head: str) -> str:
    """A location that opens or closes the line is no part of the title."""
    for place in find_places(head):
        before, after = head[: place.span[0]], head[place.span[1] :]
        opens = not re.search(r"\w", before) and not re.match(r" (?:and|or|together) ", after)
        closes = not re.search(r"\w", after) and re.search(r"[(（—–:|@-][\s*]*$", before[-8:])
        if (opens and not re.match(r"\w" if place.line else r"\s?\w", after)) or closes:
            head = after.lstrip("*)]） ") if opens else before.rstrip("(（@ ")
            break
    return head.strip(_EDGES)


def _tidy(title: str) -> str:
    title = re.sub(r"(`[^`]*`)|\*\*|\[\s?\]", lambda found: found[1] or "", title)
    return " ".join(title.split()).strip(_EDGES)
