"""A new review's diff and spec, which wait in files until the worker has masked them.

The command that starts a review thus never loads the scanner, and the ledger never holds them raw.
"""

import os

from reviewtui.core.disk import remove, replace_private
from reviewtui.core.review.model.patch import blob_key
from reviewtui.core.store.paths import folder


def key_of(text: str) -> str:
    """It differs from the key of a file with the same bytes, which must stay exact."""
    return blob_key(b"text\0" + text.encode("utf-8", "backslashreplace")) if text else ""


def leave(home: str, text: str) -> None:
    if text:
        path = os.path.join(folder(home, "unscanned"), key_of(text))
        replace_private(path, text.encode("utf-8", "backslashreplace"))


def waits(home: str, key: str) -> bool:
    return bool(key) and os.path.exists(os.path.join(home, "unscanned", key))


def read(home: str, key: str) -> str | None:
    try:
        with open(os.path.join(home, "unscanned", key), "rb") as file:
            return file.read().decode("utf-8", "replace")
    except FileNotFoundError:
        return None


def discard(home: str, key: str) -> None:
    remove(os.path.join(home, "unscanned", key))
