"""Gives a worker's time-outs a clock that reads the size of $STILL_CLOCK as seconds."""

import os
import sys
import threading
from types import SimpleNamespace

seen = threading.local()


def monotonic():
    """One look behind, so that a loop still reads what was written before the clock moved."""
    now = os.path.getsize(os.environ["STILL_CLOCK"])
    before, seen.last = getattr(seen, "last", now), now
    return before


if "reviewtui.core.engine.worker" in sys.orig_argv:
    from reviewtui.core import process
    from reviewtui.core.engine.live import delivery

    process.time = delivery.time = SimpleNamespace(monotonic=monotonic)
