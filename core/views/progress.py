"""How far a review has come, in a line. Only our own words, so it can be passed on as it is."""

from collections import Counter
from collections.abc import Sequence

from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review
from reviewtui.core.text.safe import plural
from reviewtui.core.views.models import ReviewView

_SEVERITIES = ("critical", "major", "minor", "unclassified")


def rounds_reviewed(review: Review) -> int:
    """How many rounds have all their findings in. Those of a stale review count for nothing."""
    if not review.rounds or review.outcome == "stale":
        return 0
    ended = review.outcome is not None and not review.abandoned
    whole = review.round.answers and not review.round.failed
    return review.number - (not (whole and (ended or review.phase != "reviewing")))


def raised_in(review: Review, number: int) -> list[Finding]:
    return [each for each, _ in ReviewView(review).reported if number in each.rounds]


def round_line(review: Review, number: int) -> str:
    raised = raised_in(review, number)
    again = sum(each.rounds[0] < number for each in raised)
    repeats = f", {again} of them raised before" if again else ""
    return f"Round {number}/{review.limits.rounds}: {_counted(raised)}{repeats}."


def standing(review: Review) -> str:
    view = ReviewView(review)
    remaining = [each for each, _ in view.reported if each.remains]
    going_on = f" To go on: {command}" if (command := view.standing.command) else ""
    return (
        f"{view.standing.headline} Review {review.short_id} is {view.status} in round "
        f"{review.number}/{review.limits.rounds}, with {_counted(remaining)} remaining.{going_on}"
    )


def _counted(findings: Sequence[Finding]) -> str:
    counts = Counter[str](each.severity for each in findings)
    parts = ", ".join(f"{counts[name]} {name}" for name in _SEVERITIES if counts[name])
    return f"{plural(len(findings), 'finding')} ({parts})" if findings else "no findings"
