"""The events that retell a thread which another tool ran, as far as it kept a record."""

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import Decision, Finding
from reviewtui.core.review.model.message import Message, say
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.scheduler import unanswered
from reviewtui.core.review.rules.steps import Events, decide


def reported(finding: Finding, done: bool, why: Message) -> Events:
    return decide(finding, Decision("reported", "forge", "fixed" if done else "skipped", why))


def held(review: Review) -> Events:
    return [ev.Entered("closing"), ev.Held("rounds", say("forge_held", review.number + 1))]


def requested(opened: ev.RoundOpened) -> Events:
    return [ev.Entered("opening"), opened]


def unread(review: Review, failure: ev.Failure) -> Events:
    return [ev.Missed(role, failure, final=True) for role in unanswered(review)]
