"""The reviews of every repository. A ledger is open only while its rows are read."""

import contextlib
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from reviewtui.core.disk import names_in
from reviewtui.core.engine.api import catalog
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.rules import status
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.store import forge, repositories
from reviewtui.core.store.database import ledger_path
from reviewtui.core.store.ledger import signal_file
from reviewtui.core.store.repositories import Repository

NEEDS_YOU, WORKING, DONE = "needs_you", "working", "done"
GROUPS = {NEEDS_YOU: "Needs you", WORKING: "Working", DONE: "Done"}
_CAUSES = {
    "repository_gone": "deleted or moved",
    "ledger_gone": "its ledger is deleted",
    "ledger_corrupt": "its ledger is damaged",
    "ledger_too_new": "needs a newer reviewtui",
    "ledger_busy": "its ledger is locked",
}


class Trouble(NamedTuple):
    """A repository that cannot be read."""

    repository: Repository
    cause: str  # in a few words
    message: str  # with the remedy


class Reading(NamedTuple):
    repository: Repository
    rows: tuple[Document, ...] = ()
    trouble: Trouble | None = None


def group(row: Document) -> str:
    if is_at_work(row):
        return NEEDS_YOU if row.get("to_decide") and not row.get("checkout_gone") else WORKING
    return NEEDS_YOU if status.of_summary(row) in status.NEEDS_PERSON else DONE


def is_at_work(row: Document) -> bool:
    return row["status"] in status.WORKING


def in_order(rows: Iterable[Document]) -> tuple[Document, ...]:
    """By group, and the newest first. So a row stays where it is until its group changes."""
    ranks = {name: rank for rank, name in enumerate(GROUPS)}
    return tuple(sorted(rows, key=lambda row: (ranks[row["group"]], -row["created"])))


def rows_of(
    checkout: Checkout, name: str, limit: int
) -> tuple[tuple[Document, ...], tuple[str, ...]]:
    """The newest reviews and all that have not ended, and what could not be read."""
    found, problems = catalog.summaries(checkout, limit, unfinished=True)
    about = {"repository": name, "home": checkout.home}
    return tuple(row | about | {"group": group(row)} for row in found), tuple(problems)


def checkout_of(repository: Repository) -> Checkout:
    """Opening a ledger would make one where there is none."""
    home = repository.home
    if not repositories.is_gone(home):
        return Checkout(repository.root, home)
    if os.path.isdir(os.path.dirname(home)):
        remedy = "Restore it from a backup, or run `reviewtui prune` to take it off the list."
        raise UserError("ledger_gone", f"The ledger {ledger_path(home)} is deleted. {remedy}")
    raise UserError(
        "repository_gone",
        f"{repositories.place(home)} has been deleted or moved. Run `reviewtui list` where it is "
        "now, or `reviewtui prune` in any repository to take it off the list.",
    )


@contextlib.contextmanager
def _opened(repository: Repository) -> Iterator[Checkout]:
    checkout = checkout_of(repository)
    with contextlib.closing(checkout.ledger):
        yield checkout


def read(
    repository: Repository,
    limit: int,
    shown: Callable[[Checkout, Document], Document] = lambda _, row: row,
) -> Reading:
    try:
        with _opened(repository) as checkout:
            rows, problems = rows_of(checkout, repository.name, limit)
            rows = tuple(shown(checkout, row) for row in rows)
    except UserError as error:
        cause = _CAUSES.get(error.code, error.code.replace("_", " "))
        return Reading(repository, (), Trouble(repository, cause, error.message))
    except OSError as error:
        trouble = Trouble(repository, error.strerror or str(error), f"{error}. Mend that.")
        return Reading(repository, (), trouble)
    forges = Trouble(repository, "forge's database", "\n".join(problems)) if problems else None
    return Reading(repository, rows, forges)


def revive(readings: Iterable[Reading]) -> None:
    """Take up the work that a kill has left. The next reading tells of a repository that fails."""
    for each in readings:
        if any(map(is_at_work, each.rows)):
            with contextlib.suppress(UserError, OSError), _opened(each.repository) as checkout:
                checkout.revive()


def known(here: Repository | None) -> list[Repository]:
    """The repository that the user is in counts even where the list could not be written."""
    return repositories.known([here] if here and not repositories.is_gone(here.home) else [])


class _Stamp(NamedTuple):
    committed: tuple[int, ...]
    ledger: tuple[int, ...]  # whatever replaces or damages the file gives no signal
    worktrees: tuple[int, ...]
    forge: object


def _stamp(repository: Repository) -> _Stamp:
    def of(path: str) -> tuple[int, ...]:
        try:
            found = os.stat(path)
        except OSError:
            return ()
        return found.st_mtime_ns, found.st_size, found.st_ino

    home = repository.home
    linked = os.path.join(os.path.dirname(home), "worktrees")
    return _Stamp(
        of(signal_file(home)), of(ledger_path(home)), of(linked), forge.stamp(repository.root)
    )


class Overview:
    """Keeps each repository's rows, and reads again only where something was committed."""

    def __init__(self, here: Repository | None, limit: int) -> None:
        self._here, self.limit = here, limit
        self.readings: dict[str, Reading] = {}  # by home
        self._stamps: dict[str, _Stamp] = {}
        self._known: list[Repository] = []
        self._entries: set[str] | None = None

    @property
    def rows(self) -> tuple[Document, ...]:
        return in_order(row for each in self.readings.values() for row in each.rows)

    @property
    def troubles(self) -> tuple[Trouble, ...]:
        return tuple(sorted(each.trouble for each in self.readings.values() if each.trouble))

    @property
    def folders(self) -> list[str]:
        """What is to be watched: the list, and one folder of one file for each repository."""
        signals = (home for home, stamp in self._stamps.items() if stamp.committed)
        return [
            repositories.entries_folder(),
            *sorted(os.path.dirname(signal_file(home)) for home in signals),
        ]

    def begin(self, most: int) -> None:
        """Read the few that were last worked in, until one needs the person."""
        self._list()
        latest = sorted(self._known, key=lambda each: _stamp(each).committed, reverse=True)
        for repository in latest[:most]:
            self._read(repository)
            if any(row["group"] == NEEDS_YOU for row in self.readings[repository.home].rows):
                return

    def update(self, touched: Collection[str], sweep: bool) -> bool:
        """Whether anything has changed. `touched` are homes; a sweep looks at every stamp too."""
        before = self.readings
        if sweep:
            self._list()
        homes = {each.home for each in self._known}
        self.readings = {home: each for home, each in before.items() if home in homes}
        self._stamps = {home: each for home, each in self._stamps.items() if home in homes}
        for repository in self._known:
            if repository.home in touched or (sweep and self._is_behind(repository)):
                self._read(repository)
        return self.readings != before

    @property
    def some_unread(self) -> bool:
        return len(self.readings) < len(self._known)

    def has_more(self) -> bool:
        return any(len(each.rows) >= self.limit for each in self.readings.values())

    def _list(self) -> None:
        entries = set(names_in(repositories.entries_folder()))
        if entries != self._entries:
            self._entries, self._known = entries, known(self._here)

    def _is_behind(self, repository: Repository) -> bool:
        last = self.readings.get(repository.home)
        if last is None or last.trouble or last.repository != repository:
            return True
        return _stamp(repository) != self._stamps[repository.home]

    def _read(self, repository: Repository) -> None:
        self._stamps[repository.home] = _stamp(repository)
        self.readings[repository.home] = read(repository, self.limit)
