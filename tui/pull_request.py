"""The keys for a pull request: importing its threads, and answering them."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import Refused
from reviewtui.core.review.model.review import Review

if TYPE_CHECKING:  # these are slow to import, so each is imported in the thread that needs it
    from reviewtui.core.engine.api.pull_requests import Imported
    from reviewtui.core.pulls.publishing import Published
    from reviewtui.tui.screens.dashboard import Dashboard


def offer(checkout: Checkout, cancel: threading.Event) -> str:
    from reviewtui.core.engine.api import pull_requests

    found = pull_requests.offer(checkout, cancel)
    return f"#{found.number}: {found.title}" if found else ""


class PullRequestActions:
    def __init__(self, board: Dashboard) -> None:
        self._board, self._client, self._notice = board, board.client, board.notice

    def bring_in(self, place: Checkout | None = None) -> None:
        if (place := place or self._client.place) is None:
            raise Refused("Open a review of that checkout first.")
        home = place.home

        def work(checkout: Checkout, cancel: threading.Event) -> Imported:
            from reviewtui.core.engine.api import pull_requests, start

            return pull_requests.bring_in(
                checkout, start.StartOptions(), None, self._client.tell, cancel
            )

        def done(imported: Imported) -> None:
            self._board.open_review(imported.review.id, home)
            said = "\n".join([imported.summary, *imported.warnings])
            self._notice.say(said, "warn" if imported.warnings else "info")

        self._notice.say("Reading the pull request…")
        self._client.apart(place, work, done)

    def publish(self, review: Review) -> None:
        def work(checkout: Checkout, cancel: threading.Event) -> Published:
            from reviewtui.core.engine.api import publish

            self._client.actions.drain(checkout.home)  # the decisions just made are posted too
            return publish.preview(checkout, review.id, self._client.tell, cancel)

        self._notice.say("Reading the pull request. Nothing is posted yet…")
        self._client.apart(self._client.writer, work, self._show_plan)

    def _show_plan(self, shown: Published) -> None:
        from reviewtui.core.views import publishing

        self._notice.clear()
        # It comes late, when an Enter may be meant for something else, so No is the first option.
        options: dict[str, Callable[[], object]] = {"Close": lambda: None}
        if shown.plan.answers and shown.outcomes is None:
            options = {"Post nothing": lambda: None, "Post this": partial(self._post, shown)}
        self._board.choose(lambda writer: writer.prose(publishing.text(shown)), options)

    def _post(self, shown: Published) -> None:
        def work(checkout: Checkout, cancel: threading.Event) -> Published:
            from reviewtui.core.engine.api import publish

            agreed = shown.plan.answers
            return publish.publish(checkout, shown.review.id, self._client.tell, cancel, agreed)

        self._notice.say("Posting…")
        self._client.apart(self._client.line_of(shown.review.id).writer, work, self._show_plan)
