"""The line of a notification. It holds only our own words, never an agent's or a file's name."""

from collections import Counter

from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import attention, status
from reviewtui.core.text.safe import plural
from reviewtui.core.views.models import ReviewView

_NEEDS = {
    "flagged": ("a fix is flagged", "{} fixes are flagged"),
    "question": ("the author has a question", "the author has {} questions"),
    "ruling": ("a rebuttal has its answer", "{} rebuttals have their answers"),
    "unfixed": ("a fix came to nothing", "{} fixes came to nothing"),
}
# By the kind of a review's reason: why the reviewer's verdict approves nothing.
VOIDED = {
    "edited": "files changed while the reviewer read them",
    "unsent": "a part of the change was not reviewed",
    "empty": "no change is left to review",
    "no_verdict": "the reviewer gave no verdict",
}
_LIMITS = {"rounds": "its round limit", "scope": "a change of scope"}


def notice(review: Review) -> str:
    now, short, standing = status.status(review), review.short_id, ReviewView(review).standing
    if now == "triage":
        return f"Review {short}, round {review.number}: {_to_do(review)}."
    if now == "held" and review.hold:
        limit = _LIMITS.get(review.hold.cause, "its budget")
        return f"Review {short} is held at {limit}. To go on: {standing.command}"
    if now == "incomplete":
        return f"Review {short} is incomplete. To go on: {standing.command}"
    return f"Review {short}: {standing.headline}"


def _to_do(review: Review) -> str:
    counts = Counter[str](each.kind for each in attention.needs(review))
    parts = [
        one if counts[kind] == 1 else several.format(counts[kind])
        for kind, (one, several) in _NEEDS.items()
        if counts[kind]
    ]
    if why := VOIDED.get(review.reason.kind):
        parts.insert(0, f"not approved, since {why}")
    waiting = sum(each.remains for each in review.findings)
    parts.append(f"{plural(waiting, 'finding')} to decide" if waiting else "submit it to go on")
    return "; ".join(parts)
