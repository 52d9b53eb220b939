"""A finding that a person raises."""

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.decisions import require_active
from reviewtui.core.review.rules.intake import Located
from reviewtui.core.review.rules.review_actions import reopen


def add(review: Review, own: Located) -> list[ev.Event]:
    """It is never taken for a repeat, and no memory of an earlier review dismisses it."""
    require_active(review)
    if not own.claim.title:
        raise Refused("A finding needs a title.")
    return [*reopen(review), ev.Raised(len(review.findings) + 1, ev.PERSON, *own)]


def begin(review: Review, own: Located) -> list[ev.Event]:
    """The first round is the person's alone. It has no reviewer's verdict, so it cannot approve."""
    roles = (each.role for each in review.workflow.reviewers)
    return [*add(review, own), *(ev.Reviewed(role, "findings", unstated=True) for role in roles)]
