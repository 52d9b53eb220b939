"""What a key press, a command or a script does to a review. Each records its events and returns."""

import contextlib
import time
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from reviewtui.core.config.load import Config
from reviewtui.core.engine import outgoing
from reviewtui.core.engine.api import catalog
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import recalling
from reviewtui.core.engine.site import PAUSED, Decide, require_same_branch
from reviewtui.core.errors import Refused, UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import (
    advising,
    decisions,
    groups,
    handover,
    remembering,
    reproducing,
    review_actions,
)
from reviewtui.core.review.rules.scheduler import extras, pending
from reviewtui.core.review.rules.steps import Events
from reviewtui.core.store import drafts, mailbox, workers
from reviewtui.core.store.locks import log_path, start_worker

POLL_SECONDS = 0.02
REVIVE_SECONDS = 0.5
MOST_RESTARTS = 5


class Decided(NamedTuple):
    review: Review
    refusals: dict[int, str]  # by finding: why the action does not apply to it


def _act(checkout: Checkout, review_id: str, decide: Decide) -> Review:
    """The caller masks any words of the person's own, with `outgoing.text`."""
    unpause(checkout, catalog.adopt(checkout, review_id))
    review = checkout.ledger.update_unscanned(review_id, decide)
    checkout.revive()
    return review


def is_back(checkout: Checkout, review: Review) -> bool:
    """Whether a switch of branch has stopped some work, and the user has switched back."""
    if review_actions.retry(review, only=PAUSED):
        with contextlib.suppress(UserError):
            require_same_branch(checkout.of(review), review, fixing=False)
            return True
    return False


def unpause(checkout: Checkout, review: Review) -> None:
    if is_back(checkout, review):
        checkout.ledger.update(review.id, lambda now: review_actions.retry(now, only=PAUSED))
        checkout.revive()


def decide(
    checkout: Checkout, review_id: str, action: str, numbers: Sequence[int], note: str = ""
) -> Decided:
    """`action` is a key of `decisions.ON_FINDINGS`. A refusal of one finding stops no other."""
    before = catalog.load(checkout, review_id)
    findings = [before.finding(n) for n in numbers]
    decisions.require_active(before, action)
    fixes = decisions.makes_a_fix(action, findings)
    if fixes or decisions.moves_a_fix(action, findings):
        own = checkout.of(before)
        require_same_branch(own, catalog.adopt(checkout, review_id))
        if fixes:
            own.config_of(before).require_trust_to_fix()
    refusals: dict[int, str] = {}
    words = note.strip() and outgoing.text(checkout, before, note.strip())
    seen = recalling.sightings(checkout, before, findings) if action in decisions.DISMISSING else {}

    def events(review: Review) -> list[ev.Event]:
        decisions.require_active(review, action)
        if note:  # in this transaction, so that a note is never both sent and offered again
            drafts.discard(checkout.ledger, review_id, note)
        made, refused = decisions.take(review, action, numbers, words)
        refusals.update(refused)
        return remembering.with_sightings(made, seen)

    return Decided(_act(checkout, review_id, events), refusals)


def submit(checkout: Checkout, review_id: str, note: str = "") -> Review:
    review = catalog.adopt(checkout, review_id)
    words = note.strip() and outgoing.text(checkout, review, note.strip())
    if not (review.abandoned or (review.settings.target.commit and not (review.writes or words))):
        require_same_branch(checkout.of(review), review, fixing=False)

    def events(now: Review) -> list[ev.Event]:
        made = review_actions.submit(now, words)
        if note:
            drafts.discard(checkout.ledger, review_id, note)
        return made

    return _act(checkout, review_id, events)


def resume(checkout: Checkout, review_id: str, rounds: int | None = None) -> Review:
    if catalog.load(checkout, review_id).hold:
        _follow_restarts(checkout, review_id)
    return _act(checkout, review_id, lambda review: review_actions.resume(review, rounds))


def submit_past_limit(checkout: Checkout, review_id: str) -> Review:
    _act(checkout, review_id, review_actions.allow_more_rounds)
    return submit(checkout, review_id)


def end(checkout: Checkout, review_id: str) -> Review:
    return _act(checkout, review_id, review_actions.end)


def retry(checkout: Checkout, review_id: str) -> Review:
    if review_actions.retry(catalog.load(checkout, review_id)):
        _follow_restarts(checkout, review_id)
    return _act(checkout, review_id, review_actions.retry)


def _follow_restarts(checkout: Checkout, review_id: str) -> None:
    """Going on with a session that has ended could only fail, so its successor takes its part."""
    from reviewtui.core.engine.role_choice import after_restarts

    review = catalog.adopt(checkout, review_id)
    reviewers, author = after_restarts(checkout.of(review), review)
    if handover.hand_over(review, reviewers, author):
        _act(checkout, review_id, lambda now: handover.hand_over(now, reviewers, author))


def retry_at_reset(checkout: Checkout, review_id: str) -> Review:
    return _act(checkout, review_id, handover.plan_retry)


def hand_over(
    checkout: Checkout,
    review_id: str,
    reviewer: str | None,
    author: str | None,
    caller: str | None = None,
) -> tuple[str, ...]:
    """Give parts to other agents, from now on. Returns what the user should know of the choice."""
    from reviewtui.core.engine.role_choice import RoleChooser

    review = catalog.adopt(checkout, review_id)
    own = checkout.of(review)
    chooser = RoleChooser(own, own.config_of(review), caller)
    cast = chooser.successors(review, reviewer, author)
    reviewers = cast.reviewer.split(",") if cast.reviewer else []
    _act(checkout, review_id, lambda now: handover.hand_over(now, reviewers, cast.author))
    return cast.notes


def join(checkout: Checkout, review_id: str, numbers: Sequence[int]) -> Review:
    def events(review: Review) -> list[ev.Event]:
        decisions.require_active(review)
        return groups.join(review, numbers)

    return _act(checkout, review_id, events)


def to_prefetch(review: Review, config: Config) -> Events:
    """What a person at the dashboard will want next. No agent's test runs unasked unconfined."""
    may_test = config.can_test and config.sandbox.get("enabled", True)
    tests = reproducing.prefetch(review, config.reproduce) if may_test else []
    return [*advising.prefetch(review, config.advice, config.prepare), *tests]


def prefetch(checkout: Checkout, review_id: str, config: Config) -> Review:
    return _act(checkout, review_id, lambda now: to_prefetch(now, config))


def cancel(checkout: Checkout, review_id: str) -> Review:
    return _act(checkout, review_id, review_actions.cancel)


def wake(checkout: Checkout, review_id: str) -> Review:
    """Send a live session its unanswered message again, and wake it."""
    with checkout.ledger.transaction() as db:
        if not mailbox.send_again(db, review_id):
            raise Refused("No message is waiting for a live session.")
    return _act(checkout, review_id, lambda _: [])


def wait(
    checkout: Checkout,
    review_id: str,
    timeout: float | None = None,
    on_tick: Callable[[Review], bool | None] = lambda _: None,
    extra: Collection[str] = (),
) -> Review:
    """Wait until the work has settled, the time has run out, or `on_tick` returns true.

    Of the work beside the review, only a person's tasks of the `extra` kinds are waited for.
    """
    deadline = None if timeout is None else time.monotonic() + timeout
    ledger, next_revival, restarts, seen = checkout.ledger, 0.0, 0, 0
    unpause(checkout, catalog.load(checkout, review_id))
    while True:
        late_reply = workers.unread_replies(ledger, review_id)  # first, so that none slips by
        review, now = catalog.load(checkout, review_id), time.monotonic()
        awaited = any(each.kind in extra and each.by_person for each in extras(review))
        working = pending(review) or late_reply or awaited
        if not working:
            # The worker still tells people and clears up; a slow notifier must not keep us.
            settled = time.time() - review.updated > 1 or review_id not in workers.wanted(ledger)
            if settled or (deadline is not None and now >= deadline):
                return review
        elif on_tick(review) or (deadline is not None and now >= deadline):
            return review
        if now >= next_revival and working and ledger.has(review_id):
            next_revival = now + REVIVE_SECONDS
            restarts = (restarts if review.seq == seen else 0) + start_worker(
                checkout.home, review_id
            )
            seen = review.seq
            if restarts > MOST_RESTARTS:
                raise UserError(
                    "worker_failed",
                    f"The worker keeps stopping; {log_path(checkout.home)} says why, and a full "
                    "disk is the usual cause. Nothing is lost: mend it and run `reviewtui retry`.",
                    70,
                )
        time.sleep(POLL_SECONDS)
