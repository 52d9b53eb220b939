"""The moves that retell a thread which another tool ran, as far as it kept a record."""

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.rules.moves import move


def reported(finding: Finding, done: bool, why: str) -> ev.Moved:
    return move(finding, "reported", why, by="forge", to="fixed" if done else "skipped")


def held(review: Review) -> list[ev.Event]:
    why = f"forge held the request for round {review.number + 1} at its round limit."
    return [ev.Entered("closing"), ev.Held("rounds", why)]


def requested(opened: ev.RoundOpened) -> list[ev.Event]:
    return [ev.Entered("opening"), opened]
