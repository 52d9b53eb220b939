"""Waiting for a command's work to settle, with progress on stderr."""

import shutil
import sys
import time
from argparse import Namespace

from reviewtui.core.engine import agent_choice, queries
from reviewtui.core.engine.api import actions
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.protocol.text import duration, one_line
from reviewtui.core.review import status
from reviewtui.core.review.state import Review
from reviewtui.core.store import mailbox
from reviewtui.tui.cli import output
from reviewtui.tui.cli.show import print_review

RAN_OUT = 6
LOG_INTERVAL = 10
END_YOUR_TURN = (
    "End your turn now, and do not wait or poll: this session gets its work, and the outcome, "
    "as messages when its turn has ended."
)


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
        line = one_line(
            f"{duration(now - self._began)} round {review.number} {status.status(review)} {calls}"
        )
        if self._terminal:
            room = shutil.get_terminal_size().columns - 1
            sys.stderr.write(f"\r\x1b[K\x1b[?7l{line[:room]}\x1b[?7h")
            self._drawn = True
        else:
            output.progress(line)

    def end(self) -> None:
        if self._drawn:  # the bell is the terminal's own notification after a long wait
            sys.stderr.write("\r\x1b[K" + "\a" * (time.monotonic() - self._began > LOG_INTERVAL))


def settle(workspace: Workspace, review_id: str, timeout: float | None = None) -> Review:
    """The review once its work has settled, the time has run out, or the caller must not block."""
    progress, session = _Progress(workspace), agent_choice.calling_session(workspace)

    def on_tick(review: Review) -> bool:
        progress.show(review)
        if session is None:
            return False
        # A command that blocks keeps its own session's Stop hook, and so its mail, waiting.
        with workspace.ledger.connection() as db:
            mine = mailbox.has_mail(db, session.id, review.id)
        if mine:
            output.progress(END_YOUR_TURN)
        return mine

    try:
        return actions.wait(workspace, review_id, timeout, on_tick)
    finally:
        progress.end()


def exit_code(review: Review, options: Namespace) -> int:
    if status.status(review) in status.WORKING:
        return RAN_OUT
    return status.exit_code(review, getattr(options, "fail_on", None))


def finish(workspace: Workspace, review: Review, options: Namespace) -> int:
    """Wait unless told not to, print the review, and exit by its status."""
    session = agent_choice.calling_session(workspace)
    takes_part = session and session.agent in (
        review.agents.author,
        review.agents.reviewer,
    )
    hands_over = takes_part and status.status(review) in status.WORKING
    if not (options.detach or hands_over):
        review = settle(workspace, review.id)
    print_review(workspace, review, options.json)
    if hands_over:
        output.progress(END_YOUR_TURN)
    return 0 if options.detach else exit_code(review, options)
