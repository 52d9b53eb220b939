"""Reading and dropping the decisions that outlast their reviews. The ledger records them."""

import json
from collections.abc import Iterable

from reviewtui.core.review.model.memory import Entry, Memory
from reviewtui.core.store.ledger import Ledger

_STANDING = "SELECT data FROM memory WHERE NOT forgotten AND key NOT LIKE ?"
_LISTED = ("claim.file", "claim.line", "claim.title", "state", "reason", "deferred", "own")


def dismissals(ledger: Ledger, files: Iterable[str], but: str) -> list[Memory]:
    """Those on these files, from every review but one. The newest comes first."""
    sql = " AND NOT deferred AND file IN (SELECT value FROM json_each(?)) ORDER BY rowid DESC"
    names = json.dumps([json.dumps(file) for file in files])
    return _read(ledger, _STANDING + sql, f"{but}:%", names)


def put_off(ledger: Ledger, but: str) -> list[Memory]:
    return _read(ledger, f"{_STANDING} AND deferred ORDER BY rowid", f"{but}:%")


def in_own_words(ledger: Ledger, limit: int) -> list[Memory]:
    """The newest dismissals whose reasons are known to be a person's."""
    sql = (
        "SELECT data FROM memory WHERE NOT forgotten AND NOT deferred"
        " AND json_extract(data, '$.own') ORDER BY rowid DESC LIMIT ?"
    )
    return _read(ledger, sql, limit)


def _read(ledger: Ledger, sql: str, *values: object) -> list[Memory]:
    return [ledger.decode(Memory, data) for (data,) in ledger.query(sql, *values)]


def entries(ledger: Ledger) -> list[Entry]:
    """What is put off, then what is remembered, each with the newest first."""
    paths = ", ".join(f"'$.{name}'" for name in _LISTED)
    rows = ledger.query(
        f"SELECT key, json_extract(data, {paths}) FROM memory WHERE NOT forgotten"
        " ORDER BY deferred DESC, rowid DESC"
    )
    return [
        Entry(key, file, line, title, state, note, bool(deferred), bool(own))
        for key, fields in rows
        for file, line, title, state, note, deferred, own in [json.loads(fields)]
    ]


def unmasked(ledger: Ledger) -> set[str]:
    """The keys of those whose reviews came in before the ledger masked its texts."""
    return {key for (key,) in ledger.query("SELECT key FROM memory WHERE NOT masked")}


def forget(ledger: Ledger, keys: Iterable[str]) -> None:
    with ledger.transaction() as db:
        db.executemany("DELETE FROM memory WHERE key = ?", [(key,) for key in keys])
