"""Where the items of a reply in text begin and end. Only their form counts, never their words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reviewtui.core.formats import limits
from reviewtui.core.formats.freeform.locations import find_places
from reviewtui.core.formats.quoting import fenced
from reviewtui.core.formats.severity import (
    UNRATED,
    WORD,
    Rating,
    is_legend,
    is_tally,
    rate,
    section_rating,
    take_rating,
)
from reviewtui.core.formats.verdicts import VERDICT_LINE
from reviewtui.core.review.model.claim import at_least

RESOLVED_LINE = re.compile(
    r" ?[*_]{0,2}RESOLVED[*_]{0,2} ?[:：][*_\s]{0,4}"
    r"(?:none|(?:#?\d{1,9}(?!\d)[,、\s]{0,4}(?:and )?){0,999})[*_.\s]{0,9}",
    re.I,
)
_NUMBER = r"\d{1,5}(?:[.)](?!\d)|[．）、])"
_MARKER = re.compile(rf"[ \t]*+(?:[*_]{{0,2}}{_NUMBER}|(?P<bullet>[-*+•]) )")
_OPENS_WITH_PLACE = re.compile(r"[*\s]{0,4}(?:`[^`]{1,1000}|[\w./-]{1,300}):\d")
_TAGGED = re.compile(
    rf"[ \t]*+[*_]{{0,2}}(?:{_NUMBER}|[-*+•](?= ))[*_ \t]{{0,6}}"
    rf"[\[【][*_ ]{{0,3}}(?P<word>{WORD})[*_ ]{{0,3}}[\]】](?!\()(?:__(?= ))?(?P<head>.*)",
    re.I,
)
_STRAY = re.compile(
    rf"[ \t>]*+(?P<heading>#{{1,6}} )?[*_]{{0,2}}(?:(?P<number>{_NUMBER})|(?P<bullet>[-*+•|] ))?"
    r"(?:\s?\[[ xX]\])?(?P<head>.*)"
)
_NONE = re.compile(r"\W*(?:no (?:issues|findings|problems)|nothing|n/a)(?: found)?\W*", re.I)
_BREAK = re.compile(r"#{1,6} |[-=*_]{3,}\s*$|\*\*[^*]{1,40}\*\*:?\s*$")


class Item(NamedTuple):
    start: int
    end: int  # the line after its last
    rating: Rating
    head: str  # its first line, after the number and the tag
    exact: bool  # written as we ask: `1. [major] ...`
    near: bool = True  # at least tagged, opened by a place, or in a list with exact items

    @property
    def is_serious(self) -> bool:
        return at_least(self.rating.severity, "major")


def items_in(lines: Sequence[str]) -> list[Item]:
    """The items in our layout, and the strays: what is numbered or rated in any other way."""
    code = {n for first, last in fenced(lines) if last for n in range(first, last + 1)}
    heads: list[Item] = []
    section, depth, in_list = UNRATED, None, False
    for number, line in enumerate(lines):
        nested = depth is not None and _indent(line) > depth
        if not line.strip() or (nested and number in code):
            continue
        item = _tagged(number, line)
        if not item and number not in code:
            item = _stray(number, line, section, nested)
            if in_list and not nested and _marker(line) == _marker(lines[heads[-1].start]):
                item = (item or Item(number, number, UNRATED, line.lstrip()[2:], False))._replace(
                    near=True
                )
        if not nested and number not in code and _BREAK.match(line):
            section = UNRATED if item else section_rating(line.strip("#* ")) or UNRATED
            depth = None
        if item:
            heads.append(item)
            limits.check_findings(len(heads) // 2)
        if not nested:
            in_list = item is not None and (item.exact or (in_list and item.near))
            depth = _indent(line) if item else depth
    starts = [item.start for item in heads[1:]]
    return [
        item._replace(end=_end(lines, item, following, code))
        for item, following in zip(heads, [*starts, None], strict=False)
    ]


def _tagged(number: int, line: str) -> Item | None:
    if not (found := _TAGGED.match(line)):
        return None
    rating, head = rate(found["word"]), found["head"]
    ours = rating.label == rating.severity and _marker(line) == "1"
    return Item(number, number, rating, head, ours or bool(_OPENS_WITH_PLACE.match(head)))


def _marker(line: str) -> str | None:
    """What lines of one list share."""
    found = _MARKER.match(line)
    return (found["bullet"] or "1") if found else None


def _stray(number: int, line: str, section: Rating, nested: bool) -> Item | None:
    found = _STRAY.match(line)
    if not found or VERDICT_LINE.fullmatch(line):
        return None
    said = found["head"].strip()
    rating, head = take_rating(said)
    if not rating and (bare := re.match(rf"\W{{0,4}}[\[【]({WORD})[\]】]", said, re.I)):
        rating, head = rate(bare[1]), said[bare.end() :]
    listed = found["number"] or found["bullet"]
    placed = bool(rating or listed) and any(place.line for place in find_places(said))
    tagged = bool(re.match(rf"\W{{0,4}}[\[【]{WORD}", said, re.I))
    near = tagged or bool(found["number"] and _OPENS_WITH_PLACE.match(head))
    empty = not (tagged or found["number"]) and _NONE.fullmatch(head)
    if rating and (placed or not (empty or is_tally(said) or is_legend(said))):
        # Prose and chapter headings also open with such words, and details hold them.
        serious = at_least(rating.severity, "major")
        if (tagged or placed or listed) and (not nested or (serious and (tagged or placed))):
            return Item(number, number, rating, head, False, near)
    numbered = found["number"] and (placed or not found["heading"])
    if not (nested or rating) and (numbered or (placed and section != UNRATED)):
        return Item(number, number, section, said, False, near)
    return None


def _end(lines: Sequence[str], item: Item, following: int | None, code: set[int]) -> int:
    """Details are indented. Those that are not still belong to it, unless they close the reply."""
    depth, has_body = _indent(lines[item.start]), False
    stop = len(lines) if following is None else following
    for number in range(item.start + 1, stop):
        line = lines[number]
        if not line.strip() or (number in code and has_body):
            continue
        if VERDICT_LINE.fullmatch(line) or RESOLVED_LINE.fullmatch(line):
            return number
        if _indent(line) <= depth and number not in code:
            # The guess is left any list of its own, which may be further findings.
            apart = _BREAK.match(line) or re.match(r"\s*[|{]", line) or _is_rated(line)
            closes = following is None and has_body and not lines[number - 1].strip()
            if apart or closes or re.match(r"\s*[-*+] +\W*[\w./-]+:\d", line):
                return number
        has_body = True
    return stop


def _is_rated(line: str) -> bool:
    return take_rating(line.lstrip("-*+ "))[0] is not None


def _indent(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip(" \u3000"))
