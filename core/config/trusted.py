"""The record of what the user has trusted: a file for each thing, named by its hash."""

import hashlib
import json
import os

from reviewtui.core.disk import write_private
from reviewtui.core.store.paths import folder


def has(home: str, thing: object) -> bool:
    return os.path.exists(_path(home, thing))


def add(home: str, thing: object) -> None:
    folder(home, "trusted")
    write_private(_path(home, thing), json.dumps(thing).encode())


def version(path: str, data: bytes | None, replaces: bytes | None = None) -> list[str]:
    """One version of a file. A removal is known by the text that it removes."""
    text = (replaces or b"") if data is None else data
    digest = hashlib.sha256(text.replace(b"\r\n", b"\n")).hexdigest()
    return [path, "removed" if data is None else "holds", digest]


def _path(home: str, thing: object) -> str:
    digest = hashlib.sha256(json.dumps(thing, sort_keys=True).encode()).hexdigest()
    return os.path.join(home, "trusted", digest)
