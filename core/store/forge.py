"""forge's message database, which is only ever read."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from reviewtui.core.errors import UserError
from reviewtui.core.prompts.live_messages import read_header

DATABASE = ".claude/.temp/msg-sys/messages.db"
CHAIN_LIMIT = 20  # forge holds a message that is this many replies deep


class Message(NamedTuple):
    id: str
    sender: str
    recipient: str
    body: str
    sent_at: float
    held: bool


class Thread(NamedTuple):
    id: str
    kind: str
    created: float
    rows: dict[int, int]  # each message's row, and how many replies deep it is


class Scope(NamedTuple):
    """What a thread's first request asks to have reviewed, and against what."""

    base: str | None
    paths: tuple[str, ...]  # files and folders, from the checkout's root
    docs: tuple[str, ...]


def scope(request: str, checkout: str) -> Scope:
    """forge keeps this only in the request's words, with paths from the root as it was then."""
    base, root, section = None, checkout, ""
    listed: dict[str, list[str]] = {"## レビュー対象": [], "## 参照文書": []}
    for line in request.splitlines():
        label, _, value = line.partition(": ")
        if line.startswith("## "):
            section = line.strip()
        elif section == "## レビュー対象" and label == "base ブランチ":
            base = value.strip("` ")
        elif section == "## レビュー対象" and label == "プロジェクトルート":
            root = value.strip("` ")
        elif section in listed and line.startswith("- /"):
            path = os.path.relpath(line[2:], root)
            if path.partition("/")[0] != ".." and os.path.exists(os.path.join(checkout, path)):
                listed[section].append(path)
    return Scope(base, *map(tuple, listed.values()))


def stamp(checkout: str) -> tuple[tuple[int, int], ...]:
    """Changes when the database does; empty if there is none."""
    found = []
    for path in (os.path.join(checkout, DATABASE + suffix) for suffix in ("", "-wal")):
        try:
            about = os.stat(path)
        except OSError:
            break
        found.append((about.st_mtime_ns, about.st_size))
    return tuple(found)


@contextmanager
def _connect(checkout: str) -> Iterator[sqlite3.Connection]:
    from urllib.parse import quote

    path = os.path.join(checkout, DATABASE)
    # Even a read-only connection would create the WAL files if they are not there.
    how = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    try:
        with closing(
            sqlite3.connect(f"file:{quote(os.fsencode(path))}?{how}", timeout=5, uri=True)
        ) as db:
            db.text_factory = lambda data: data.decode("utf-8", "replace")
            yield db
    except sqlite3.Error as error:
        raise UserError(
            "forge_corrupt",
            f"forge's database {path} is corrupt or unreadable ({error}), so its threads cannot "
            "be shown. It has not been changed. Restore it, or move it aside.",
        ) from error


def threads(checkout: str) -> dict[str, Thread]:
    """A thread is the messages whose header has its id, and all replies to those."""
    found: dict[str, Thread] = {}
    placed: dict[str, tuple[str, int]] = {}
    with _connect(checkout) as db:
        sql = (
            "SELECT rowid, id, in_reply_to, CAST(sent_at AS REAL),"
            " CAST(substr(body, 1, 200) AS TEXT) FROM messages ORDER BY 1"
        )
        for row, message, parent, sent_at, start in db.execute(sql):
            thread, depth = placed.get(parent, ("", -1))
            if header := read_header(start):
                thread = _review_id(header[1])
                found.setdefault(thread, Thread(thread, header[0], sent_at, {}))
            if thread:
                placed[message] = (thread, depth + 1)
                found[thread].rows[row] = depth + 1
    return found


def _review_id(token: str) -> str:
    """forge takes any word for an id, and ours also names files."""
    if 8 <= len(token) <= 64 and token.isascii() and token.replace("-", "").isalnum():
        return token
    import hashlib

    return hashlib.sha256(token.encode()).hexdigest()[:32]


def messages(checkout: str, thread: Thread) -> list[Message]:
    sql = (
        "SELECT id, sender, recipient, CAST(body AS TEXT), CAST(sent_at AS REAL), read_at,"
        " limit_notified_at FROM messages WHERE rowid = ?"
    )
    found = []
    with _connect(checkout) as db:
        for row, depth in thread.rows.items():
            *fields, read_at, notified_at = db.execute(sql, (row,)).fetchone()
            held = read_at is None and (notified_at is not None or depth >= CHAIN_LIMIT)
            found.append(Message._make([*fields, held]))
    return found
