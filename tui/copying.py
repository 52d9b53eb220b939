"""Copying a finding, a report or a message, and saying where it landed."""

import os

from reviewtui.core.engine import queries
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.panes import clipboard
from reviewtui.core.protocol.text import place, safe
from reviewtui.core.review.state import Review
from reviewtui.core.store.paths import write_private
from reviewtui.core.views import thread
from reviewtui.tui.engine_client import EngineClient
from reviewtui.tui.widgets.notice import Notice


def findings_text(workspace: Workspace, review: Review, numbers: list[int]) -> str:
    lines, parts = queries.lines_now(workspace, review), []
    for finding in map(review.finding, numbers):
        claim, suggestion = finding.claim, finding.suggestion or finding.claim.suggestion
        parts += [
            f"[{claim.severity}] {place(claim.file, lines.get(finding.n))} {claim.title}",
            claim.body,
            claim.evidence and f"Evidence: {claim.evidence}",
            suggestion and f"Suggestion: {suggestion}",
        ]
    return "\n\n".join(filter(None, parts))


def report_text(workspace: Workspace, review: Review) -> str:
    return queries.report_text(workspace, review)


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
        return report_text(client.reader, review)

    def to_clipboard() -> tuple[str, str]:
        text = safe(read())
        if where := clipboard.copy(text):
            return text, f"Copied to {where}."
        path = os.path.join(client.reader.home, "copied.txt")
        write_private(path, text.encode())
        return text, f"No clipboard was found. It is in {path}, and was offered to the terminal."

    def done(result: tuple[str, str]) -> None:
        notice.app.copy_to_clipboard(result[0])  # reaches the user's own machine over ssh
        notice.say(result[1])

    client.read(to_clipboard, done)
