"""Waiting for a command's work to settle, with progress on stderr."""

import time
from argparse import Namespace
from collections.abc import Collection

from reviewtui.core.engine import queries, role_choice
from reviewtui.core.engine.api import actions, waiting
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.prompts import live_messages
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import status
from reviewtui.core.store import mailbox, workers
from reviewtui.core.text.safe import duration
from reviewtui.core.views import progress
from reviewtui.tui.cli import output
from reviewtui.tui.cli.show import print_review

RAN_OUT = 6
END_YOUR_TURN = (
    "End your turn now, and do not wait or poll: this session gets its work, and the outcome, "
    "as messages when its turn has ended."
)
TAKE_YOUR_WORK = (
    "reviewtui has work for this session. If you have not been given it yet, end your message now: "
    "the work follows at once, and after it the command with which to go on waiting."
)
OUTCOME_FOLLOWS = "End your message now, in a few words: this outcome follows as a message."
IN_THE_DASHBOARD = "The findings are decided in the dashboard, which `reviewtui pane` opens."


def _doing(checkout: Checkout, review: Review) -> str:
    ledger = checkout.ledger
    work = [
        f"{each.call.agent.label} as {each.call.request.role}: {each.stage}"
        + (f", {each.text}" if each.text else "")
        for each in queries.activity(ledger, review)
    ]
    work += [
        f"{each.what} ({duration(time.time() - each.started)})"
        + (f": {each.line}" if each.line else "")
        for each in workers.runs(ledger, review.id)
    ]
    said = " ".join(queries.silences(ledger, review)) or "; ".join(work)
    return f"round {review.number} {status.status(review)} {said}"


def settle(
    checkout: Checkout, review_id: str, timeout: float | None = None, extra: Collection[str] = ()
) -> Review:
    """The review once its work has settled, the time has run out, or the caller must not block."""
    line, session = output.StatusLine(), role_choice.calling_session(checkout)

    def on_tick(review: Review) -> bool:
        line.show(lambda: _doing(checkout, review))
        if session is None:
            return False
        # A command that blocks keeps its own session's Stop hook, and so its mail, waiting.
        with checkout.ledger.connection() as db:
            mine = mailbox.has_mail(db, session.id, review.id)
        if mine:
            output.progress(END_YOUR_TURN)
        return mine

    try:
        return actions.wait(checkout, review_id, timeout, on_tick, extra)
    finally:
        line.end()


def exit_code(review: Review, options: Namespace) -> int:
    if status.status(review) in status.WORKING:
        return RAN_OUT
    return status.exit_code(review, getattr(options, "fail_on", None))


def follow(
    checkout: Checkout,
    review_id: str,
    options: Namespace,
    until_round: int | None,
    timeout: float | None = None,
    through_triage: bool = True,
) -> int:
    """Wait through triage, and announce each round. `until_round` ends the wait early."""
    line, told = output.StatusLine(), (until_round or 1) - 1

    def on_tick(review: Review) -> None:
        nonlocal told
        if status.status(review) in status.WORKING and not waiting.may_only_read(checkout):
            line.show(lambda: _doing(checkout, review))
        while told < progress.rounds_reviewed(review):
            line.clear()
            output.progress(progress.round_line(review, told := told + 1))

    try:
        left = waiting.wait(checkout, review_id, until_round, timeout, on_tick, through_triage)
    finally:
        line.end()
    if left.why == "stopped" or options.json:
        print_review(left.checkout, left.review, options.json)
    if left.why == "stopped":
        if left.message_follows:
            output.progress(OUTCOME_FOLLOWS)
        return exit_code(left.review, options)
    if status.status(left.review) == "triage":
        output.progress(IN_THE_DASHBOARD)
    command = live_messages.wait_command(review_id, told + 1)
    instead = {"mail": TAKE_YOUR_WORK, "person": END_YOUR_TURN}
    output.progress(instead.get(left.why, f"To go on waiting: {command}"))
    return RAN_OUT


def finish(checkout: Checkout, review: Review, options: Namespace) -> int:
    """Wait unless told not to, print the review, and exit by its status."""
    if until := getattr(options, "wait", None):
        next_round = progress.rounds_reviewed(review) + 1
        return follow(checkout, review.id, options, next_round if until == "round" else None)
    session = role_choice.calling_session(checkout)
    takes_part = session and session.agent in (
        review.agents.author,
        *review.reviewers,
    )
    hands_over = takes_part and status.status(review) in status.WORKING
    if not (options.detach or hands_over):
        review = settle(checkout, review.id)
    print_review(checkout, review, options.json)
    if hands_over:
        output.progress(END_YOUR_TURN)
    return 0 if options.detach else exit_code(review, options)
