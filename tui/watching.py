"""Waiting for a signal from any of the ledgers. No file of a checkout is watched."""

import os
import threading
from collections.abc import Callable, Iterator

# An event is seen within two steps. Short ones cost CPU, so they are only for when news is due.
RESTING_STEP_MS, ALERT_STEP_MS = 20, 4
FALLBACK_SECONDS = 0.5  # for a missed event, and for forge's database


def signals(
    folders: Callable[[], list[str]],
    expects_news: Callable[[], bool],
    stopped: threading.Event,
    say: Callable[[str], object],
) -> Iterator[set[str]]:
    """The folders that have changed, or none after a while. `folders` may change meanwhile."""
    # It is slow to import. Unlike `watchfiles.watch`, it lets each wait have a step of its own.
    from watchfiles._rust_notify import RustNotify

    yield set()
    while not stopped.is_set():
        wanted = folders()
        try:
            paths = list(filter(os.path.isdir, wanted))
            with RustNotify(paths, False, False, 0, False, False) as watcher:  # not recursive
                while folders() == wanted:
                    step = ALERT_STEP_MS if expects_news() else RESTING_STEP_MS
                    batch = watcher.watch(0, step, int(FALLBACK_SECONDS * 1000), stopped)
                    if stopped.is_set():
                        return
                    changes = () if isinstance(batch, str) else batch
                    yield {os.path.dirname(path) for _, path in changes}
        except (OSError, RuntimeError) as error:
            if not isinstance(error, FileNotFoundError):  # one that has just gone is left out next
                say(f"Files cannot be watched ({error}), so updates come more slowly.")
            while not stopped.wait(FALLBACK_SECONDS):
                yield set()
                if isinstance(error, FileNotFoundError) or folders() != wanted:
                    break
