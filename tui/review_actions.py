"""The keys that act on a review as a whole."""

import time
from collections.abc import Callable

from reviewtui.core.engine.api import actions, catalog
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.review.state import Review
from reviewtui.core.views.models import ReviewView
from reviewtui.tui.context import Context
from reviewtui.tui.engine_client import EngineClient
from reviewtui.tui.widgets.notice import Notice

CONFIRM_SECONDS = 4


class ReviewActions:
    def __init__(self, client: EngineClient, notice: Notice, context: Context) -> None:
        self._client, self._notice, self._drawing = client, notice, context
        self._asked_to_cancel = ("", 0.0)
        self.commands: dict[str, Callable[[Review], object]] = {
            "submit": lambda r: self._act(r, actions.submit, "There is nothing to submit now."),
            "resume": lambda r: self._act(r, actions.resume, "This review is not held."),
            "end": lambda r: self._act(r, actions.end),
            "retry": lambda r: self._act(r, actions.retry, "Nothing has failed here."),
            "wake": lambda r: self._act(r, actions.wake, "The session is being woken again."),
            "cancel": self._cancel,
        }

    def _act(
        self, review: Review, action: Callable[[Workspace, str], Review], unmoved: str = ""
    ) -> None:
        """If the record stays as it was, `unmoved` is said, and what can be done instead."""
        workspace = self._client.writer

        def run() -> str:
            before, after = catalog.load(workspace, review.id), action(workspace, review.id)
            standing = ReviewView(after).standing
            ways = (
                f"{self._drawing.key(name)}: {what}." for name, what in standing.actions if what
            )
            return " ".join([unmoved, standing.headline, *ways]) * (after.seq == before.seq)

        self._client.act(f"{action.__name__} the review", run, self._notice.say)

    def _cancel(self, review: Review) -> None:
        asked, at = self._asked_to_cancel
        if asked == review.id and time.monotonic() - at < CONFIRM_SECONDS:
            self._act(review, actions.cancel, "It was cancelled already.")
            return
        self._asked_to_cancel = (review.id, time.monotonic())
        again = f"Press {self._drawing.key('cancel')} again to cancel this review for good."
        self._notice.say(f"{again} Its fixes stay.", "warn")
