"""Where a repository's dashboards are open, so that a notification can lead to one."""

import contextlib
import json
import os
import time
from collections.abc import Iterator, Sequence

from reviewtui.core.disk import take_lock
from reviewtui.core.store.paths import folder


@contextlib.contextmanager
def recorded(home: str, checkout: str, pane: Sequence[str]) -> Iterator[None]:
    """A record counts while it is locked, so a killed dashboard leaves none that misleads."""
    if not pane:
        yield
        return
    path = os.path.join(folder(home, "dashboards"), f"{time.time_ns()}-{os.getpid()}")
    with open(path, "x") as file:
        take_lock(file.fileno(), wait=True)
        json.dump({"checkout": checkout, "pane": pane}, file)
        file.flush()
        try:
            yield
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)


def open_pane(home: str, checkout: str) -> tuple[str, ...]:
    """The pane of this checkout's newest dashboard, or else of another worktree's."""
    records, found = os.path.join(home, "dashboards"), []
    for name in os.listdir(records) if os.path.isdir(records) else ():
        path = os.path.join(records, name)
        # One that is just being written or removed is not open.
        with contextlib.suppress(FileNotFoundError, ValueError), open(path) as file:
            record = json.load(file)
            if take_lock(file.fileno(), shared=True):
                os.unlink(path)
            else:
                found.append((record["checkout"] == checkout, name, tuple(record["pane"])))
    return max(found)[2] if found else ()
