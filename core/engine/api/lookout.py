"""What one dashboard looks at: one repository or all of them, and the review that is open.

It is for one thread at a time.
"""

import contextlib
import os
from collections.abc import Collection
from functools import lru_cache

from reviewtui.core.engine.api import catalog, dashboard, overview
from reviewtui.core.engine.api.dashboard import DashboardState, Line
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import Refused, UserError
from reviewtui.core.store import repositories
from reviewtui.core.store.repositories import Repository

LISTED = 200
LISTED_OF_EACH = 10  # among all repositories; those that have not ended are always listed
READ_FIRST = 4  # ledgers before the first frame
KEPT_OPEN = 4  # repositories; each takes five descriptors, and macOS gives a process 256


class Lookout:
    def __init__(self, here: Checkout | None, everywhere: bool) -> None:
        self.here = repositories.at(here.home, here.root) if here else None
        self.connect = lru_cache(KEPT_OPEN)(self._connect)
        self.state = DashboardState()
        self._limit = LISTED
        self._review_id: str | None = None
        self._version: object = None
        self._overview: overview.Overview | None = None
        self._line: Line | None = None  # among all repositories, only while a review is open
        if everywhere or here is None:
            self._widen().begin(READ_FIRST)
        else:
            self._line = self.connect(here.home)

    @property
    def folders(self) -> list[str]:
        """Those in which a change is signalled."""
        if self._overview:
            return self._overview.folders
        return [self._line.signal_folder] if self._line else []

    def _connect(self, home: str) -> Line:
        if self.here and self.here.home == home and not self._overview:
            return Line(Checkout(self.here.root, home))
        found = (each for each in overview.known(self.here) if each.home == home)
        if (repository := next(found, None)) is None:
            raise Refused(f"{repositories.place(home)} is no longer on the list.")
        return Line(overview.checkout_of(repository))

    def first(self, review_id: str | None) -> DashboardState:
        if review_id is None and self._line:
            review_id = dashboard.first_to_show(self._line.reader, self._look().reviews)
        elif self._overview and (row := dashboard.last_to_need_user(self._overview.rows)):
            return self.open(row["id"], row["home"])
        self._review_id = review_id
        return self._look()

    def open(self, review_id: str, home: str) -> DashboardState:
        try:
            if self._overview and not self.connect(home).is_there:
                self.connect.cache_clear()  # it may be back, as from a backup
            self._line, self._review_id = self.connect(home), review_id
            self._line.require()
            if self._overview:
                self._overview.update([home], sweep=home not in self._overview.readings)
            return self._look()
        except UserError as error:
            return self.close(error.message)

    def close(self, why: str) -> DashboardState:
        self._review_id = None
        if self._overview:
            self._line = None
        self.state = self._among_all(
            DashboardState(self.state.reviews, line=self._line, repository=self.state.repository)
        )
        return self.state._replace(problems=(why,))

    def rescope(self) -> DashboardState:
        """From one repository to all, or back to that of the open review, or else the user's."""
        if not self._overview:
            self._widen().update((), sweep=True)
            self._line = self._line if self._review_id else None
        elif self._line or self.here:
            wide, self._overview = self._overview, None
            try:
                self._line = self._line or (self.connect(self.here.home) if self.here else None)
            except UserError:
                self._overview = wide
                raise
        else:
            raise Refused("Open a review first. The list then narrows to its repository.")
        return self._look()

    def _widen(self) -> overview.Overview:
        with contextlib.suppress(OSError):  # then it is not watched, and each sweep lists it
            repositories.entries_folder(make=True)
        self._overview = overview.Overview(self.here, LISTED_OF_EACH)
        return self._overview

    def list_more(self) -> DashboardState | None:
        if self._overview and self._overview.has_more():
            self._overview.limit *= 4
            self._overview.update(set(self._overview.readings), sweep=False)
        elif not self._overview and len(self.state.reviews) >= self._limit:
            self._limit *= 4
        else:
            return None
        return self._look()

    def refresh(
        self, signalled: Collection[str] = (), sweep: bool = False, always: bool = False
    ) -> DashboardState | None:
        """The new state, if there is one. `signalled` are those of `folders` that have changed."""
        if self._overview is None:
            return self._look() if self._has_moved_on() or always else None
        touched = {os.path.dirname(each) for each in signalled}
        sweep = sweep or repositories.entries_folder() in signalled
        try:
            if self._line and self._has_moved_on():
                always, touched = True, {*touched, self._line.reader.home}
            changed = self._overview.update(touched, sweep)
            return self._look() if changed or always else None
        except UserError as error:  # the open review's repository, which now costs its row
            self._overview.update(touched, sweep=True)
            trouble = (each for each in self._overview.troubles if self._is_open(each.repository))
            return self.close(next((each.message for each in trouble), error.message))

    def _is_open(self, repository: Repository) -> bool:
        return bool(self._line and self._line.reader.home == repository.home)

    def _has_moved_on(self) -> bool:
        assert self._line is not None
        self._line.require()
        return catalog.version(self._line.reader) != self._version

    def revive(self) -> None:
        if self._overview:
            overview.revive(self._overview.readings.values())
        elif self._line and any(map(overview.is_at_work, self.state.reviews)):
            self._line.reader.revive()

    def _look(self) -> DashboardState:
        state = DashboardState(line=self._line)
        if self._line:
            reader = self._line.reader
            self._version = catalog.version(reader)
            state = state._replace(repository=repositories.at(reader.home, reader.root).name)
            if not self._overview:
                rows, problems = overview.rows_of(reader, state.repository, self._limit)
                state = state._replace(reviews=overview.in_order(rows), problems=problems)
            if self._review_id:
                state = dashboard.with_review(state, reader, self._review_id)
        self.state = self._among_all(state)
        return self.state

    def _among_all(self, state: DashboardState) -> DashboardState:
        if (wide := self._overview) is None:
            return state
        listed = (each.repository for each in wide.readings.values())
        name = next((each.name for each in listed if self._is_open(each)), state.repository)
        return state._replace(
            reviews=wide.rows,
            troubles=wide.troubles,
            some_unread=wide.some_unread,
            everywhere=True,
            repository=name,
        )


def worktrees(here: Repository | None, state: DashboardState) -> dict[str, Checkout]:
    """Where a review can be started, by what the user calls each place."""
    if state.everywhere:
        found = repositories.known([here] if here else [])
    else:
        found = (
            [repositories.at(state.line.reader.home, state.line.reader.root)] if state.line else []
        )
    places: dict[str, Checkout] = {}
    for home, root, name in found:
        with contextlib.suppress(OSError):  # its row in the list has the cause
            for each in repositories.worktrees(home, root):
                is_main = each == repositories.place(home)
                label = name if is_main else f"{name} · {os.path.basename(each)}"
                places[f"{name} · {each}" if label in places else label] = Checkout(each, home)
    return places
