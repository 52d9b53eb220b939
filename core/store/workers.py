"""What workers keep beside the events: who has work, what agents are doing, and who was told."""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from reviewtui.core.store.ledger import Ledger
from reviewtui.core.store.mailbox import INTAKE

LEARN = "learn"  # the worker that has rules proposed
_RUN = "running"  # the stage of a row that is no agent's call


class RunReport(NamedTuple):
    """A run of the project's check or tests that is under way."""

    task: str
    findings: tuple[int, ...]
    what: str
    line: str  # the last of its output
    started: float

    @property
    def key(self) -> str:
        return json.dumps([self.task, self.findings, self.what, self.started])


def wanted(ledger: Ledger) -> list[str]:
    """The names of the workers that have something to look at."""
    sql = (
        "SELECT id FROM reviews WHERE busy UNION SELECT review FROM mail WHERE state = 'answered'"
        " UNION SELECT ? FROM requests WHERE NOT done UNION SELECT ? FROM lessons WHERE due"
    )
    return [name for (name,) in ledger.query(sql, INTAKE, LEARN)]


def unread_replies(ledger: Ledger, review: str) -> list[str]:
    """The keys of the calls that a live session has answered."""
    sql = "SELECT key FROM mail WHERE review = ? AND state = 'answered'"
    return [key for (key,) in ledger.query(sql, review)]


def rest(ledger: Ledger, review: str) -> None:
    ledger.query("UPDATE reviews SET busy = 0 WHERE id = ?", review)


def is_news(ledger: Ledger, review: str, mark: str, items: Sequence[str] = ()) -> bool:
    """True once for each new mark, and for a new item under it. The caller holds a transaction."""
    ((told,),) = ledger.query("SELECT told FROM reviews WHERE id = ?", review)
    old_mark, *old_items = told.split("\n")
    if (now := "\n".join([mark, *items])) != told:
        ledger.query("UPDATE reviews SET told = ? WHERE id = ?", now, review)
    return mark != old_mark or not set(items) <= set(old_items)


def report(ledger: Ledger, review: str, call: str, stage: str, text: str) -> None:
    text = text and ledger.masker.text(text)
    with ledger.transaction():
        sql = "INSERT OR REPLACE INTO activity VALUES (?, ?, ?, ?, ?)"
        ledger.query(sql, review, call, stage, text, time.time())


def reports(ledger: Ledger, review: str) -> dict[str, tuple[str, str, float]]:
    """By call: its stage, what its agent said last, and when."""
    rows = ledger.query("SELECT key, stage, text, at FROM activity WHERE review = ?", review)
    return {key: (stage, text, at) for key, stage, text, at in rows}


def report_run(ledger: Ledger, review: str, run: RunReport) -> None:
    report(ledger, review, run.key, _RUN, run.line)


def end_run(ledger: Ledger, review: str, run: RunReport) -> None:
    with ledger.transaction():
        ledger.query("DELETE FROM activity WHERE review = ? AND key = ?", review, run.key)


def runs(ledger: Ledger, review: str) -> list[RunReport]:
    return [
        RunReport(task, tuple(findings), what, line, started)
        for key, (stage, line, _) in sorted(reports(ledger, review).items())
        if stage == _RUN
        for task, findings, what, started in [json.loads(key)]
    ]


def clear_reports(ledger: Ledger, review: str) -> None:
    ledger.query("DELETE FROM activity WHERE review = ?", review)
