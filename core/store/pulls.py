"""Which reviews came from pull requests, and which replies are on their way to one."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from reviewtui.core.errors import Refused
from reviewtui.core.store.ledger import Ledger
from reviewtui.core.store.locks import lock_path, try_lock


def imported(ledger: Ledger) -> list[tuple[str, str]]:
    """Each such review's id and pull request, newest first."""
    sql = (
        "SELECT id, json_extract(data, '$.settings.target.pull') AS pull"
        " FROM reviews JOIN events ON review = id AND seq = 1"
        " WHERE json_valid(data) AND pull IS NOT NULL ORDER BY created DESC"
    )
    return [(row["id"], row["pull"]) for row in ledger.query(sql)]


class Outbox:
    """The lock on publishing. Its file lists the replies that were sent and never acknowledged."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        try:
            self._sent: dict[str, float] = dict(json.loads(os.pread(descriptor, 1 << 20, 0)))
        except (ValueError, TypeError):  # it is new, or a crash has cut it short
            self._sent = {}

    def age(self, thread: str) -> float | None:
        """Seconds since a reply to this thread left, if nobody knows what became of it."""
        return max(time.time() - self._sent[thread], 0) if thread in self._sent else None

    def sending(self, thread: str) -> None:
        self._sent[thread] = time.time()
        self._save()

    def answered(self, thread: str) -> None:
        self._sent.pop(thread, None)
        self._save()

    def _save(self) -> None:
        """In one write, padded over what was there, since the lock ties us to this very file."""
        recent = {thread: at for thread, at in self._sent.items() if at > time.time() - 3600}
        size = os.fstat(self.descriptor).st_size
        os.pwrite(self.descriptor, json.dumps(recent).encode().ljust(size), 0)


@contextmanager
def outbox(home: str) -> Iterator[Outbox]:
    deadline = time.monotonic() + 2  # a killed command's gh holds the lock for a moment longer
    while (descriptor := try_lock(lock_path(home, "publish"))) is None:
        if time.monotonic() > deadline:
            raise Refused("Another publish is under way in this repository. Wait for it to end.")
        time.sleep(0.05)
    try:
        yield Outbox(descriptor)
    finally:
        os.close(descriptor)
