"""The keys that act on a review as a whole."""

import time
from collections.abc import Callable

from reviewtui.core.engine.api import actions
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import Refused
from reviewtui.core.review.state import Review
from reviewtui.tui.kit import Kit
from reviewtui.tui.link import Link
from reviewtui.tui.widgets.notice import Notice

CONFIRM_SECONDS = 4


class Steering:
    def __init__(self, link: Link, notice: Notice, kit: Kit) -> None:
        self._link, self._notice, self._kit = link, notice, kit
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
        workspace = self._link.writer

        def run() -> bool:
            before = workspace.load(review.id).seq
            return action(workspace, review.id).seq != before

        what = f"{action.__name__} the review"
        self._link.act(what, run, lambda moved: self._notice.say("" if moved else unmoved))

    def _submit(self, review: Review) -> None:
        if review.hold:
            raise Refused(f"This review is held. Continue it with {self._kit.key('resume')}.")
        self._act(review, actions.submit, "This round is closing, once its work is done.")

    def _cancel(self, review: Review) -> None:
        asked, at = self._asked_to_cancel
        if asked == review.id and time.monotonic() - at < CONFIRM_SECONDS:
            self._act(review, actions.cancel, "It was cancelled already.")
            return
        self._asked_to_cancel = (review.id, time.monotonic())
        again = f"Press {self._kit.key('cancel')} again to cancel this review for good."
        self._notice.say(f"{again} Its fixes stay.", "warn")
