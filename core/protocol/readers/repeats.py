"""Closing tables and summaries say a review's findings again; each should count once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewtui.core.review.claims import Claim, at_least


@dataclass(frozen=True)
class Found:
    claim: Claim
    number: str  # the reviewer's own number or id for it
    restates: bool  # whether it stands where reviews repeat themselves


def without_restatements(found: Sequence[Found]) -> list[Claim]:
    """A table or summary adds only what is plainly new, and fills in what the details left out."""
    claims = list(dict.fromkeys(one.claim for one in found if not one.restates))
    others = [one for one in found if one.restates]
    if not claims:
        return _first_of_each(others)
    numbers = {one.claim: one.number for one in found if not one.restates}
    index: dict[object, int] = {}
    for position, claim in enumerate(claims):
        for key in _keys(claim, numbers[claim]):
            index.setdefault(key, position)
    detailed = len(claims)
    severe = any(at_least(claim.severity, "major") for claim in claims)
    levels = {claim.severity for claim in claims}
    files = {_name(claim) for claim in claims}
    added = []
    for one in others:
        claim = one.claim
        same = next((index[key] for key in _keys(claim, one.number) if key in index), None)
        if same is not None:
            claims[same] = _completed(claims[same], claim)
        elif claim.line and (_name(claim) not in files or claim.severity not in levels):
            added.append(one)
        elif claim.severity not in levels and claim.file and "unclassified" not in levels:
            added.append(one)
        elif at_least(claim.severity, "major") and not severe and levels == {"minor"}:
            added.append(one)
    return claims[:detailed] + _first_of_each(added)


def _first_of_each(found: Sequence[Found]) -> list[Claim]:
    return list(
        {(one.claim.title, one.claim.file, one.claim.line): one.claim for one in found}.values()
    )


def _name(claim: Claim) -> str:
    return re.split(r"[/\\]", claim.file or "")[-1]


def _keys(claim: Claim, number: str) -> list[object]:
    keys: list[object] = [("title", claim.title.casefold())]
    if claim.line:
        keys.append((_name(claim), claim.line))
    if number:
        keys.append(re.sub(r"(?i)^(?:finding|issue|指摘)", "", number))
    return keys


def _completed(claim: Claim, summary: Claim) -> Claim:
    if claim.severity == "unclassified":
        claim = replace(claim, severity=summary.severity, label=summary.label)
    if claim.line is None and summary.file and _name(claim) in ("", _name(summary)):
        file = claim.file or summary.file
        claim = replace(claim, file=file, line=summary.line, end_line=summary.end_line)
    return claim
