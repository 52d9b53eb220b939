"""Reading forge's fix reports, which a model writes freehand: one entry for each finding."""

import re
from collections.abc import Sequence

from reviewtui.core.review.claims import Claim

_DECLINED = re.compile(r"対応しない|未対応|\bnot (?:done|fixed)\b|\bwon'?t fix\b", re.IGNORECASE)
_DONE = re.compile(r"対応した|対応済|\b(?:done|fixed)\b", re.IGNORECASE)
_ENTRY = re.compile(r"(?m)^(?=(?:#+ |[-*] |\| ?|\d+[.)．] ?|[🔴🟡🟢]))")


def outcomes(report: str, claims: Sequence[Claim]) -> dict[int, tuple[bool, str]]:
    """By index: whether the author says that it is done, and their words. Doubt gives nothing."""
    entries = [
        each for each in _ENTRY.split(report) if _DECLINED.search(each) or _DONE.search(each)
    ]
    found = {}
    for index, claim in enumerate(claims):
        place = re.compile(re.escape(f"{claim.file}:{claim.line}") + r"(?!\d)")
        named = [each for each in entries if place.search(each)]
        if not named and len(entries) == len(claims):
            named = [entries[index]]
        if len(named) == 1:
            found[index] = (not _DECLINED.search(named[0]), " ".join(named[0].split())[:500])
    return found
