"""Building a move from its row, and checking a new event against the tables."""

from typing import Literal

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.model.task import Todo
from reviewtui.core.review.rules.table import MOVES, REVIEW, Act, State


class BrokenRule(Exception):
    """A fault of ours. Nothing of the transaction is recorded."""


def move(
    finding: Finding,
    act: Act,
    reason: str = "",
    *,
    by: str = ev.ENGINE,
    to: State | None = None,
    todo: Todo | Literal["usual"] | None = "usual",
    note: str = "",
) -> ev.Moved:
    row = MOVES[act]
    state = to or row.states[0] or finding.state
    return ev.Moved(
        finding.n, state, by, act, reason, row.tasks[0] if todo == "usual" else todo, note
    )


def check(review: Review, event: ev.Event) -> None:
    if review.phase not in REVIEW.get(type(event).__name__, (review.phase,)):
        raise BrokenRule(f"{type(event).__name__} while {review.phase}")
    if isinstance(event, ev.Moved):
        row, now = MOVES[event.act], review.finding(event.n).state
        states = [each or now for each in row.states]
        if now not in row.allowed or event.state not in states or event.todo not in row.tasks:
            raise BrokenRule(f"{event.act} from {now} to {event.state}, then {event.todo}")
