"""The dashboard's line to the engine. The UI's thread never touches the ledger.

Actions wait their turn in one thread, for as long as another process keeps the ledger locked.
Reading has a connection and a thread of its own, so that it never stands behind them.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from textual.message import Message
from textual.message_pump import MessagePump

from reviewtui.core.engine import queries
from reviewtui.core.engine.api import actions, catalog, dashboard
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.status import WORKING
from reviewtui.core.store import drafts

T = TypeVar("T")
WATCH_STEP_MS = 20  # an event is seen within two steps; shorter ones cost idle CPU
FALLBACK_MS = 500  # for a missed event, and for forge's database
REVIVE_SECONDS = 2
SLOW_SECONDS = 2
LISTED = 200


@dataclass
class Changed(Message):
    state: dashboard.DashboardState


@dataclass
class Opened(Message):
    state: dashboard.DashboardState
    draft: drafts.Draft | None = None


@dataclass
class Said(Message):
    text: str
    role: str = "bad"


class _Lane:
    """Runs jobs in order. Unlike an executor's, its thread cannot keep the process from ending."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self.put = self._jobs.put
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    def _run(self) -> None:
        while job := self._jobs.get():
            job()

    def drain(self) -> None:
        through = threading.Event()
        self.put(through.set)
        through.wait()


class EngineClient:
    def __init__(self, checkout: Checkout, review_id: str | None) -> None:
        self.reader, self.writer = dashboard.reader(checkout), dashboard.writer(checkout)
        self.limit, self._presence = LISTED, dashboard.Presence(checkout.home)
        self._listener: MessagePump | None = None
        self._reading, self._stopped = threading.RLock(), threading.Event()
        self._unrecorded: deque[str] = deque()
        self._slow_at: float | None = None  # when the action under way is worth a word
        self._abandoned = False
        self._prefetched = ("", 0)  # the review and the state that were last looked at for that
        self._review_id: str | None = None
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        listed = dashboard.look(self.reader, None, self.limit).reviews
        self.first = self._open(review_id or dashboard.first_to_show(self.reader, listed))
        self._actions, self._reads = _Lane(), _Lane()

    def listen(self, listener: MessagePump) -> None:
        self._listener = listener

    def start_watching(self) -> None:
        self._watcher.start()

    def unrecorded(self) -> str:
        """The actions that the ledger does not hold yet, in words."""
        names = list(dict.fromkeys(self._unrecorded.copy()))
        return "; ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")

    def abandon(self) -> None:
        """Give up the actions that still wait, as only the person may."""
        self._abandoned = True

    def close(self) -> None:
        """Every decision that was not abandoned is recorded before this returns."""
        self._stopped.set()
        for lane in (self._reads, self._actions):
            lane.put(None)
        if not self._abandoned:
            self._actions.thread.join()
        if self._watcher.is_alive():
            self._watcher.join()

    def open(self, review_id: str) -> None:
        """It is always answered with `Opened`, and every `Changed` after that is of this review."""

        def run() -> None:
            with self._reading:
                try:
                    self._presence.require()
                    self._post(self._open(review_id))
                except Exception as error:  # keys are waiting for the answer
                    self._review_id = None
                    listed, problems = self._shown.reviews, (explain(error),)
                    self._post(Opened(dashboard.DashboardState(listed, problems=problems)))

        self._reads.put(run)

    def list_more(self) -> None:
        if len(self._shown.reviews) >= self.limit:
            self.limit *= 4
            self.read(partial(self._refresh, True), lambda _: None)

    def read(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """Run `work`, which uses only `reader`, behind the UI. `then` gets its result there."""
        self._reads.put(partial(self._guarded, lambda: self._hand(then, work())))

    def act(
        self,
        what: str,
        work: Callable[[], T],
        then: Callable[[T], object] = lambda _: None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Run `work`, which uses `writer`, after the actions before it. `what` is its name.

        `then` gets its result on the UI's thread once the new state is shown; `failed`, the cause.
        """

        def run() -> None:
            if self._abandoned:
                return
            self._slow_at = time.monotonic() + SLOW_SECONDS
            answer: Callable[[], None]
            try:
                self._presence.require()
                answer = partial(self._hand, then, work())
            except Exception as error:  # a thread's fault must be shown, and end nothing else
                answer = partial(self._hand, failed or self._say, explain(error))
            self._slow_at = None
            self._unrecorded.popleft()
            self._guarded(self._refresh)
            answer()

        self._unrecorded.append(what)
        self._actions.put(run)

    def apart(
        self, work: Callable[[Checkout, threading.Event], T], then: Callable[[T], object]
    ) -> None:
        """Run what waits for the network, behind nothing. The event is set when the UI has gone."""

        def run() -> None:
            self._hand(then, work(dashboard.writer(self.reader), self._stopped))

        threading.Thread(target=self._guarded, args=(run,), daemon=True).start()

    def tell(self, progress: str) -> None:
        self._post(Said(progress, "info"))

    def after_actions(self, then: Callable[[], object]) -> None:
        self._actions.put(partial(self._hand, lambda _: then(), None))

    def in_front(self, work: Callable[[], T]) -> T | None:
        """From an action, run `work` on the UI's thread and wait. None if the UI has gone."""
        result: Future[T] = Future()

        def run(_: None) -> None:
            try:
                result.set_result(work())
            except Exception as error:  # raised again in the action
                result.set_exception(error)

        self._slow_at = None
        self._hand(run, None)
        while not wait([result], FALLBACK_MS / 1000).done:
            if self._stopped.is_set():
                return None
        return result.result()

    def drain(self) -> None:
        """Blocks until all that was asked so far is done, so it is not for the UI's thread."""
        self._actions.drain()
        self._reads.drain()

    def _open(self, review_id: str | None) -> Opened:
        self._review_id = review_id
        review = self._look().review
        return Opened(self._shown, review and drafts.load(self.reader.ledger, review.id))

    def _look(self) -> dashboard.DashboardState:
        self._version = catalog.version(self.reader)
        self._shown = dashboard.look(self.reader, self._review_id, self.limit)
        return self._shown

    def _guarded(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:  # a thread's fault must be shown, and end nothing else
            self._say(explain(error))

    def _say(self, problem: str) -> None:
        self._post(Said(problem))

    def _hand(self, then: Callable[[T], object], result: T) -> None:
        if self._listener and not self._stopped.is_set():
            self._listener.call_later(then, result)

    def _post(self, message: Message) -> None:
        if self._listener and not self._stopped.is_set():
            self._listener.post_message(message)

    def _refresh(self, always: bool = False) -> None:
        with self._reading:
            self._presence.require()
            if always or catalog.version(self.reader) != self._version:
                self._post(Changed(self._look()))

    def _watch(self) -> None:
        import watchfiles  # slow to import, so it comes after the first frame

        self._revived = time.monotonic()
        try:
            self._guarded(self._tick)
            for _ in watchfiles.watch(
                self.reader.ledger.signal_folder,
                watch_filter=None,
                debounce=WATCH_STEP_MS,
                step=WATCH_STEP_MS,
                stop_event=self._stopped,
                rust_timeout=FALLBACK_MS,
                yield_on_timeout=True,
            ):
                self._guarded(self._tick)
        except (OSError, RuntimeError) as error:
            self._say(f"Files cannot be watched ({error}), so updates come more slowly.")
            while not self._stopped.wait(FALLBACK_MS / 1000):
                self._guarded(self._tick)

    def _prefetch(self, review: Review | None) -> None:
        if review is None or self._prefetched == (review.id, review.seq):
            return
        self._prefetched = (review.id, review.seq)
        if review.phase != "deciding":
            return
        config = self.reader.config_of(review)
        if dashboard.is_to_prefetch(self.reader, review, config):
            ask = partial(actions.prefetch, self.writer, review.id, config)
            self.act("asking for advice", ask)

    def _tick(self) -> None:
        self._refresh()
        self._prefetch(self._shown.review)
        now, slow_at = time.monotonic(), self._slow_at
        if slow_at and now > slow_at:
            self._slow_at = None
            self._post(Said(f"Waiting for the ledger, to record: {self.unrecorded()}.", "warn"))
        if now - self._revived > REVIVE_SECONDS:
            self._revived = now
            if any(each["status"] in WORKING for each in self._shown.reviews):
                self.reader.revive()
            review, changed = self._shown.review, self._shown.changed_since_approval
            if review and tuple(queries.changed_since_approval(self.reader, review)) != changed:
                self._refresh(always=True)
            if review and dashboard.code_changed(self.reader, review) != self._shown.code_changed:
                self._refresh(always=True)
            if review and actions.is_back(self.reader, review):
                self.act("going on", partial(actions.unpause, self.writer, review))


def explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return error.message
    if isinstance(error, OSError):
        return f"{error}. Mend that and try again."
    return f"Internal error: {error!r}. Please report it."
