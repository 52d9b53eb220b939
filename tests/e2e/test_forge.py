"""forge's threads: shown from its own database, and adopted by the first action."""

import os
import sqlite3
import time
import uuid
from contextlib import closing

import pytest

from reviewtui.core.engine.api import catalog
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.formats import forge_reports
from reviewtui.core.review.model.claim import Claim
from tests.hooks.sessions import APPROVED, rows
from tests.support.project import ADD, CALC, FIX_ADD, FIX_DIVIDE

THREAD = "f0" * 16
SCHEMA = """
CREATE TABLE messages (
    id TEXT PRIMARY KEY, sender TEXT NOT NULL, recipient TEXT NOT NULL, body TEXT NOT NULL,
    sent_at REAL NOT NULL, read_at REAL, in_reply_to TEXT REFERENCES messages(id),
    limit_notified_at REAL)
"""
REQUEST = "## レビュー依頼\n\n返信の最後に:\n\nREVIEW_RESULT: approved\nREVIEW_RESULT: findings"
DIVIDE = "🟡 major `calc.py:6` — ゼロ除算で落ちる\n   b が 0 のとき。"
REPLY = (
    f"1. 🔴 critical `calc.py:2` — add が引き算をしている\n\n2. {DIVIDE}\n\nREVIEW_RESULT: findings"
)
REPORT = """\
## 修正報告

1. `calc.py:6` — 対応しない（理由: b は 0 にならない）
2. `calc.py:2` — 対応した。足し算に直した。

対応しないとした所見は意図的に対象外です。再レビューをお願いします。"""


class Forge:
    """Writes rows as forge's scripts do."""

    def __init__(self, project):
        self.path = project.root / ".claude/.temp/msg-sys/messages.db"
        self.path.parent.mkdir(parents=True)
        self.last, self.now = None, time.time()
        self.write("PRAGMA journal_mode = WAL")
        self.write(SCHEMA)

    def write(self, sql, *values):
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute(sql, values)

    def send(self, sender, body, read=True, notified=False):
        parent, self.last, self.now = self.last, str(uuid.uuid4()), self.now + 0.001
        recipient = "codex" if sender == "claude" else "claude"
        ends = (self.now if read else None, parent, self.now if notified else None)
        row = (self.last, sender, recipient, body, self.now, *ends)
        self.write("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)

    def ask(self, number=1, body=REQUEST, thread=THREAD, kind="diff", **flags):
        self.last = self.last if number > 1 else None
        self.send(
            "claude", f"[msg-review] {kind} review_id={thread} round={number}\n\n{body}", **flags
        )

    def files(self):
        return {path.name: path.read_bytes() for path in self.path.parent.iterdir()}


@pytest.fixture
def forge(project):
    return Forge(project)


def test_threads_show_with_their_rounds_and_findings_and_nothing_is_written(project, forge):
    forge.send("claude", "[msg-talk] topic_id=1\n\nHello")
    forge.ask()
    forge.send("codex", REPLY)
    forge.ask(2, REPORT)
    forge.send("codex", APPROVED)
    forge.ask(thread="e1" * 16, kind="secrets")
    before = forge.files()
    listed = [(r["id"][:2], r["status"], r["round"]) for r in project.run("list").json["reviews"]]
    assert listed == [("e1", "reviewing", 1), ("f0", "approved", 2)]
    shown = project.run("show", "f0f0")
    assert shown.states == ["fixed", "skipped"] and "0 にならない" in shown.finding(2)["reason"]
    assert [(f["severity"], f["line"]) for f in shown.json["findings"]] == [
        ("critical", 2),
        ("major", 6),
    ]
    assert shown.json["files"] == ["calc.py"]
    resumed = project.text("resume", "f0f0")
    assert resumed.code == 0 and "Approved." in resumed.out and "not measured" in resumed.out
    assert "修正報告" in project.text("show", "f0f0", "--raw").out
    assert forge.files() == before and not rows(project, "SELECT 1 FROM reviews")


def test_a_database_that_came_with_the_branch_speaks_for_no_review(project, forge):
    forge.now += 1000
    forge.ask()
    forge.send("codex", APPROVED)
    project.git("add", ".claude")
    project.review(ADD)
    assert project.run("wait").status == "triage"
    listed = project.run("list").json
    assert len(listed["reviews"]) == 1 and "is committed" in listed["warnings"][0]


def test_a_thread_is_followed_while_forge_has_its_database_open(inside, forge):
    checkout = Checkout.open(str(inside.root))
    with closing(sqlite3.connect(forge.path)) as waiter:
        waiter.execute("SELECT * FROM messages").fetchall()
        forge.ask()
        version, bytes_before = catalog.version(checkout), forge.path.read_bytes()
        assert catalog.summaries(checkout)[0][0]["status"] == "reviewing"
        forge.send("codex", "Sorry, I ran out of time.")
        assert catalog.version(checkout) != version
        assert catalog.summaries(checkout)[0][0]["status"] == "incomplete"
        forge.ask(2, "判定行がありません。再送してください。")
        forge.send("codex", REPLY)
        (summary,) = catalog.summaries(checkout)[0]
        assert (summary["status"], summary["round"], summary["total"]) == ("triage", 1, 2)
        assert forge.path.read_bytes() == bytes_before


def test_the_first_action_adopts_a_thread_and_it_goes_on_to_approval(project, forge):
    forge.ask()
    forge.send("codex", REPLY)
    before = forge.files()
    project.script({"fix": FIX_ADD})
    assert project.run("skip", 2).states == ["open", "skipped"]
    assert project.run("fix", 1).states == ["fixed", "skipped"]
    done = project.run("submit")
    assert (done.status, done.json["id"], done.json["round"]) == ("approved", THREAD, 2)
    assert done.json["files"] == ["calc.py"]  # forge does not ignore its database
    assert "add が引き算" in project.calls("review")[0]["prompt"]
    assert len(project.run("list").json["reviews"]) == 1 and forge.files() == before


@pytest.mark.parametrize("edited", [False, True])
def test_edits_made_after_forges_last_reply_are_reviewed(project, forge, edited):
    forge.ask(kind="branch")
    forge.send("codex", REPLY)
    project.git("switch", "-qc", "feature")
    project.git("commit", "-qam", "Add the calculator")
    os.utime(project.root / "calc.py", (0, forge.now + (60 if edited else -60)))
    project.run("skip", 1, 2)
    assert project.run("submit").status == ("approved" if edited else "unresolved")


@pytest.mark.parametrize(("rounds", "notified"), [(10, False), (1, True)])
def test_a_thread_that_forge_holds_is_summarised_and_resumed(project, forge, rounds, notified):
    forge.ask()
    forge.send("codex", REPLY)
    for number in range(2, rounds + 1):
        forge.ask(number, "1. `calc.py:2` — 対応した")
        forge.send("codex", REPLY)
    forge.ask(rounds + 1, REPORT, read=False, notified=notified)
    before = forge.files()
    held = project.run("resume")
    assert (held.code, held.json["round"], held.states) == (4, rounds, ["fixed", "skipped"])
    assert f"reviewtui resume {THREAD[:8]} --continue" in held.json["report"]
    done = project.run("resume", "--rounds", 1)
    assert (done.status, done.json["round"]) == ("approved", rounds + 1)
    assert "0 にならない" in project.calls("review")[0]["prompt"] and forge.files() == before


def test_a_held_thread_can_be_triaged_before_it_goes_on(project, forge):
    forge.ask()
    forge.send("codex", REPLY)
    forge.ask(2, REPORT, read=False, notified=True)
    project.script({"fix": FIX_DIVIDE})
    fixed = project.run("fix", 2)
    assert (fixed.status, fixed.states) == ("held", ["fixed", "fixed"])
    assert project.run("resume", "--continue").status == "approved"
    assert (project.run("undo", 2).code, project.read()) == (0, CALC)


@pytest.mark.parametrize("answered", [False, True])
def test_an_adopted_thread_keeps_the_files_and_documents_of_its_request(project, forge, answered):
    project.write({".git/info/exclude": ".claude/\n"})
    project.commit({"specs/a.md": "# A\n", "specs/b.md": "# B\n", "rules.md": "Be brief.\n"})
    project.write({"unrelated.py": "x = 1\n"})
    root = "/where/it/was"
    targets = f"- {root}/calc.py\n- {root}/specs/\n- {root}/deleted.md\n- {root}/../home"
    docs = f"- /plugins/forge/criteria.md\n\n### ルール\n\n- {root}/rules.md"
    request = (
        f"## レビュー対象\n\nプロジェクトルート: `{root}`\n\n{targets}\n\n## 参照文書\n\n{docs}"
    )
    forge.ask(kind="design", body=request)
    if answered:
        forge.send("codex", REPLY)
        forge.ask(2, REPORT, read=False, notified=True)
    assert project.run("show").json["files"] == ["calc.py", "specs"]
    done = project.run("resume", "--continue") if answered else project.run("retry")
    assert (done.status, done.json["files"]) == (
        "approved",
        ["calc.py", "specs/a.md", "specs/b.md"],
    )
    prompt = project.calls("review")[0]["prompt"]
    assert "\nrules.md" in prompt and "unrelated.py" not in prompt


def test_an_adopted_branch_keeps_its_base(project, forge):
    project.git("switch", "-qc", "release")
    project.commit({".gitignore": ".claude/\n"})
    project.git("switch", "-qc", "feature")
    project.commit({"new.py": "x = 1\n"})
    forge.ask(kind="branch", body="## レビュー対象\n\nbase ブランチ: `release`")
    assert "release" in project.text("show").out
    assert project.run("retry").json["files"] == ["new.py"]


def test_a_request_that_forge_never_had_answered_is_sent_again(project, forge):
    forge.ask(thread="../../elsewhere", read=False)
    done = project.run("retry")
    assert (done.status, done.json["round"]) == ("approved", 1) and done.json["id"].isalnum()


def test_a_corrupt_database_is_said_plainly_and_hides_none_of_our_reviews(project, forge):
    forge.path.write_bytes(b"garbage" * 1000)
    for command in ("list", "show"):
        failed = project.run(command)
        assert failed.code == 2 and "is corrupt" in failed.status["message"]
    assert project.run("review").status == "approved"
    listed = project.run("list").json
    assert len(listed["reviews"]) == 1 and str(forge.path) in listed["warnings"][0]
    checks = {each["name"]: each["status"] for each in project.run("doctor").json["checks"]}
    assert (checks["forge"], checks["ledger"]) == ("failed", "ok")
    assert forge.files() == {"messages.db": b"garbage" * 1000}


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (REPORT, {0: True, 1: False}),
        (
            "| 所見 | 対応 |\n|---|---|\n| 1 | 対応した |\n| 2 | 対応しない（理由: 仕様） |",
            {0: True, 1: False},
        ),
        ("### 1. add\n\nNot fixed: it is meant.\n\n### 2. divide\n\nFixed.", {0: False, 1: True}),
        ("- calc.py:60 対応した", {}),
        ("すべて対応した。", {}),
    ],
    ids=["by place", "table", "headings", "another line", "no entries"],
)
def test_a_freehand_report_is_read_only_where_it_is_clear(report, expected):
    claims = [Claim("major", "", "", file="calc.py", line=line) for line in (2, 6)]
    found = forge_reports.outcomes(report, claims)
    assert {index: done for index, (done, _) in found.items()} == expected
