"""Waiting for a command's work to settle, with progress on stderr."""

import shutil
import sys
import time
from argparse import Namespace

from reviewtui.core.engine import agent_choice, queries
from reviewtui.core.engine.api import actions, following
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.protocol import live_messages
from reviewtui.core.protocol.text import duration, one_line
from reviewtui.core.review import status
from reviewtui.core.review.state import Review
from reviewtui.core.store import mailbox
from reviewtui.core.views import progress
from reviewtui.tui.cli import output
from reviewtui.tui.cli.show import print_review

RAN_OUT = 6
LOG_INTERVAL = 10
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


class _Progress:
    """One line that updates on a terminal; elsewhere, a line every ten seconds."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._began = workspace, time.monotonic()
        self._terminal = sys.stderr.isatty()
        self._due = self._began + (0.3 if self._terminal else LOG_INTERVAL)
        self._drawn = False

    def show(self, review: Review) -> None:
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + (0.25 if self._terminal else LOG_INTERVAL)
        calls = "; ".join(
            f"{each.call.agent.label} as {each.call.request.role}: {each.stage}"
            + (f", {each.text}" if each.text else "")
            for each in queries.activity(self._workspace.ledger, review)
        )
        calls = " ".join(queries.silences(self._workspace.ledger, review)) or calls
        line = one_line(
            f"{duration(now - self._began)} round {review.number} {status.status(review)} {calls}"
        )
        if self._terminal:
            room = shutil.get_terminal_size().columns - 1
            sys.stderr.write(f"\r\x1b[K\x1b[?7l{line[:room]}\x1b[?7h")
            self._drawn = True
        else:
            output.progress(line)

    def clear(self) -> None:
        if self._drawn:
            sys.stderr.write("\r\x1b[K")

    def end(self) -> None:
        self.clear()
        if self._drawn and time.monotonic() - self._began > LOG_INTERVAL:
            sys.stderr.write("\a")  # the terminal's own notification after a long wait


def settle(
    workspace: Workspace, review_id: str, timeout: float | None = None, extra: str = ""
) -> Review:
    """The review once its work has settled, the time has run out, or the caller must not block."""
    line, session = _Progress(workspace), agent_choice.calling_session(workspace)

    def on_tick(review: Review) -> bool:
        line.show(review)
        if session is None:
            return False
        # A command that blocks keeps its own session's Stop hook, and so its mail, waiting.
        with workspace.ledger.connection() as db:
            mine = mailbox.has_mail(db, session.id, review.id)
        if mine:
            output.progress(END_YOUR_TURN)
        return mine

    try:
        return actions.wait(workspace, review_id, timeout, on_tick, extra)
    finally:
        line.end()


def exit_code(review: Review, options: Namespace) -> int:
    if status.status(review) in status.WORKING:
        return RAN_OUT
    return status.exit_code(review, getattr(options, "fail_on", None))


def follow(
    workspace: Workspace,
    review_id: str,
    options: Namespace,
    until_round: int | None,
    timeout: float | None = None,
    through_triage: bool = True,
) -> int:
    """Wait through triage, and announce each round. `until_round` ends the wait early."""
    line, told = _Progress(workspace), (until_round or 1) - 1

    def on_tick(review: Review) -> None:
        nonlocal told
        if status.status(review) in status.WORKING and not following.may_only_read(workspace):
            line.show(review)
        while told < progress.rounds_reviewed(review):
            line.clear()
            output.progress(progress.round_line(review, told := told + 1))

    try:
        left = following.wait(workspace, review_id, until_round, timeout, on_tick, through_triage)
    finally:
        line.end()
    if left.why == "stopped" or options.json:
        print_review(left.workspace, left.review, options.json)
    if left.why == "stopped":
        if left.message_follows:
            output.progress(OUTCOME_FOLLOWS)
        return exit_code(left.review, options)
    if status.status(left.review) == "triage":
        output.progress(IN_THE_DASHBOARD)
    command = live_messages.wait_command(review_id, told + 1)
    output.progress(TAKE_YOUR_WORK if left.why == "mail" else f"To go on waiting: {command}")
    return RAN_OUT


def finish(workspace: Workspace, review: Review, options: Namespace) -> int:
    """Wait unless told not to, print the review, and exit by its status."""
    if until := getattr(options, "wait", None):
        next_round = progress.rounds_reviewed(review) + 1
        return follow(workspace, review.id, options, next_round if until == "round" else None)
    session = agent_choice.calling_session(workspace)
    takes_part = session and session.agent in (
        review.agents.author,
        *review.reviewers,
    )
    hands_over = takes_part and status.status(review) in status.WORKING
    if not (options.detach or hands_over):
        review = settle(workspace, review.id)
    print_review(workspace, review, options.json)
    if hands_over:
        output.progress(END_YOUR_TURN)
    return 0 if options.detach else exit_code(review, options)
