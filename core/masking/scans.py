"""Where the scanner found something in each text that it has seen, so that none is scanned twice.

The files hold keyed hashes and offsets, and no text. Losing them costs only time.
"""

import contextlib
import hashlib
import json
import os

from reviewtui.core.masking import scanner
from reviewtui.core.masking.secret_values import is_ordinary
from reviewtui.core.review.model import masks
from reviewtui.core.review.model.masks import Span

_LARGEST_FILE = 1 << 18  # each of the 256 starts afresh at this size
_RULES = b"1"  # raise it when `masks.pieces` or `is_ordinary` changes


class Scans:
    def __init__(self, folder: str, key: bytes) -> None:
        self._folder, self._salt = folder, key + _RULES + scanner.edition().encode()
        self._files: dict[str, dict[str, str]] = {}

    def of(self, data: bytes) -> list[Span]:
        digest = hashlib.sha256(self._salt + data).hexdigest()[:32]
        known = self._read(digest[:2])
        if digest in known:
            with contextlib.suppress(ValueError, TypeError):  # a kill has cut the line short
                return [Span(*each) for each in json.loads(known[digest])]
        spans = [
            span
            for span in masks.pieces(data, scanner.scan(data))
            if "key" in span.kind or not is_ordinary(data[span.start : span.end].decode("latin-1"))
        ]
        known[digest] = json.dumps(spans) if spans else "[]"
        self._append(digest[:2], f"{digest} {known[digest]}\n")
        return spans

    def _read(self, name: str) -> dict[str, str]:
        if name not in self._files:
            try:
                with open(os.path.join(self._folder, name), encoding="latin-1") as file:
                    self._files[name] = {line[:32]: line[33:] for line in file}
            except OSError:
                self._files[name] = {}
        return self._files[name]

    def _append(self, name: str, line: str) -> None:
        with contextlib.suppress(OSError):  # such as in a sandbox that may only read
            if not os.path.isdir(self._folder):
                os.mkdir(self._folder, 0o700)
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
            with open(os.open(os.path.join(self._folder, name), flags, 0o600), "ab", 0) as file:
                if file.tell() > _LARGEST_FILE:
                    file.truncate(0)
                file.write(line.encode())
