"""Closing tables and summaries say a review's findings again; each should count once."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from reviewtui.core.review.model.claim import Claim, at_least

# marked: by a rating, fields or its section. tabled: a row. cited: a list item that points at a
# line. guessed: a neighbour of those. prose: a paragraph. restated: in a summary or a plan.
Standing = Literal["marked", "cited", "guessed", "tabled", "prose", "restated"]


@dataclass(frozen=True)
class Found:
    claim: Claim
    number: str  # the reviewer's own number or id for it
    standing: Standing
    group: int  # the same for neighbours under one heading
    bare: bool = False  # a list item with no rating, fields or line of its own
    open_row: bool = False  # a row whose status says that it stands


def without_restatements(found: Sequence[Found]) -> list[Claim]:
    """The surest findings, then what the less sure add to them, in the order of the text."""
    found = _against_the_series(found)
    kept: dict[int, Claim] = {}
    index: dict[object, list[int]] = {}
    for tier in _tiers(found):
        surer = dict(kept)
        adds = _Addition(surer)
        fresh: dict[Claim, int] = {}
        joined = {one.group for one in found if one.open_row and one.number in index}
        for position, one in enumerate(found):
            if one.standing not in tier:
                continue
            candidates = (other for key in _keys(one) for other in index.get(key, ())[:20])
            same = next((n for n in candidates if _compatible(kept[n], one)), None)
            if same is None and one.standing == "tabled" and one.claim.line:
                same = next((n for n in adds.said_by(one.claim) if not kept[n].file), None)
            if same is not None and (one.standing != "cited" or _alike(kept[same], one.claim)):
                kept[same] = _completed(kept[same], one.claim)
            elif not surer or adds.is_new(one) or _only_listed(one, joined, index):
                # A saved log may hold the review twice, with other text running on after it.
                fresh.setdefault(
                    one.claim._replace(body="") if one.claim.line else one.claim, position
                )
        for position in fresh.values():
            kept[position] = found[position].claim
            for key in _keys(found[position]):
                index.setdefault(key, []).append(position)
    return [kept[position] for position in sorted(kept)]


def _only_listed(one: Found, joined: Container[int], numbers: Container[object]) -> bool:
    """In a table that goes by the findings' numbers, an open row with a number of its own."""
    return one.open_row and one.group in joined and bool(one.number) and one.number not in numbers


def _against_the_series(found: Sequence[Found]) -> Sequence[Found]:
    """Where a review has a series of marked findings, what lies outside it must earn its place.

    Before the series, lists describe the code. After it, they are plans if they climb back up the
    scale without a location, or if half of a list says again what the series said.
    """
    series = [n for n, one in enumerate(found) if one.standing == "marked" and not one.bare]
    if len(series) < 3:
        return found
    groups = {found[n].group for n in series}
    adds = _Addition({n: found[n].claim for n in series})
    again: dict[int, list[bool]] = {}
    for one in found:
        if one.group not in groups:
            again.setdefault(one.group, []).append(bool(adds.said_by(one.claim)))
    repeated = {group for group, said in again.items() if 2 * sum(said) >= max(len(said), 3)}
    last = found[series[-1]].claim.severity
    result, planning = [], False
    for position, one in enumerate(found):
        outside = one.group not in groups
        if outside and position < series[0] and one.standing in ("cited", "guessed"):
            continue
        unplaced = outside and one.bare and position > series[-1] and not one.claim.file
        planning |= unplaced and last != "unclassified" and not at_least(last, one.claim.severity)
        restated = (unplaced and planning) or (one.group in repeated and one.standing != "tabled")
        result.append(replace(one, standing="restated") if restated else one)
    return result


def _tiers(found: Sequence[Found]) -> list[set[Standing]]:
    """What counts, surest first. The more a review marks its findings, the less is guessed."""
    sure = {one.claim.severity for one in found if one.standing in ("marked", "tabled")}
    loose: set[Standing] = {"cited"}
    if len(sure - {"unclassified"}) < 2:
        loose |= {"guessed"} if sure else {"guessed", "prose"}
    return [{"marked"}, {"tabled"}, loose, {"restated"}]


class _Addition:
    """Decides whether something that matches none of the surer findings is one more."""

    def __init__(self, surer: Mapping[int, Claim]) -> None:
        self._levels = {claim.severity for claim in surer.values()}
        self._files = {_name(claim) for claim in surer.values()}
        self._titles = {n: _words(claim.title) for n, claim in islice(surer.items(), 300)}

    def said_by(self, claim: Claim) -> list[int]:
        """The surer findings whose titles say much the same."""
        words = _words(claim.title)
        return [
            n
            for n, title in self._titles.items()
            if len(words & title) * 2 >= max(3, min(len(words), len(title)))
        ]

    def is_new(self, one: Found) -> bool:
        claim = one.claim
        # Whatever else happens, a serious finding is not lost behind harmless ones.
        if at_least(claim.severity, "major") and self._levels == {"minor"}:
            return True
        if one.standing == "cited":
            return True
        if self.said_by(claim):
            return False
        if one.standing == "tabled":
            return (
                bool(claim.line)
                or claim.severity not in self._levels
                or _name(claim) not in self._files
            )
        if one.standing == "guessed":
            return True
        rated = claim.severity != "unclassified"
        return rated and bool(claim.line) and _name(claim) not in self._files


def _words(title: str) -> set[str]:
    return set(re.findall(r"[a-z_]{4,}|[^\W\x00-\x7f\u3040-\u309f]{2}", title.lower()))


def _name(claim: Claim) -> str:
    return re.split(r"[/\\]", claim.file or "")[-1]


def _keys(one: Found) -> Iterator[object]:
    if one.claim.line:
        yield _name(one.claim), one.claim.line
    if one.number:
        yield re.sub(r"(?i)^(?:finding|issue|指摘)", "", one.number)
    yield (one.claim.title.casefold(),)


def _compatible(claim: Claim, other: Found) -> bool:
    """A shared number or line is not enough if the two differ in severity or in file."""
    summary = other.claim
    # Tables and details may count apart, so a row with a place needs more than its number.
    placed_row = other.standing == "tabled" and summary.line and not claim.file
    if placed_row and _words(claim.title).isdisjoint(_words(summary.title)):
        return False
    levels = {claim.severity, summary.severity} - {"unclassified"}
    return len(levels) < 2 and len({_name(claim), _name(summary)} - {""}) < 2


def _alike(claim: Claim, other: Claim) -> bool:
    """Outside a summary, two remarks on one line are two findings unless their words agree."""
    words = _words(other.title)
    return len(words & _words(f"{claim.title} {claim.body[:500]}")) * 2 >= len(words)


def _completed(claim: Claim, summary: Claim) -> Claim:
    if _name(claim) != (_name(summary) or None) and not _words(claim.title) & _words(summary.title):
        return claim  # only a number joins them
    if claim.severity == "unclassified":
        claim = claim._replace(severity=summary.severity, label=summary.label)
    if claim.line is None and summary.file:
        file = claim.file or summary.file
        claim = claim._replace(file=file, line=summary.line, end_line=summary.end_line)
    return claim
