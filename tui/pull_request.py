"""The keys for a pull request: importing its threads, and answering them."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.review import Review
from reviewtui.tui.context import Context
from reviewtui.tui.engine_client import EngineClient
from reviewtui.tui.screens.choice import Choice
from reviewtui.tui.widgets.notice import Notice

if TYPE_CHECKING:  # these are slow to import, so each is imported in the thread that needs it
    from reviewtui.core.engine.api.pull_requests import Imported
    from reviewtui.core.pulls.publishing import Published
    from reviewtui.core.pulls.pull_request import Heading


def offer(checkout: Checkout, cancel: threading.Event) -> Heading | None:
    from reviewtui.core.engine.api import pull_requests

    return pull_requests.offer(checkout, cancel)


class PullRequestActions:
    def __init__(
        self, client: EngineClient, notice: Notice, context: Context, show: Callable[[str], None]
    ) -> None:
        self._client, self._notice, self._drawing, self._show = client, notice, context, show

    def bring_in(self) -> None:
        def work(checkout: Checkout, cancel: threading.Event) -> Imported:
            from reviewtui.core.engine.api import pull_requests, start

            return pull_requests.bring_in(
                checkout, start.StartOptions(), None, self._client.tell, cancel
            )

        def done(imported: Imported) -> None:
            self._show(imported.review.id)
            said = "\n".join([imported.summary, *imported.warnings])
            self._notice.say(said, "warn" if imported.warnings else "info")

        self._notice.say("Reading the pull request…")
        self._client.apart(work, done)

    def publish(self, review: Review) -> None:
        def work(checkout: Checkout, cancel: threading.Event) -> Published:
            from reviewtui.core.engine.api import publish

            self._client.drain()  # the decisions just made are part of what is posted
            return publish.preview(checkout, review.id, self._client.tell, cancel)

        self._notice.say("Reading the pull request. Nothing is posted yet…")
        self._client.apart(work, self._show_plan)

    def _show_plan(self, shown: Published) -> None:
        from reviewtui.core.views import publishing

        self._notice.clear()
        # It comes late, when an Enter may be meant for something else, so No is the first option.
        options: dict[str, Callable[[], object]] = {"Close": lambda: None}
        if shown.plan.answers and shown.outcomes is None:
            options = {"Post nothing": lambda: None, "Post this": partial(self._post, shown)}
        choice = Choice(self._drawing, lambda pen: pen.prose(publishing.text(shown)), options)
        self._notice.app.push_screen(choice)

    def _post(self, shown: Published) -> None:
        def work(checkout: Checkout, cancel: threading.Event) -> Published:
            from reviewtui.core.engine.api import publish

            agreed = shown.plan.answers
            return publish.publish(checkout, shown.review.id, self._client.tell, cancel, agreed)

        self._notice.say("Posting…")
        self._client.apart(work, self._show_plan)
