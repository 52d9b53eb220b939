"""The user's open dashboards: where each is, and which review a person is looking at there."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from reviewtui.core.disk import names_in, remove, take_lock
from reviewtui.core.store.paths import user_folder
from reviewtui.core.terminal import Terminal

OPENING_SECONDS = 20  # from the split until the dashboard in it has recorded itself
_WORTH_WRITING = 2  # seconds; so that a run of keys costs one write


class Record(NamedTuple):
    home: str
    checkout: str
    terminal: Terminal
    review: str = ""  # the one on the screen
    watched_until: float = 0
    opening_until: float = 0  # `pane` has asked for it, from `terminal`
    everywhere: bool = False  # it lists all repositories


class Presence:
    """A dashboard's own record. It counts while it is locked, so a killed one misleads nobody."""

    def __init__(self, home: str, checkout: str, terminal: Terminal) -> None:
        self._record = Record(home, checkout, terminal)
        self._file: BinaryIO | None = None

    @contextlib.contextmanager
    def recorded(self) -> Iterator[None]:
        """A full or read-only disk costs a notification too many, and never the dashboard."""
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):
                self._file = stack.enter_context(open(_new_path(), "xb", buffering=0))
                stack.callback(remove, self._file.name)
                take_lock(self._file.fileno(), wait=True)
                self._write(self._record)
                for path, each in _records():
                    if each.opening_until and each.checkout == self._record.checkout:
                        remove(path)
            yield

    def show(self, review: str, watched_for: float | None = None) -> None:
        """`watched_for` is how many seconds more a person counts as looking, if that is news."""
        old = self._record
        until = old.watched_until if watched_for is None else time.time() + watched_for
        if review != old.review or abs(until - old.watched_until) > _WORTH_WRITING:
            self._write(old._replace(review=review, watched_until=until))

    def cover(self, home: str, checkout: str, everywhere: bool) -> None:
        """A dashboard can be widened, and narrowed again to another repository."""
        new = self._record._replace(home=home, checkout=checkout, everywhere=everywhere)
        if new != self._record:
            self._write(new)

    def _write(self, record: Record) -> None:
        self._record = record
        if self._file and not self._file.closed:
            with contextlib.suppress(OSError):
                self._file.seek(0)
                self._file.truncate(self._file.write(json.dumps(record).encode()))


@contextlib.contextmanager
def expected(home: str, checkout: str, beside: Terminal) -> Iterator[None]:
    """Note a dashboard that is still starting, so that a second `pane` finds it."""
    with open(_new_path(), "x") as file:
        json.dump(Record(home, checkout, beside, opening_until=time.time() + OPENING_SECONDS), file)
    try:
        yield
    except BaseException:
        remove(file.name)
        raise


def open_now() -> list[Record]:
    """The newest first."""
    return [each for _, each in _records()]


def nearest(home: str, checkout: str) -> Terminal:
    """Where this checkout's newest dashboard is, or else another that lists its reviews."""
    listing = (each for each in open_now() if each.home == home or each.everywhere)
    ours = [each for each in listing if not each.opening_until]
    ours.sort(key=lambda each: (not each.terminal.cmux_surface, each.checkout != checkout))
    return ours[0].terminal if ours else Terminal()


def _new_path() -> str:
    return os.path.join(user_folder("dashboards", make=True), f"{time.time_ns()}-{os.getpid()}")


def _records() -> Iterator[tuple[str, Record]]:
    folder = user_folder("dashboards")
    for name in sorted(names_in(folder), reverse=True):
        path = os.path.join(folder, name)
        # One that is just being written or removed is not open.
        with contextlib.suppress(FileNotFoundError, ValueError), open(path) as file:
            record = Record(*json.load(file))
            if time.time() > record.opening_until and take_lock(file.fileno(), shared=True):
                remove(path)
            else:
                yield path, record._replace(terminal=Terminal(*record.terminal))
