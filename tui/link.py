"""The dashboard's line to the engine. Reading and acting both happen off the UI's thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from textual.message import Message
from textual.message_pump import MessagePump

from reviewtui.core.engine import desk
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import UserError
from reviewtui.core.review.status import WORKING

T = TypeVar("T")
WATCH_STEP_MS = 20  # an event is seen within two steps; shorter ones cost idle CPU
FALLBACK_MS = 500  # for a missed event, and for forge's database
REVIVE_SECONDS = 2
LISTED = 200


@dataclass
class Changed(Message):
    picture: desk.Picture
    review_id: str | None  # the review that was asked for


@dataclass
class Failed(Message):
    text: str


class Link:
    def __init__(self, workspace: Workspace, review_id: str | None) -> None:
        self.workspace, self.limit = workspace, LISTED
        self._listener: MessagePump | None = None
        self._reading, self._stopped = threading.RLock(), threading.Event()
        self._actions = ThreadPoolExecutor(1)  # one, so that decisions keep their order
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        listed = desk.look(workspace, None, self.limit).reviews
        self.open(review_id or desk.first_to_show(workspace, listed))

    def listen(self, listener: MessagePump) -> None:
        self._listener = listener

    def start_watching(self) -> None:
        self._watcher.start()

    def close(self) -> None:
        """Every decision that was made is recorded before this returns."""
        self._stopped.set()
        self._actions.shutdown()
        if self._watcher.is_alive():
            self._watcher.join()

    def open(self, review_id: str | None) -> desk.Picture:
        """Blocks, so that the next key already acts on the review that was opened."""
        with self._reading:
            self.review_id, self._version = review_id, self.workspace.version()
            self.picture = desk.look(self.workspace, review_id, self.limit)
            return self.picture

    def list_more(self) -> None:
        if len(self.picture.reviews) >= self.limit:
            self.limit *= 4
            self.act(partial(self._refresh, True))

    def act(self, work: Callable[[], T], then: Callable[[T], object] | None = None) -> Future[None]:
        """Run `work` behind the UI. `then` gets its result there, after the new state is shown."""

        def run() -> None:
            result = work()
            self._refresh()
            if then and self._listener:
                self._listener.call_later(then, result)

        return self._actions.submit(self._guarded, run)

    def drain(self) -> None:
        self.act(lambda: None).result()

    def _guarded(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:  # a thread's fault must be shown, and end nothing else
            self._post(Failed(explain(error)))

    def _post(self, message: Message) -> None:
        if self._listener and not self._stopped.is_set():
            self._listener.post_message(message)

    def _refresh(self, always: bool = False) -> None:
        with self._reading:
            if always or self.workspace.version() != self._version:
                self._post(Changed(self.open(self.review_id), self.review_id))

    def _watch(self) -> None:
        import watchfiles  # slow to import, so it comes after the first frame

        self._revived = time.monotonic()
        try:
            self._guarded(self._refresh)
            for _ in watchfiles.watch(
                self.workspace.ledger.signal_folder,
                watch_filter=None,
                debounce=WATCH_STEP_MS,
                step=WATCH_STEP_MS,
                stop_event=self._stopped,
                rust_timeout=FALLBACK_MS,
                yield_on_timeout=True,
            ):
                self._guarded(self._tick)
        except (OSError, RuntimeError) as error:
            self._post(Failed(f"Files cannot be watched ({error}), so updates come more slowly."))
            while not self._stopped.wait(FALLBACK_MS / 1000):
                self._guarded(self._tick)

    def _tick(self) -> None:
        self._refresh()
        if time.monotonic() - self._revived > REVIVE_SECONDS:
            self._revived = time.monotonic()
            if any(each["status"] in WORKING for each in self.picture.reviews):
                self.workspace.revive()


def explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return error.message
    if isinstance(error, OSError):
        return f"{error}. Mend that and try again."
    return f"Internal error: {error!r}. Please report it."
