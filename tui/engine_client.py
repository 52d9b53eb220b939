"""The dashboard's line to the engine. The UI's thread never touches the ledger.

A repository's actions wait their turn in one thread, for as long as another process keeps its
ledger locked. Reading has a connection and a thread of its own, so it never stands behind them.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import TypeVar

from reviewtui.core.engine.api import actions, dashboard
from reviewtui.core.engine.api.lookout import Lookout
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import Refused
from reviewtui.tui import watching
from reviewtui.tui.feed import Feed
from reviewtui.tui.lanes import ActionLanes, Lane
from reviewtui.tui.messages import Messenger, explain

T = TypeVar("T")


class EngineClient:
    def __init__(self, checkout: Checkout | None, review_id: str | None, everywhere: bool) -> None:
        self._lookout = Lookout(checkout, everywhere)
        self.here = self._lookout.here
        self._last_line: dashboard.Line | None = None  # pages outlast a review that is closed
        self._homes: dict[str, str] = {}  # of the reviews that have been on the screen
        self._prefetched = ("", 0)  # the review and the state that were last looked at for that
        self.ui = Messenger()
        self._feed = Feed(self._lookout, self.ui, self._attend)
        self.first = self._feed.first(review_id)
        self.shows(self.first.state)
        self.actions, self._reads = ActionLanes(), Lane()

    def shows(self, state: dashboard.DashboardState) -> None:
        """`reader` and `writer` change with the screen, and never ahead of it."""
        self._front, self._last_line = state, state.line or self._last_line
        if state.review and state.line:
            self._homes[state.review.id] = state.line.reader.home

    @property
    def _line(self) -> dashboard.Line:
        if self._last_line is None:
            raise Refused("Open a review first.")
        return self._last_line

    @property
    def reader(self) -> Checkout:
        return self._line.reader

    @property
    def writer(self) -> Checkout:
        return self._line.writer

    def line_of(self, review_id: str) -> dashboard.Line:
        """For an answer that comes late, when another repository may be on the screen."""
        if self._front.review and self._front.review.id == review_id:
            return self._line
        return self._lookout.connect(self._homes[review_id])

    @property
    def place(self) -> Checkout | None:
        """Where a new review starts, unless the person chooses another worktree."""
        state = self._front
        if state.everywhere and state.review:
            own = self.reader.of(state.review)
            return self.reader if own.is_gone else own
        if state.line:
            return self.reader
        return Checkout(self.here.root, self.here.home) if self.here else None

    def start_watching(self) -> None:
        self._feed.thread.start()

    def close(self) -> None:
        self.ui.gone.set()
        self._reads.put(None)
        self.actions.close()
        if self._feed.thread.is_alive():
            self._feed.thread.join()

    def open(self, review_id: str, home: str) -> None:
        """It is always answered with `Opened`, and every `Changed` after that is of this review."""
        self._reads.put(partial(self._feed.open, review_id, home))

    def list_more(self) -> None:
        self.read(partial(self._feed.tell_of, self._lookout.list_more))

    def rescope(self, then: Callable[[], object]) -> None:
        """Widen the list to all repositories, or narrow it. `then` is run whatever comes of it."""
        self._look(self._lookout.rescope, then)

    def read_the_rest(self, then: Callable[[], object]) -> None:
        """List the repositories that are still unread. `then` is run whatever comes of it."""
        self._look(partial(self._lookout.refresh, sweep=True), then)

    def _look(
        self, look: Callable[[], dashboard.DashboardState | None], then: Callable[[], object]
    ) -> None:
        self.read(partial(self._feed.tell_of, look))
        self.read(lambda: None, lambda _: then())

    def read(self, work: Callable[[], T], then: Callable[[T], object] = lambda _: None) -> None:
        """Run `work`, which uses only `reader`, behind the UI. `then` gets its result there."""
        self._reads.put(partial(self.ui.guarded, lambda: self.ui.hand(then, work())))

    def act(
        self,
        what: str,
        work: Callable[[], T],
        then: Callable[[T], object] = lambda _: None,
        failed: Callable[[str], object] | None = None,
        on: dashboard.Line | Checkout | None = None,
    ) -> None:
        """Run `work`, whose name is `what`, after the earlier actions in its repository.

        That is the one on the screen, unless `on` gives another. `then` gets the result on the
        UI's thread once the new state is shown; `failed`, the cause.
        """
        target = on or self._line

        def record() -> Callable[[], None]:
            try:
                if isinstance(target, dashboard.Line):
                    target.require()
                return partial(answer, partial(self.ui.hand, then, work()))
            except Exception as error:  # a thread's fault must be shown, and end nothing else
                return partial(answer, partial(self.ui.hand, failed or self.ui.say, explain(error)))

        def answer(hand_over: Callable[[], None]) -> None:
            self.ui.guarded(partial(self._feed.tell_of, self._lookout.refresh))
            hand_over()

        self.actions.put(target.home, what, record)

    def apart(
        self,
        checkout: Checkout,
        work: Callable[[Checkout, threading.Event], T],
        then: Callable[[T], object],
    ) -> None:
        """Run what waits for the network, behind nothing. The event is set when the UI has gone."""
        self._aside(lambda: self.ui.hand(then, work(dashboard.writer(checkout), self.ui.gone)))

    def tell(self, progress: str) -> None:
        self.ui.say(progress, "info")

    def after_actions(self, then: Callable[[], object]) -> None:
        def wait_for_them() -> None:
            self.actions.drain()
            self.ui.hand(lambda _: then(), None)

        self._aside(wait_for_them)

    def _aside(self, work: Callable[[], object]) -> None:
        threading.Thread(target=self.ui.guarded, args=(work,), daemon=True).start()

    def in_front(self, work: Callable[[], T]) -> T | None:
        """From an action, run `work` on the UI's thread and wait. None if the UI has gone."""
        result: Future[T] = Future()

        def run(_: None) -> None:
            try:
                result.set_result(work())
            except Exception as error:  # raised again in the action
                result.set_exception(error)

        self.actions.take_time()
        self.ui.hand(run, None)
        while not wait([result], watching.FALLBACK_SECONDS).done:
            if self.ui.gone.is_set():
                return None
        return result.result()

    def drain(self) -> None:
        """Blocks until all that was asked so far is done, so it is not for the UI's thread."""
        self.actions.drain()
        self._reads.drain()

    def _attend(self, state: dashboard.DashboardState, sweep: bool) -> None:
        """What an open dashboard does without being asked."""
        if self.actions.has_become_slow():
            self.ui.say(f"Waiting for the ledger, to record: {self.actions.unrecorded()}.", "warn")
        review, line = state.review, state.line
        if review is None or line is None:
            return
        if self._prefetched != (review.id, review.seq) and review.phase == "deciding":
            self._prefetched = (review.id, review.seq)
            config = line.reader.config_of(review)
            if dashboard.is_to_prefetch(line.reader, review, config):
                ask = partial(actions.prefetch, line.writer, review.id, config)
                self.act("asking for advice", ask, on=line)
        if sweep and actions.is_back(line.reader, review):
            self.act("going on", partial(actions.unpause, line.writer, review), on=line)
