"""Keeping the dashboard's state current, in a thread that follows the ledgers."""

import threading
import time
from collections.abc import Callable, Collection
from functools import partial

from reviewtui.core.engine import queries
from reviewtui.core.engine.api import dashboard, overview
from reviewtui.core.engine.api.dashboard import DashboardState
from reviewtui.core.engine.api.lookout import Lookout
from reviewtui.core.store import drafts
from reviewtui.tui import watching
from reviewtui.tui.messages import Changed, Messenger, Opened, explain

SWEEP_SECONDS = 2  # for dead workers, edited files, and repositories that give no signal


class Feed:
    """Any thread may call it. States are posted in the order in which they were read."""

    def __init__(
        self, lookout: Lookout, ui: Messenger, looked: Callable[[DashboardState, bool], object]
    ) -> None:
        """`looked` gets the state after each look, and whether that was a sweep."""
        self._lookout, self._ui, self._looked = lookout, ui, looked
        self._reading = threading.RLock()
        self._swept = 0.0
        self.thread = threading.Thread(target=self._watch, daemon=True)

    def first(self, review_id: str | None) -> Opened:
        return _with_draft(self._lookout.first(review_id))

    def open(self, review_id: str, home: str) -> None:
        with self._reading:
            try:
                self._ui.post(_with_draft(self._lookout.open(review_id, home)))
            except Exception as error:  # keys are waiting for the answer
                self._ui.post(Opened(self._lookout.close(explain(error))))

    def tell_of(self, look: Callable[[], DashboardState | None]) -> None:
        with self._reading:
            if state := look():
                self._ui.post(Changed(state))

    def _watch(self) -> None:
        def folders() -> list[str]:
            with self._reading:
                return self._lookout.folders

        self._ui.guarded(partial(self.tell_of, partial(self._lookout.refresh, sweep=True)))
        self._swept = time.monotonic()
        for signalled in watching.signals(folders, self._expects_news, self._ui.gone, self._ui.say):
            self._ui.guarded(partial(self._tick, signalled))

    def _expects_news(self) -> bool:
        state = self._lookout.state
        return bool(state.work) or any(map(overview.is_at_work, state.reviews))

    def _tick(self, signalled: Collection[str]) -> None:
        if sweep := time.monotonic() - self._swept > SWEEP_SECONDS:
            self._swept = time.monotonic()
        self.tell_of(partial(self._lookout.refresh, signalled, sweep))
        state = self._lookout.state
        self._looked(state, sweep)
        if not sweep:
            return
        with self._reading:
            self._lookout.revive()
        if (review := state.review) and (line := state.line):
            edited = tuple(queries.changed_since_approval(line.reader, review))
            moved = dashboard.code_changed(line.reader, review)
            if (edited, moved) != (state.changed_since_approval, state.code_changed):
                self.tell_of(partial(self._lookout.refresh, always=True))


def _with_draft(state: DashboardState) -> Opened:
    if state.review and state.line:
        return Opened(state, drafts.load(state.line.reader.ledger, state.review.id))
    return Opened(state)
