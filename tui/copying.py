"""Copying a finding, a report or a message, and saying where it landed."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from reviewtui.core.disk import write_private
from reviewtui.core.engine import outgoing, queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import Refused
from reviewtui.core.review.model.review import Review
from reviewtui.core.text.safe import safe
from reviewtui.core.views import commit_messages, ending, thread

if TYPE_CHECKING:
    from reviewtui.tui.screens.dashboard import Dashboard


def findings_text(checkout: Checkout, review: Review, numbers: Sequence[int]) -> str:
    parts = []
    whole = queries.view(checkout, review)
    for view in map(whole.of, map(whole.review.finding, numbers)):
        claim = view.finding.claim
        parts += [f"[{claim.severity}] {view.place} {claim.title}", claim.body]
        parts += [f"{heading}: {text}" for heading, text in view.details.items()]
    return "\n\n".join(filter(None, parts))


def copy(
    board: "Dashboard", numbers: Sequence[int] = (), message: thread.Post | None = None
) -> None:
    """These findings, or else this message, or else the review's report."""
    client, review = board.client, board.require_review()

    def read() -> str:
        if numbers:
            return findings_text(client.reader, review, numbers)
        if message:
            return client.reader.ledger.get_text(message.raw)
        return queries.report_text(client.reader, review)

    _to_clipboard(board, review, read)


def commit_message(board: "Dashboard", review: Review, n: int | None = None) -> None:
    """For this finding's fix, or else for all of the review's."""
    if not ending.fixed_files(review):
        raise Refused("This review has no fix in the tree, so there is no message to copy.")

    def read() -> str:
        masked = outgoing.record(board.client.reader, review)
        fix = masked.finding(n).fix if n else None
        return commit_messages.of_fix(masked, fix) if fix else commit_messages.of_review(masked)

    _to_clipboard(board, review, read)


def _to_clipboard(board: "Dashboard", review: Review, read: Callable[[], str]) -> None:
    client = board.client

    def to_clipboard() -> tuple[str, str]:
        from reviewtui.core.panes import clipboard  # the first frame does without it

        text = outgoing.text(client.reader, review, safe(read()))
        if where := clipboard.copy(text):
            return text, f"Copied to {where}."
        path = os.path.join(client.reader.home, "copied.txt")
        write_private(path, text.encode())
        return text, f"No clipboard was found. It is in {path}, and was offered to the terminal."

    def done(result: tuple[str, str]) -> None:
        board.app.copy_to_clipboard(result[0])  # reaches the user's own machine over ssh
        board.notice.say(result[1])

    client.read(to_clipboard, done)
