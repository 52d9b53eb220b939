"""The keys that act on a review as a whole."""

import time
from collections.abc import Callable
from functools import partial

from reviewtui.core.engine.api import actions, catalog, dashboard
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.review import Review
from reviewtui.core.views import ending
from reviewtui.core.views.models import ReviewView
from reviewtui.tui import copying
from reviewtui.tui.context import Context
from reviewtui.tui.engine_client import EngineClient
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.screens.choice import choose
from reviewtui.tui.widgets.notice import Notice

CONFIRM_SECONDS = 4


class ReviewActions:
    def __init__(self, client: EngineClient, notice: Notice, context: Context) -> None:
        self._client, self._notice, self._drawing = client, notice, context
        self._asked_to_cancel = ("", 0.0)
        self.commands: dict[str, Callable[[Review], object]] = {
            "submit": self._submit,
            "resume": lambda r: self._act(r, actions.resume, "This review is not held."),
            "end": self._end,
            "retry_at_reset": lambda r: self._act(r, actions.retry_at_reset),
            "hand_over": self._hand_over,
            "copy_message": partial(copying.commit_message, client, notice),
            "retry": lambda r: self._act(r, actions.retry, "Nothing has failed here."),
            "wake": lambda r: self._act(r, actions.wake, "The session is being woken again."),
            "cancel": self._cancel,
        }

    def _act(
        self, review: Review, action: Callable[[Checkout, str], Review], unmoved: str = ""
    ) -> None:
        """If the record stays as it was, `unmoved` is said, and what can be done instead."""
        checkout = self._client.writer

        def run() -> str:
            before, after = catalog.load(checkout, review.id), action(checkout, review.id)
            standing = ReviewView(after).standing
            ways = (
                f"{self._drawing.key(name)}: {what}." for name, what in standing.actions if what
            )
            return " ".join([unmoved, standing.headline, *ways]) * (after.seq == before.seq)

        self._client.act(f"{action.__name__} the review", run, self._notice.say)

    def _submit(self, review: Review) -> object:
        def send() -> None:
            self._act(review, actions.submit, "There is nothing to submit now.")

        def question(pen: LineWriter) -> Lines:
            from reviewtui.core.engine.api import changes

            first, *rest = ending.forecast(review, changes.in_round(self._client.reader, review))
            yield from pen.prose(first, "bold")
            yield from pen.prose(" ".join(rest))

        if not dashboard.may_submit(review):
            send()  # which says why not
            return None
        return choose(self._notice.app, self._drawing, question, {"Go ahead": send}, "submit")

    def _end(self, review: Review) -> object:
        def question(pen: LineWriter) -> Lines:
            yield from pen.prose("This ends the review, with no approval. Its fixes stay.", "bold")

        end = partial(self._act, review, actions.end)
        if not review.hold:
            end()  # which says why not
            return None
        return choose(self._notice.app, self._drawing, question, {"End it": end}, "end")

    def _hand_over(self, review: Review) -> object:
        from reviewtui.core.engine.agent_choice import hand_overs

        checkout = self._client.writer

        def hand(reviewer: str | None, author: str | None) -> None:
            def run() -> str:
                notes = actions.hand_over(checkout, review.id, reviewer, author)
                actions.retry(checkout, review.id)
                return " ".join(["Handed over.", *notes])

            self._client.act("hand over", run, self._notice.say)

        def question(pen: LineWriter) -> Lines:
            yield from pen.prose("Hand a part to another agent, and retry what failed.", "bold")
            yield from pen.prose("All that was answered or decided stays.")

        ways = hand_overs(self._client.reader.config_of(review), review)
        options = {words: partial(hand, *names) for words, names in ways.items()}
        return choose(self._notice.app, self._drawing, question, options)

    def _cancel(self, review: Review) -> None:
        asked, at = self._asked_to_cancel
        if asked == review.id and time.monotonic() - at < CONFIRM_SECONDS:
            self._act(review, actions.cancel, "It was cancelled already.")
            return
        self._asked_to_cancel = (review.id, time.monotonic())
        again = f"Press {self._drawing.key('cancel')} again to cancel this review for good."
        self._notice.say(f"{again} Its fixes stay.", "warn")
