"""Copying a finding, a report or a message, and saying where it landed."""

import os
from collections.abc import Callable

from reviewtui.core.engine import outgoing, queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import Refused
from reviewtui.core.panes import clipboard
from reviewtui.core.review.model.review import Review
from reviewtui.core.store.paths import write_private
from reviewtui.core.text.safe import safe
from reviewtui.core.views import ending, thread
from reviewtui.tui.engine_client import EngineClient
from reviewtui.tui.widgets.notice import Notice


def findings_text(checkout: Checkout, review: Review, numbers: list[int]) -> str:
    parts = []
    whole = queries.view(checkout, review)
    for view in map(whole.of, map(whole.review.finding, numbers)):
        claim = view.finding.claim
        parts += [f"[{claim.severity}] {view.place} {claim.title}", claim.body]
        parts += [f"{heading}: {text}" for heading, text in view.details.items()]
    return "\n\n".join(filter(None, parts))


def copy(
    client: EngineClient,
    notice: Notice,
    review: Review,
    numbers: list[int],
    message: thread.Message | None,
) -> None:
    """These findings, or else this message, or else the review's report."""

    def read() -> str:
        if numbers:
            return findings_text(client.reader, review, numbers)
        if message:
            return client.reader.ledger.get_text(message.raw)
        return queries.report_text(client.reader, review)

    _to_clipboard(client, notice, review, read)


def commit_message(client: EngineClient, notice: Notice, review: Review) -> None:
    if not ending.fixed_files(review):
        raise Refused("This review has no fix in the tree, so there is no message to copy.")
    _to_clipboard(client, notice, review, lambda: _commit_message(client.reader, review))


def _commit_message(checkout: Checkout, review: Review) -> str:
    return ending.commit_message(outgoing.record(checkout, review))


def _to_clipboard(
    client: EngineClient, notice: Notice, review: Review, read: Callable[[], str]
) -> None:
    def to_clipboard() -> tuple[str, str]:
        text = outgoing.text(client.reader, review, safe(read()))
        if where := clipboard.copy(text):
            return text, f"Copied to {where}."
        path = os.path.join(client.reader.home, "copied.txt")
        write_private(path, text.encode())
        return text, f"No clipboard was found. It is in {path}, and was offered to the terminal."

    def done(result: tuple[str, str]) -> None:
        notice.app.copy_to_clipboard(result[0])  # reaches the user's own machine over ssh
        notice.say(result[1])

    client.read(to_clipboard, done)
