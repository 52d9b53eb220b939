"""The ledger: each review's events, and raw bytes.

`list` and `show` only read, so the rules that writing needs are imported on first use.
"""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from reviewtui.core.disk import write_private
from reviewtui.core.errors import UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import fold
from reviewtui.core.review.model.patch import blob_key
from reviewtui.core.review.model.review import Review
from reviewtui.core.store import codec, database, old_fields, projection, unscanned
from reviewtui.core.store.paths import folder

if TYPE_CHECKING:
    from reviewtui.core.masking.masker import Masker

CACHED_REVIEWS = 32
T = TypeVar("T")
_SIGNAL, _COMMIT = "signal", "commit"


def signal_file(home: str) -> str:
    """It is written after every commit, and is alone in its folder."""
    return os.path.join(home, _SIGNAL, _COMMIT)


class Ledger:
    """One connection, safe to share between threads.

    Events and texts are masked on their way in. The bytes of files stay exact, for undo.
    """

    def __init__(self, home: str) -> None:
        self.home = home
        self.checkouts: set[str] = set()  # whose files of secrets give values to mask
        self._lock = threading.RLock()
        self._reviews: dict[str, Review] = {}
        try:
            self._db = database.connect(home)
        except sqlite3.Error as error:
            raise database.explain(error, home) from error
        except OSError as error:
            raise database.not_writable(home, error) from error

    @cached_property
    def masker(self) -> "Masker":
        from reviewtui.core.masking.masker import Masker  # `list` and `show` do without it

        return Masker(self.home, self.checkouts)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._db
            except sqlite3.Error as error:
                raise database.explain(error, self.home) from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Nested transactions are part of the outermost one."""
        with self.connection() as db:
            if db.in_transaction:
                yield db
                return
            try:
                with db:
                    database.begin(db)
                    yield db
            except BaseException:
                self._reviews.clear()
                raise
        # A watcher of SQLite's own files can wake before the commit is visible; this comes after.
        with suppress(OSError):
            write_private(os.path.join(self.signal_folder, _COMMIT), b".")

    @property
    def signal_folder(self) -> str:
        return folder(self.home, _SIGNAL)

    def query(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """For the store's own files only."""
        with self.connection() as db:
            return db.execute(sql, values).fetchall()

    def version(self) -> tuple[int, int]:
        """Changes with every commit, ours or another process's."""
        with self.connection() as db:
            return db.execute("PRAGMA data_version").fetchone()[0], db.total_changes

    def put(self, data: bytes) -> str:
        key, now = blob_key(data), time.time()
        rows = self.query("SELECT used FROM blobs WHERE key = ?", key)
        if not rows or rows[0]["used"] < now - 3600:  # `prune` spares what was used lately
            self.query("INSERT OR REPLACE INTO blobs VALUES (?, ?, ?)", key, now, data)
        return key

    def get(self, key: str) -> bytes:
        rows = self.query("SELECT data FROM blobs WHERE key = ?", key)
        if not rows:
            raise self._damage(f"no stored file {key[:12]}")
        return bytes(rows[0]["data"])

    def holds(self, key: str) -> bool:
        return bool(self.query("SELECT 1 FROM blobs WHERE key = ?", key))

    def put_text(self, text: str) -> str:
        return self.put(self.masker.text(text).encode("utf-8", "backslashreplace")) if text else ""

    def get_text(self, key: str) -> str:
        if key and not self.holds(key) and (text := unscanned.read(self.home, key)) is not None:
            return text
        return self.get(key).decode("utf-8", "replace") if key else ""

    def take_in(self, key: str) -> None:
        """Mask and store a text that a command has left for the worker."""
        if key and (text := unscanned.read(self.home, key)) is not None:
            data = self.masker.text(text).encode("utf-8", "backslashreplace")
            self.query("INSERT OR REPLACE INTO blobs VALUES (?, ?, ?)", key, time.time(), data)
            unscanned.discard(self.home, key)

    def was_masked(self, review_id: str) -> bool:
        """Whether a review came in masked. Those of formats 1 and 2, and forge's, did not."""
        return bool(self.query("SELECT 1 FROM reviews WHERE id = ? AND masked", review_id))

    def wait_for_locks(self, milliseconds: int) -> None:
        self.query(f"PRAGMA busy_timeout = {milliseconds}")

    def verify(self) -> None:
        if (verdict := self.query("PRAGMA quick_check(1)")[0][0]) != "ok":
            raise self._damage(verdict)

    def ids(self) -> list[str]:
        return [each for (each,) in self.query("SELECT id FROM reviews")]

    def is_empty(self) -> bool:
        return not self.query("SELECT 1 FROM reviews LIMIT 1")

    def has(self, review_id: str) -> bool:
        return bool(self.query("SELECT 1 FROM reviews WHERE id = ?", review_id))

    def load(self, review_id: str) -> Review:
        """The review as of now. Only events that are new since the last load are read."""
        with self._lock:
            review = self._reviews.pop(review_id, None)
            rows = self.query(
                "SELECT seq, at, type, data FROM events WHERE review = ? AND seq > ? ORDER BY seq",
                review_id,
                review.seq if review else 0,
            )
            for row in rows:
                if row["seq"] != (review.seq if review else 0) + 1:
                    raise self._damage(f"events of review {review_id[:8]} are missing")
                with self._reading():
                    review = self._folded(review_id, review, row)
            if review is None:
                raise UserError("unknown_review", f"There is no review {review_id}.")
            self._reviews[review_id] = review
            if len(self._reviews) > CACHED_REVIEWS:
                del self._reviews[next(iter(self._reviews))]
            return review

    def _folded(self, review_id: str, review: Review | None, row: sqlite3.Row) -> Review:
        name, data = row["type"], json.loads(row["data"])
        if review is None:
            started = codec.decode(ev.Started, old_fields.with_todays_fields(name, data))
            return fold.begin(review_id, started, row["at"])
        review = review._replace(seq=row["seq"], updated=row["at"])
        if name in old_fields.RETIRED:
            from reviewtui.core.store import old_events

            return old_events.record(review, name, data)
        event = codec.decode(codec.event_type(name), old_fields.with_todays_fields(name, data))
        return fold.record(review, event)

    def decode(self, kind: type[T], data: str) -> T:
        with self._reading():
            return codec.decode(kind, json.loads(data))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._damage(f"a record cannot be read: {error!r}") from error

    def _damage(self, what: str) -> UserError:
        return database.explain(sqlite3.DatabaseError(what), self.home)

    def create(self, review_id: str, timeline: Sequence[tuple[float, ev.Event]]) -> Review:
        """Store a review's first events with nothing added, beginning with `Started`."""
        timeline = [(at, self._masked(event)) for at, event in timeline]
        with self.transaction():
            self._insert(review_id, 0, timeline)
            review = self.load(review_id)
            projection.record(self._db, review, None)
            return review

    def update(self, review_id: str, decide: Callable[[Review], Iterable[ev.Event]]) -> Review:
        """Append what `decide` makes of the latest state, and all that follows from it."""
        return self.update_unscanned(review_id, lambda now: map(self._masked, decide(now)))

    def update_unscanned(
        self, review_id: str, decide: Callable[[Review], Iterable[ev.Event]]
    ) -> Review:
        """Only for a person's actions, which add no text but our own words and a masked note.

        So a key press does not wait for the scanner. A test lists the callers.
        """
        from reviewtui.core.review.rules.advance import settle

        with self.transaction():
            before, now = self.load(review_id), time.time()
            review, events = settle(before, list(decide(before)), now)
            if events:
                self._insert(review_id, before.seq, [(now, event) for event in events])
                projection.record(self._db, review, before)
                self._reviews[review_id] = review
            return review

    def _masked(self, event: ev.Event) -> ev.Event:
        from reviewtui.core.review.model.masks import with_prose

        return with_prose(event, lambda text: self.masker.text(text))

    def _insert(self, review_id: str, seq: int, timeline: Iterable[tuple[float, ev.Event]]) -> None:
        rows = (
            (review_id, number, at, type(event).__name__, json.dumps(codec.encode(event)))
            for number, (at, event) in enumerate(timeline, seq + 1)
        )
        self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows)
