"""The findings that no reviewer raises: a person's, and a failure of the project's check."""

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.review.model.finding import Decision, Report
from reviewtui.core.review.model.message import say
from reviewtui.core.review.model.patch import Check
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import CHECK
from reviewtui.core.review.rules import steps
from reviewtui.core.review.rules.decisions import require_active
from reviewtui.core.review.rules.intake import Located
from reviewtui.core.review.rules.steps import Events


def add(review: Review, own: Located) -> Events:
    """It is never taken for a repeat, and no memory of an earlier review dismisses it."""
    require_active(review)
    if not own.claim.title:
        raise Refused("A finding needs a title.")
    return [*steps.reopen(review), _raised(review, ev.PERSON, own)]


def begin(review: Review, own: Located) -> Events:
    """The first round is the person's alone. It has no reviewer's verdict, so it cannot approve."""
    roles = (each.role for each in review.workflow.reviewers)
    return [*add(review, own), *(ev.Reviewed(role, "findings", unstated=True) for role in roles)]


def checked_at_close(review: Review, check: Check, skipped_before: bool) -> Events:
    """A failure of the project's check that is not excused is a finding, like a reviewer's."""
    events: Events = [ev.CheckRan(check)]
    known = [each for each in review.findings if CHECK in each.roles and each.remains]
    if check.result != "failed":
        mended = Decision("fixed", ev.ENGINE, "fixed", say("check_mended"))
        return events + [event for each in known for event in steps.decide(each, mended)]
    if known or skipped_before:
        return events
    about, _, output = check.detail.partition("\n")
    title, why = "The project's check fails", f"At the close of round {review.number}, {about}."
    claim = Claim("major", title, why, confidence="confirmed", evidence=output)
    return [*events, _raised(review, CHECK, Located(claim, ev.Anchor()))]


def _raised(review: Review, role: str, located: Located) -> ev.Reported:
    return ev.Reported(len(review.findings) + 1, Report(role, role, review.number), *located)
