"""Reviews in JSON of no fixed format: home-made schemas, and those of agents' plugins."""

import re

from reviewtui.core.formats import limits
from reviewtui.core.formats.freeform.json_finding import (
    FILE_KEYS,
    is_done,
    is_finding,
    record_claim,
)
from reviewtui.core.formats.freeform.locations import find_places
from reviewtui.core.formats.json_values import (
    Record,
    dig,
    first,
    fold,
    folded,
    prose,
    records,
    string,
)
from reviewtui.core.formats.place import Place
from reviewtui.core.formats.severity import UNRATED, Rating, rate
from reviewtui.core.formats.verdicts import conclude, verdict_word
from reviewtui.core.review.model.claim import Claim, Reading, Verdict

# Keys are compared in lower case and without separators.
_LISTS = re.compile(
    r"findings|issues|comments|problems|violations|defects|bugs|concerns|blockers|nits|nitpicks"
    r"|warnings|suggestions|指摘"
)
_ASIDES = re.compile(
    r"^(?:resolved|fixed|refuted|dismissed|rejected|withdrawn|dropped|closed|positive|strength"
    r"|praise|falsepositive|suppressed)|references$"
)
_PLANS = re.compile(r"recommendation|action|step|priorit|summary|^top")
_VERDICT = ("verdict", "overallcorrectness", "reviewresult", "decision", "overallverdict")


def read_records(value: object) -> Reading | None:
    """None if `value` is no review."""
    if isinstance(value, list):
        return _concluded(_findings_in(value))
    if not isinstance(value, dict):
        return None
    review = folded(value)
    if "|" in string(review.get("verdict")):  # the format that a prompt shows, echoed
        return None
    lists = [(key, items) for key, items in review.items() if _holds_findings(key, items)]
    if not lists and is_finding(value):
        return conclude(None, [record_claim(value, UNRATED)])
    limits.check_findings(sum(len(items) for _, items in lists))
    if any(items and _LISTS.search(key) for key, items in lists):
        lists = [
            (key, items) for key, items in lists if _LISTS.search(key) or not _PLANS.search(key)
        ]
    listed = [(key, item) for key, items in lists for item in items if prose(item)]
    claims = [claim for key, item in listed for claim in _listed(item, _list_rating(key))]
    word = first(review, *_VERDICT)
    verdict = verdict_of(review)
    failed = bool(review.get("error") or review.get("iserror"))
    if not listed and (lists or verdict or "findings" in review) and review.get("schema") != 1:
        # An empty list may be a decoy, with the findings further down.
        claims = _findings_in(value)
    if not claims:
        status = string(review.get("status"))
        doubtful = verdict is None and bool(word or listed or (status and not verdict_word(status)))
        malformed = not isinstance(review.get("findings") or [], list)
        if failed or doubtful or malformed:
            return Reading("unreadable") if lists or "findings" in review else None
        if verdict is None and not any(key in ("findings", "issues") for key, _ in lists):
            return None
        if verdict is None and verdict_word(string(review.get("status"))) == "findings":
            verdict = "findings"
    reading = conclude(verdict, claims, prose(first(review, "summary", "overallexplanation")))
    examined, left = prose(review.get("examined")), prose(review.get("notexamined"))
    return reading._replace(examined=examined, not_examined=left)


def read_nested(value: object) -> Reading | None:
    """Findings at any depth of a document that has no list of them at its top."""
    is_event = dig(value, "type") is not None
    return None if is_event else _concluded(_findings_in(value))


def _concluded(claims: list[Claim]) -> Reading | None:
    return conclude(None, claims) if claims else None


def _listed(item: object, rating: Rating) -> list[Claim]:
    """An entry in a list of findings is one, a group of them, or one that is dealt with."""
    if isinstance(item, dict) and not is_finding(item) and (group := _findings_in(item, rating)):
        return group
    return [] if is_done(item) else [record_claim(item, rating)]


def _findings_in(
    value: object, rating: Rating = UNRATED, file: str = "", listed: bool = False
) -> list[Claim]:
    """Groups pass down their severity, their file, and whether they are `listed` as findings."""
    claims: list[Claim] = []
    if isinstance(value, list):
        items = [{"file": file} | item if file else item for item in records(value)]
        known = [is_finding(item, rated=listed and rating != UNRATED) for item in items]
        among_findings = any(known)
        for item, is_known in zip(items, known, strict=True):
            if not is_known and (group := _findings_in(item, rating, file, listed)):
                claims += group
            elif among_findings and item and not is_done(item):  # a missing field drops none
                claims.append(record_claim(item, rating))
            limits.check_findings(len(claims))
    elif isinstance(value, dict):
        file = string(first(folded(value), *FILE_KEYS)) or file
        for key, inner in value.items():
            if isinstance(inner, list | dict) and not _ASIDES.search(fold(key)):
                named = next(find_places(key), Place()).file
                level = UNRATED if named else _list_rating(fold(key))
                level = rating if level == UNRATED else level
                within = listed or fold(key) in ("findings", "issues")
                claims += _findings_in(inner, level, named or file, within)
                limits.check_findings(len(claims))
    return claims


def verdict_of(review: Record) -> Verdict | None:
    if review.get("schema") == 1 and "status" in review:
        if review["status"] in ("approved", "converged"):
            return "approved"
        return "findings" if review.get("findings") else None
    if isinstance(review.get("approved"), bool):
        return "approved" if review["approved"] else "findings"
    return verdict_word(string(first(review, *_VERDICT)))


def _list_rating(key: str) -> Rating:
    for name in (_LISTS.sub("", key), key.removesuffix("s"), key):
        if (rating := rate(name)).severity != "unclassified":
            return rating
    return UNRATED


def _holds_findings(key: str, items: object) -> bool:
    if not isinstance(items, list) or _ASIDES.search(key) or "." in key:
        return False
    named = _LISTS.search(key) or (key != "errors" and _list_rating(key) != UNRATED)
    return bool(named) or any(map(is_finding, records(items)))
