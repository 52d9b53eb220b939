"""Waiting for a signal from any of the ledgers. No file of a checkout is watched."""

import os
import threading
from collections.abc import Callable, Iterator

STEP_MS = 20  # an event is seen within two steps; shorter ones cost idle CPU
FALLBACK_SECONDS = 0.5  # for a missed event, and for forge's database


def signals(
    folders: Callable[[], list[str]], stopped: threading.Event, say: Callable[[str], object]
) -> Iterator[set[str]]:
    """The folders that have changed, or none after a while. `folders` may change meanwhile."""
    import watchfiles  # slow to import, so it comes after the first frame

    yield set()
    while not stopped.is_set():
        wanted = folders()
        changes = watchfiles.watch(
            *filter(os.path.isdir, wanted),
            watch_filter=None,
            debounce=STEP_MS,
            step=STEP_MS,
            stop_event=stopped,
            rust_timeout=int(FALLBACK_SECONDS * 1000),
            yield_on_timeout=True,
            recursive=False,
        )
        try:
            for batch in changes:
                yield {os.path.dirname(path) for _, path in batch}
                if folders() != wanted:
                    break
        except (OSError, RuntimeError) as error:
            if not isinstance(error, FileNotFoundError):  # one that has just gone is left out next
                say(f"Files cannot be watched ({error}), so updates come more slowly.")
            while not stopped.wait(FALLBACK_SECONDS):
                yield set()
                if isinstance(error, FileNotFoundError) or folders() != wanted:
                    break
        finally:
            changes.close()
