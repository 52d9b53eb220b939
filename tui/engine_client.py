"""The dashboard's line to the engine. The UI's thread never touches the ledger.

Actions wait their turn in one thread, for as long as another process keeps the ledger locked.
Reading has a connection and a thread of its own, so that it never stands behind them.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from textual.message import Message
from textual.message_pump import MessagePump

from reviewtui.core.engine import queries
from reviewtui.core.engine.api import actions, dashboard
from reviewtui.core.engine.api.lookout import Lookout
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import Refused, UserError
from reviewtui.core.store import drafts
from reviewtui.tui import watching

T = TypeVar("T")
SWEEP_SECONDS = 2  # for dead workers, edited files, and repositories that give no signal
SLOW_SECONDS = 2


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
    def __init__(self, checkout: Checkout | None, review_id: str | None, everywhere: bool) -> None:
        self._lookout = Lookout(checkout, everywhere)
        self.here = self._lookout.here
        self._last_line: dashboard.Line | None = None  # pages outlast a review that is closed
        self._homes: dict[str, str] = {}  # of the reviews that have been on the screen
        self._listener: MessagePump | None = None
        self._reading, self._stopped = threading.RLock(), threading.Event()
        self._unrecorded: deque[str] = deque()
        self._slow_at: float | None = None  # when the action under way is worth a word
        self._abandoned = False
        self._prefetched = ("", 0)  # the review and the state that were last looked at for that
        self._swept = 0.0
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self.first = _with_draft(self._lookout.first(review_id))
        self.shows(self.first.state)
        self._actions, self._reads = _Lane(), _Lane()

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

    def writer_of(self, review_id: str) -> Checkout:
        """For an answer that comes late, when another repository may be on the screen."""
        if self._front.review and self._front.review.id == review_id:
            return self.writer
        return self._lookout.connect(self._homes[review_id]).writer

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

    def open(self, review_id: str, home: str) -> None:
        """It is always answered with `Opened`, and every `Changed` after that is of this review."""

        def run() -> None:
            with self._reading:
                try:
                    self._post(_with_draft(self._lookout.open(review_id, home)))
                except Exception as error:  # keys are waiting for the answer
                    self._post(Opened(self._lookout.close(explain(error))))

        self._reads.put(run)

    def list_more(self) -> None:
        self.read(partial(self._tell_of, self._lookout.list_more), lambda _: None)

    def rescope(self, then: Callable[[], object]) -> None:
        """Widen the list to all repositories, or narrow it. `then` is run whatever comes of it."""
        self._reads.put(partial(self._guarded, partial(self._tell_of, self._lookout.rescope)))
        self.read(lambda: None, lambda _: then())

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
                if line:
                    line.require()
                answer = partial(self._hand, then, work())
            except Exception as error:  # a thread's fault must be shown, and end nothing else
                answer = partial(self._hand, failed or self._say, explain(error))
            self._slow_at = None
            self._unrecorded.popleft()
            self._guarded(self._refresh)
            answer()

        line = self._front.line
        self._unrecorded.append(what)
        self._actions.put(run)

    def apart(
        self,
        checkout: Checkout,
        work: Callable[[Checkout, threading.Event], T],
        then: Callable[[T], object],
    ) -> None:
        """Run what waits for the network, behind nothing. The event is set when the UI has gone."""

        def run() -> None:
            self._hand(then, work(dashboard.writer(checkout), self._stopped))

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
        while not wait([result], watching.FALLBACK_SECONDS).done:
            if self._stopped.is_set():
                return None
        return result.result()

    def drain(self) -> None:
        """Blocks until all that was asked so far is done, so it is not for the UI's thread."""
        self._actions.drain()
        self._reads.drain()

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

    def _tell_of(self, look: Callable[[], dashboard.DashboardState | None]) -> None:
        with self._reading:
            if state := look():
                self._post(Changed(state))

    def _refresh(self) -> None:
        self._tell_of(self._lookout.refresh)

    def _watch(self) -> None:
        def folders() -> list[str]:
            with self._reading:
                return self._lookout.folders

        self._guarded(partial(self._tell_of, partial(self._lookout.refresh, sweep=True)))
        self._swept = time.monotonic()
        for signalled in watching.signals(folders, self._stopped, self._say):
            self._guarded(partial(self._tick, signalled))

    def _prefetch(self, state: dashboard.DashboardState) -> None:
        review, line = state.review, state.line
        if review is None or line is None or self._prefetched == (review.id, review.seq):
            return
        self._prefetched = (review.id, review.seq)
        if review.phase != "deciding":
            return
        config = line.reader.config_of(review)
        if dashboard.is_to_prefetch(line.reader, review, config):
            ask = partial(actions.prefetch, line.writer, review.id, config)
            self.act("asking for advice", ask)

    def _tick(self, signalled: Collection[str]) -> None:
        now, slow_at = time.monotonic(), self._slow_at
        if sweep := now - self._swept > SWEEP_SECONDS:
            self._swept = now
        self._tell_of(partial(self._lookout.refresh, signalled, sweep))
        state = self._lookout.state
        self._prefetch(state)
        if slow_at and now > slow_at:
            self._slow_at = None
            self._post(Said(f"Waiting for the ledger, to record: {self.unrecorded()}.", "warn"))
        if not sweep:
            return
        with self._reading:
            self._lookout.revive()
        if (review := state.review) and (line := state.line):
            edited = tuple(queries.changed_since_approval(line.reader, review))
            moved = dashboard.code_changed(line.reader, review)
            if (edited, moved) != (state.changed_since_approval, state.code_changed):
                self._tell_of(partial(self._lookout.refresh, always=True))
            if actions.is_back(line.reader, review):
                self.act("going on", partial(actions.unpause, line.writer, review))


def _with_draft(state: dashboard.DashboardState) -> Opened:
    if state.review and state.line:
        return Opened(state, drafts.load(state.line.reader.ledger, state.review.id))
    return Opened(state)


def explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return error.message
    if isinstance(error, OSError):
        return f"{error}. Mend that and try again."
    return f"Internal error: {error!r}. Please report it."
