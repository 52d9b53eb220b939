"""The keys that act on a review as a whole."""

import time
from collections.abc import Callable

from reviewtui.core.engine.api import actions, catalog
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import Refused
from reviewtui.core.review.state import Review
from reviewtui.tui.context import Context
from reviewtui.tui.engine_client import EngineClient
from reviewtui.tui.widgets.notice import Notice

CONFIRM_SECONDS = 4


class ReviewActions:
    def __init__(self, client: EngineClient, notice: Notice, context: Context) -> None:
        self._client, self._notice, self._drawing = client, notice, context
        self._asked_to_cancel = ("", 0.0)
        self.commands: dict[str, Callable[[Review], object]] = {
            "submit": self._submit,
            "resume": lambda r: self._act(r, actions.resume, "This review is not held."),
            "end": lambda r: self._act(r, actions.end),
            "retry": lambda r: self._act(r, actions.retry, "Nothing has failed here."),
            "wake": lambda r: self._act(r, actions.wake, "The session is being woken again."),
            "cancel": self._cancel,
        }

    def _act(
        self, review: Review, action: Callable[[Workspace, str], Review], unmoved: str = ""
    ) -> None:
        """`unmoved` is said if the action leaves the review's record as it was."""
        workspace = self._client.writer

        def run() -> bool:
            before = catalog.load(workspace, review.id).seq
            return action(workspace, review.id).seq != before

        what = f"{action.__name__} the review"
        self._client.act(what, run, lambda moved: self._notice.say("" if moved else unmoved))

    def _submit(self, review: Review) -> None:
        if review.hold:
            raise Refused(f"This review is held. Continue it with {self._drawing.key('resume')}.")
        self._act(review, actions.submit, "This round is closing, once its work is done.")

    def _cancel(self, review: Review) -> None:
        asked, at = self._asked_to_cancel
        if asked == review.id and time.monotonic() - at < CONFIRM_SECONDS:
            self._act(review, actions.cancel, "It was cancelled already.")
            return
        self._asked_to_cancel = (review.id, time.monotonic())
        again = f"Press {self._drawing.key('cancel')} again to cancel this review for good."
        self._notice.say(f"{again} Its fixes stay.", "warn")
