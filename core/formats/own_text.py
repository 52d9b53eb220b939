"""The numbered layout that we ask live sessions for. No item is dropped for what it says."""

import re
from collections.abc import Sequence
from itertools import islice
from textwrap import dedent

from reviewtui.core.formats import limits
from reviewtui.core.formats.freeform.locations import find_places
from reviewtui.core.formats.json_values import title_from
from reviewtui.core.formats.place import Place, split_place
from reviewtui.core.formats.quoting import fenced, shown
from reviewtui.core.formats.source import Source
from reviewtui.core.formats.text_items import RESOLVED_LINE, Item, items_in
from reviewtui.core.formats.verdicts import VERDICT_LINE, amended, stated_verdict
from reviewtui.core.review.model.claim import Claim, Reading

_RELATION = re.compile(r"[(（](?:repeats:? ?#?([1-9]\d{0,8})|new)[)）](?=[*_. ]{0,4}$)", re.I)
_LEADING_PLACE = re.compile(r"[*\s]{0,4}`([^`]{1,1000}:\d[^`]{0,40})`(?! (?:and|or) `)")
_FIELD = re.compile(r"^[-* ]*(evidence|suggestion|fix)\**[:：]\**[ \t]*(.+)", re.I | re.M)
_NEARBY = 200  # items and guesses are both in the order of the text
_EDGES = " \t:：—–|"


def read_own_text(source: Source) -> Reading | None:
    """Items in the layout are read here. The text around them may add findings, never drop one."""
    limits.check(source.text.count("\n"), limits.MAX_MARKDOWN_LINES, "lines of prose")
    lines, verdict = source.text.split("\n"), stated_verdict(source.text)
    items = items_in(lines)
    exact = [item for item in items if item.exact]
    if not source.from_agent and not any(i.rating.label == i.rating.severity for i in exact):
        return None
    # A pass answers for everything that it lists. Other replies may be free-form.
    if not (source.from_agent and verdict == "approved"):
        rated = {i for i in items if exact and i.is_serious and lines[i.start][:1] != "|"}
        items = [item for item in items if item.near or item in rated]
    if not items:
        return None
    limits.check_findings(len(exact))
    taken = {number for item in exact for number in range(item.start, item.end)}
    rest = "\n".join(
        "" if number in taken or RESOLVED_LINE.fullmatch(line) else line
        for number, line in enumerate(lines)
    )
    beside = Reading("unreadable")
    if any(line.strip() and not VERDICT_LINE.fullmatch(line) for line in rest.split("\n")):
        beside = source.guess(rest)
    claims = _merged(items, lines, beside.claims)
    unclosed = [first for first, last in fenced(lines) if last is None]
    if verdict is None and unclosed and unclosed[0] > items[-1].start:
        return Reading("cut_off", claims=tuple(claims[:-1]))
    if beside.outcome == "cut_off":
        return beside._replace(claims=tuple(claims))
    if beside.outcome == "clean" and beside.verdict is None:
        harmless = not source.from_agent and all(claim.severity == "minor" for claim in claims)
        return Reading("approved_with_findings" if harmless else "findings", claims=tuple(claims))
    return amended(beside, beside.verdict, claims)


def resolved_in(text: str) -> tuple[int, ...]:
    """The numbers on the reviewer's own `RESOLVED:` lines."""
    lines = text.split("\n")
    said = {n: line for n, line in enumerate(lines) if RESOLVED_LINE.fullmatch(line)}
    quoted = shown(lines) if said else set()
    numbers = re.findall(r"\d+", " ".join(line for n, line in said.items() if n not in quoted))
    return tuple(dict.fromkeys(filter(None, map(int, numbers))))


def _merged(items: Sequence[Item], lines: Sequence[str], guessed: Sequence[Claim]) -> list[Claim]:
    """A claim for each item, and whatever else was guessed, in the order of the text."""
    own = {item: _claim(item, lines) for item in items}
    titles = {(c.severity, _gist(c.title)): item for item, c in own.items() if item.exact}
    spare: dict[int, Claim] = {}
    for index, claim in enumerate(guessed):
        restated = titles.get((claim.severity, _gist(claim.title)))
        if restated and not own[restated].file:
            own[restated] = claim if claim.file else own[restated]
        elif not restated or (claim.file and not _same_place(own[restated], claim)):
            spare[index] = claim
    # The guess knows sections and fields, so it reads a stray better where it has not dropped it.
    paired: dict[int, Item] = {}
    strays = [item for item in items if not item.exact]
    for loosely in (False, True):
        left = []
        for item in strays:
            words = _gist(" ".join(lines[item.start : item.end if loosely else item.start + 1]))
            fitting = (
                index
                for index, claim in islice(spare.items(), _NEARBY)
                if item.rating.severity in ("unclassified", claim.severity)
                and (
                    _gist(claim.title)[:40] in words or (loosely and _same_place(own[item], claim))
                )
            )
            if (found := next(fitting, None)) is None:
                left.append(item)
            else:
                own[item], paired[found] = _related(spare.pop(found), item.head), item
        strays = left
    bodies = {line.strip() for claim in guessed for line in claim.body.split("\n")}
    for item in strays:
        if not item.is_serious and not item.near and lines[item.start].strip() in bodies:
            del own[item]  # a step in another finding's details
    placed = [(item.start, claim) for item, claim in own.items()]
    after = len(lines) if any(item.exact for item in items) else -1
    for index in range(len(guessed)):
        after = paired[index].start if index in paired else after
        placed += [(after, spare[index])] if index in spare else []
    return [claim for _, claim in sorted(placed, key=lambda pair: pair[0])]


def _same_place(one: Claim, other: Claim) -> bool:
    return one.file is not None and (one.file, one.line) == (other.file, other.line)


def _gist(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _claim(item: Item, lines: Sequence[str]) -> Claim:
    body = dedent("\n".join(lines[item.start + 1 : item.end])).strip()
    place, title = _placed(_RELATION.sub("", item.head), body)
    title = re.sub(r"(`[^`]*`)|\*\*", lambda found: found[1] or "", title).strip(_EDGES)
    title = title.removeprefix("- ")
    if len(title) > 160:
        title, body = title_from(title), f"{title}\n{body}".strip()
    fields = {name.lower(): text for name, text in _FIELD.findall(body)}
    claim = place.claim(item.rating, title or title_from(body), body)._replace(
        evidence=fields.get("evidence", ""),
        suggestion=fields.get("suggestion") or fields.get("fix", ""),
    )
    return _related(claim, item.head)


def _related(claim: Claim, head: str) -> Claim:
    if not (relation := _RELATION.search(head)):
        return claim
    title = _RELATION.sub("", claim.title).strip() or claim.title
    repeats = int(relation[1]) if relation[1] else None
    return claim._replace(title=title, repeats=repeats, is_new=repeats is None)


def _placed(head: str, body: str) -> tuple[Place, str]:
    """The item's place, and its first line without a place that opens it."""
    if (written := _LEADING_PLACE.match(head)) and (place := split_place(written[1])).line:
        return place, head[written.end() :]
    named = list(find_places(head))
    if named and not re.search(r"\w", head[: named[0].span[0]]):
        after = head[named[0].span[1] :]
        head = head if re.match(r" (?:and|or) ", after) else after.lstrip("*)]） ")
        cited = (p for p in find_places(body) if p.line and p.file == named[0].file)
        return named[0] if named[0].line else next(cited, named[0]), head
    named += find_places(body)
    return next((place for place in named if place.line), named[0] if named else Place()), head
