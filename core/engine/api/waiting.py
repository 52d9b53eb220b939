"""Waiting for a review through triage, in a shell or inside a live session's turn.

A session gets its mail only when it ends a message. So the wait gives way to mail, and the hook
sends the session back to it afterwards.
"""

import os
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from reviewtui.core.engine import role_choice
from reviewtui.core.engine.api import actions, catalog
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import status
from reviewtui.core.store import mailbox, sessions, workers
from reviewtui.core.store.paths import end_waiting, note_waiting
from reviewtui.core.views import progress

POLL_SECONDS = 0.2
TELLING_SECONDS = 5  # for the worker to post the outcome
READ_TRIES = 10
Why = Literal["stopped", "mail", "person", "round", "timeout"]


class Left(NamedTuple):
    why: Why
    review: Review
    checkout: Checkout  # one whose ledger is up to date
    message_follows: bool = False  # the session will be told the same outcome by mail


def may_only_read(checkout: Checkout) -> bool:
    return not os.access(checkout.home, os.W_OK)


def wait(
    checkout: Checkout,
    review_id: str,
    until_round: int | None,
    timeout: float | None,
    on_tick: Callable[[Review], None],
    through_triage: bool = True,
) -> Left:
    """Until the review has ended, is held or has failed, or there is another reason to return."""
    deadline = None if timeout is None else time.monotonic() + timeout
    session, read_only = role_choice.calling_session(checkout), may_only_read(checkout)

    def reason(review: Review) -> Why | None:
        on_tick(review)
        now = status.status(review)
        if not (now in status.WORKING or (through_triage and now == "triage")):
            return "stopped"
        with checkout.ledger.connection() as db:
            if session and mailbox.first_awaited(db, session.id):
                return "mail"
        if session and until_round and now == "triage":
            return "person"  # who may take hours, and wants the session free meanwhile
        if until_round and _is_worth_telling(review, until_round):
            return "round"
        return "timeout" if deadline is not None and time.monotonic() >= deadline else None

    while True:
        if read_only:
            checkout, review = _look_afresh(checkout, review_id)
        else:  # this also restarts a worker that was killed
            review = actions.wait(checkout, review_id, on_tick=lambda now: bool(reason(now)))
        if why := reason(review):
            break
        time.sleep(POLL_SECONDS)
    if session is None:
        return Left(why, review, checkout)
    if why == "stopped":
        checkout = _once_told(checkout, review_id)
    if read_only:
        with checkout.ledger.connection() as db:
            return Left(why, review, checkout, mailbox.has_mail(db, session.id, review_id))
    if why == "person":
        end_waiting(checkout.home, session.id)
    else:
        note_waiting(checkout.home, session.id, review_id, progress.rounds_reviewed(review) + 1)
    with checkout.ledger.transaction() as db:
        # A tool call, such as this one, starts Claude Code's count of continuations again.
        sessions.update(db, session.id, streak=0)
        if why == "stopped":
            mailbox.drop_outcome(db, session.id, review_id)
    return Left(why, review, checkout)


def _is_worth_telling(review: Review, number: int) -> bool:
    """A last round with no findings is about to end the review, and is told with that end."""
    if progress.rounds_reviewed(review) < number:
        return False
    goes_on = review.number > number or status.status(review) == "triage"
    return goes_on or bool(progress.raised_in(review, number))


def _once_told(checkout: Checkout, review_id: str) -> Checkout:
    deadline = time.monotonic() + TELLING_SECONDS
    while review_id in workers.wanted(checkout.ledger) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS / 4)
        if may_only_read(checkout):
            checkout, _ = _look_afresh(checkout, review_id)
    return checkout


def _look_afresh(old: Checkout, review_id: str, tries: int = READ_TRIES) -> tuple[Checkout, Review]:
    """A connection that may only read can miss what is written later, or catch a write halfway."""
    checkout = Checkout(old.root, old.home)
    try:
        return checkout, catalog.load(checkout, review_id)
    except UserError:
        if not tries:
            raise
    time.sleep(POLL_SECONDS)
    return _look_afresh(old, review_id, tries - 1)
