"""The JSON that we ask agents for, and that of `show --json`. Every listed finding is kept."""

import re

from reviewtui.core.formats import limits
from reviewtui.core.formats.freeform.json_finding import is_finding, record_claim
from reviewtui.core.formats.freeform.json_reviews import read_records, verdict_of
from reviewtui.core.formats.json_values import Record, first, folded, positive, prose, string
from reviewtui.core.formats.severity import UNRATED
from reviewtui.core.formats.source import Source
from reviewtui.core.formats.verdicts import amended
from reviewtui.core.review.model.claim import Claim, Reading

_SEEN = r"(?:examined|reviewed|read|opened|inspected|checked|accessed|accessible|available)"
_FAILED = r"(?:could ?n.t|could not|cannot|unable|failed|denied|unreadable|unavailable|missing)"
_NOTHING = re.compile(
    rf"\W*(?:(?:I )?{_SEEN} )?(?:nothing|none|n/a|no (?:files?|code))"
    rf"(?: of (?:\w+ ){{0,2}}?\w+)?(?: (?:was|were|could be|has been))?(?: {_SEEN})?"
    r"(?: at all| yet)?[*_`]*"
    # The end, or a cause. "None, empty and negative inputs" is a list of what was examined.
    rf"(?:\W*$|(?:\s*[:;(—–\n]|[.!]\s|\s--?\s|(?<!none),|,(?=.*{_FAILED})"
    r"| (?:because|since|as|due to)\b)(?!\s*(?:but|except|other than|apart from|besides)\b))"
    r"|\W*(?:特に)?(?:なし|無し|ありません|未確認)(?:です)?(?!\w)"
    r"|\W*(?:何|なに)も(?:確認|調査|レビュー|見|読[めみん])?[ぁ-ん]{0,6}(?:ません|ない|なかった)",
    re.I,
)


def read_own_json(source: Source) -> Reading | None:
    if not isinstance(source.value, dict):
        return None
    review = folded(source.value)
    listed = review.get("findings") or []
    if not _is_ours(review, source.from_agent) or not isinstance(listed, list):
        return None
    if any(map(_is_group, listed)):
        return None
    limits.check_findings(len(listed))
    claims = [_claim(item) for item in listed]
    claims += _elsewhere(source.value, claims)
    verdict, complete = verdict_of(review), _is_complete(review, bool(claims))
    failed = review.get("error") or review.get("iserror")
    if complete and not claims and (failed or verdict is None):
        return Reading("unreadable") if "findings" in review else None
    resolved = review.get("resolved")
    numbers = map(positive, resolved) if isinstance(resolved, list) else ()
    said = Reading(
        "findings",
        summary=prose(first(review, "summary", "overallexplanation")),
        examined=prose(review.get("examined")),
        not_examined=prose(review.get("notexamined")),
        complete=complete,
        resolved=tuple(dict.fromkeys(filter(None, numbers))),
        paths_from="root" if review.get("schema") == 1 else None,
    )
    return amended(said, verdict, claims)


def _is_ours(review: Record, from_agent: bool) -> bool:
    verdict = string(review.get("verdict"))
    if "|" in verdict:  # the shape that the prompt shows, echoed
        return False
    if from_agent or review.get("complete", True) is not True:
        return "findings" in review or "verdict" in review
    return verdict in ("approved", "findings") or (
        review.get("schema") == 1 and "status" in review and "findings" in review
    )


def _is_group(item: object) -> bool:
    """Findings sorted under files or themes are some other format."""
    if not isinstance(item, dict) or is_finding(item):
        return False
    lists = (inner for inner in item.values() if isinstance(inner, list))
    return any(isinstance(one, dict) and is_finding(one) for inner in lists for one in inner)


def _claim(item: object) -> Claim:
    is_new = isinstance(item, dict) and "repeats" in item and item["repeats"] is None
    return record_claim(item, UNRATED)._replace(is_new=is_new)


def _elsewhere(value: Record, claims: list[Claim]) -> list[Claim]:
    """Findings under keys that we did not ask for."""
    others = (inner for key, inner in value.items() if key not in ("findings", "resolved"))
    if claims and not any(isinstance(inner, list | dict) for inner in others):
        return []
    guessed = read_records(value)
    known = {claim._replace(is_new=False) for claim in claims}
    return [claim for claim in guessed.claims if claim not in known] if guessed else []


def _is_complete(review: Record, has_findings: bool) -> bool:
    examined, left = (prose(review.get(key)).strip()[:1000] for key in ("examined", "notexamined"))
    if review.get("complete", True) is not True or _NOTHING.match(examined):
        return False
    return bool(examined or has_findings or not left or _NOTHING.match(left))
