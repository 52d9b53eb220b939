"""The threads in which reads and actions wait their turn."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from queue import SimpleQueue

SLOW_SECONDS = 2


class Lane:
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


class ActionLanes:
    """A lane for each repository, so that a locked ledger holds up only its own actions."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lanes: dict[str, Lane] = defaultdict(Lane)  # by home
        self._unrecorded: deque[str] = deque()
        self._slow_at: dict[threading.Thread, float] = {}  # when a lane's action is worth a word
        self._abandoned = False

    def put(self, home: str, what: str, record: Callable[[], Callable[[], object]]) -> None:
        """`record` returns what is to follow once the action no longer counts as waiting."""

        def run() -> None:
            if self._abandoned:
                return
            self._slow_at[threading.current_thread()] = time.monotonic() + SLOW_SECONDS
            then = record()
            self.take_time()
            with self._lock:
                self._unrecorded.remove(what)
            then()

        with self._lock:
            self._unrecorded.append(what)
            self._lanes[home].put(run)

    def take_time(self) -> None:
        """The action that calls this does not wait for the ledger, however long it takes."""
        self._slow_at.pop(threading.current_thread(), None)

    def has_become_slow(self) -> bool:
        """It is true once for each action that keeps its lane waiting."""
        slow = [lane for lane, at in self._slow_at.copy().items() if time.monotonic() > at]
        for lane in slow:
            self._slow_at.pop(lane, None)
        return bool(slow)

    def unrecorded(self) -> str:
        """The actions that no ledger holds yet, in words."""
        with self._lock:
            names = list(dict.fromkeys(self._unrecorded))
        return "; ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")

    def drain(self, home: str | None = None) -> None:
        """Blocks until the actions so far are done, in this repository or else in all."""
        for lane in self._started(home):
            lane.drain()

    def abandon(self) -> None:
        """Give up the actions that still wait, as only the person may."""
        self._abandoned = True

    def close(self) -> None:
        """Every action that was not abandoned is recorded before this returns."""
        for lane in self._started():
            lane.put(None)
            if not self._abandoned:
                lane.thread.join()

    def _started(self, home: str | None = None) -> list[Lane]:
        with self._lock:
            return [lane for own, lane in self._lanes.items() if home in (None, own)]
