"""Reading forge's fix reports, which a model writes freehand: one entry for each finding."""

import re
from collections.abc import Sequence

from reviewtui.core.review.model.claim import Claim

_DECLINED = re.compile(r"対応しない|未対応|\bnot (?:done|fixed)\b|\bwon'?t fix\b", re.IGNORECASE)
_DONE = re.compile(r"対応した|対応済|\b(?:done|fixed)\b", re.IGNORECASE)
_ENTRY = re.compile(r"(?m)^(?=(?:#+ |[-*] |\| ?|\d+[.)．] ?|[🔴🟡🟢]))")
_PARAGRAPH = re.compile(r"\n\s*\n(?=\S)")


def _entries(report: str) -> list[str]:
    """An item ends with its paragraph: the closing words often speak of what was left out."""
    parts = _ENTRY.split(report)[1:]
    items = (each if each.startswith("#") else _PARAGRAPH.split(each)[0] for each in parts)
    return [each for each in items if _DECLINED.search(each) or _DONE.search(each)]


def outcomes(report: str, claims: Sequence[Claim]) -> dict[int, tuple[bool, str]]:
    """By index: whether the author says that it is done, and their words. Doubt gives nothing."""
    entries = _entries(report)
    places = [re.compile(re.escape(f"{each.file}:{each.line}") + r"(?!\d)") for each in claims]
    in_order = len(entries) == len(claims) and all(
        own.search(entry) or not any(place.search(entry) for place in places)
        for entry, own in zip(entries, places, strict=True)
    )
    found = {}
    for index, place in enumerate(places):
        named = [entries[index]] if in_order else [each for each in entries if place.search(each)]
        if len(named) == 1:
            found[index] = (not _DECLINED.search(named[0]), " ".join(named[0].split())[:500])
    return found
