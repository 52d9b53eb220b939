"""The one function that masks: every text on its way out, or into the ledger, comes through it."""

import contextlib
import hashlib
import os
import threading
import time
from collections.abc import Collection
from typing import TypeVar

from reviewtui.core.disk import write_private
from reviewtui.core.masking import secret_values
from reviewtui.core.masking.exact import Exact
from reviewtui.core.masking.scans import Scans
from reviewtui.core.masking.survey import Survey, values_of
from reviewtui.core.review.model import masks
from reviewtui.core.review.model.masks import Masked

T = TypeVar("T")
_KEY_BYTES = 32
_SHORTEST_LEARNT = 12  # a shorter finding is masked only where the scanner sees it
_LOOKING_SHARE = 0.05  # of our time, at most, goes into looking for new files of secrets
NO_TEXT = Masked("")


class Masker:
    """One for each ledger, and safe to share between threads."""

    def __init__(self, home: str, checkouts: Collection[str]) -> None:
        self._home, self._checkouts = home, checkouts
        self._folder = os.path.join(home, "masking")
        self._key = _key(self._folder)
        self._scans = Scans(os.path.join(self._folder, "scans"), self._key)
        self._lock = threading.RLock()
        self._surveys: dict[str, Survey] = {}
        self._private, self._next_look = Exact({}), 0.0
        self._more: dict[str, dict[str, str]] = {}  # by path: the values in further files
        self._learnt: dict[bytes, str] = {}
        self._learnt_index: Exact | None = None

    def text(self, text: str) -> Masked:
        data = text.encode("utf-8", "surrogatepass")
        masked = self._mask(masks.CUT_HEADING.sub(rb"\1", data), self._known(), {})
        return Masked(text if masked is data else masked.decode("utf-8", "surrogatepass"))

    def record(self, record: T) -> T:
        """An event, a claim or a whole review, with each of its free texts masked."""
        return masks.with_prose(record, self.text)

    def file(self, data: bytes, originals: dict[bytes, bytes] | None = None) -> bytes:
        """A file in its own encoding. `originals` gets what is needed to take the masks off.

        What is found in it is masked in every text from now on, even where the scanner would miss
        it: a hunk may show the middle of a key, and a finding may quote a token without its name.
        """
        self.learn(data)
        known, table = self._known(), {} if originals is None else originals
        return masks.as_utf8(data, lambda text: self._mask(text, known, table))

    def file_alone(self, data: bytes, private: Exact, originals: dict[bytes, bytes]) -> bytes:
        """For a copy that outlasts this process: the result depends on nothing that was learnt."""
        return masks.as_utf8(data, lambda text: self._mask(text, [private], originals))

    def learn(self, data: bytes) -> None:
        """As `file`, where only the lesson is wanted."""
        masks.as_utf8(data, self._learn)

    def learn_values(self, path: str, data: bytes) -> None:
        """Treat one more file as a file of secrets."""
        with self._lock:
            self._more[path], self._next_look = values_of(path, data), 0

    def look_again(self) -> None:
        """A file of secrets may have changed, so the next text must not wait for the next look."""
        self._next_look = 0

    def private(self) -> Exact:
        """The values in files of secrets and in withheld variables."""
        with self._lock:
            began = time.monotonic()
            if began >= self._next_look or self._surveys.keys() != set(self._checkouts):
                if (kinds := self._look()) != self._private.kinds:
                    self._private = Exact(kinds)
                self._next_look = began + (time.monotonic() - began) / _LOOKING_SHARE
            return self._private

    def tag(self, value: bytes) -> str:
        """Keyed, so that nobody who gets a mask can try guesses against it."""
        return hashlib.blake2b(value, key=self._key, digest_size=4).hexdigest()

    def _mask(self, data: bytes, known: list[Exact], originals: dict[bytes, bytes]) -> bytes:
        def mask(value: bytes, kind: str) -> bytes:
            originals[(tag := self.tag(value)).encode()] = value
            return masks.mask_for(kind, tag)

        scanned = self._scans.of(data) if data else []
        repeats = [Exact(_values(data, scanned))] if scanned else []
        exact = [span for each in (*known, *repeats) for span in each.spans(data)]
        return masks.covered(data, [*exact, *scanned], mask)

    def _learn(self, data: bytes) -> bytes:
        self._add(_values(data, self._scans.of(data) if data else []))
        return data

    def _add(self, kinds: dict[bytes, str]) -> None:
        with self._lock:
            if not kinds.keys() <= self._learnt.keys():
                self._learnt |= {v: kind for v, kind in kinds.items() if v not in self._learnt}
                self._learnt_index = None

    def _known(self) -> list[Exact]:
        with self._lock:
            self._learnt_index = self._learnt_index or Exact(dict(self._learnt))
            return [self.private(), self._learnt_index]

    def _look(self) -> dict[bytes, str]:
        found = secret_values.of_variables(os.environ)
        for root in sorted(self._checkouts):
            if root not in self._surveys:
                record = os.path.join(self._folder, f"folders-{self.tag(os.fsencode(root))}")
                self._surveys[root] = Survey(root, record)
            found = self._surveys[root].values() | found
        for values in self._more.values():
            found = values | found
        # A project's name is no secret, and a prompt must be able to give the paths of our files.
        ours = "\n".join([self._home, *self._surveys, os.environ.get("HOME", "")])
        return {_bytes(value): kind for value, kind in found.items() if value not in ours}


def _values(data: bytes, spans: list[masks.Span]) -> dict[bytes, str]:
    return {data[a:b]: kind for a, b, kind in reversed(spans) if b - a >= _SHORTEST_LEARNT}


def _bytes(value: str) -> bytes:
    return value.encode("utf-8", "surrogatepass")


def _key(folder: str) -> bytes:
    """Where none can be kept, as in a sandbox that may only read, one serves for this process."""
    path, fresh = os.path.join(folder, "key"), os.urandom(_KEY_BYTES)
    if not os.path.exists(path):
        with contextlib.suppress(OSError):
            with contextlib.suppress(FileExistsError):
                os.mkdir(folder, 0o700)
            write_private(draft := f"{path}.{os.urandom(4).hex()}", fresh)
            try:
                os.link(draft, path)  # of two processes, the first one's key counts
            finally:
                os.unlink(draft)
    with contextlib.suppress(OSError), open(path, "rb") as kept:
        return kept.read(_KEY_BYTES) or fresh
    return fresh
