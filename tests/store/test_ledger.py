import json
import re
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.events import Event
from reviewtui.core.review.model.lessons import Lessons
from reviewtui.core.review.model.memory import Memory
from reviewtui.core.store import database, drafts
from tests.store import unfinished
from tests.store.make_fixture import DATA, stored_names
from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, findings, until

FORMATS = range(1, database.FORMAT + 1)


def install(project, version):
    project.ledger_file.parent.mkdir()
    project.ledger_file.write_bytes((DATA / f"format-{version}.db").read_bytes())
    project.ledger_rows("PRAGMA journal_mode = WAL")
    expected = json.loads((DATA / f"format-{version}.json").read_text())
    project.write({"calc.py": expected["calc.py"]})
    return expected["reviews"]


def within(now, then):
    """`now`, without the fields that later releases have added."""
    if isinstance(then, dict):
        return {key: within(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [within(*pair) for pair in zip(now, then, strict=True)]
    return now


def idle(project):
    until(lambda: not project.workers(), "the workers to exit")
    project.ledger_rows("PRAGMA wal_checkpoint(TRUNCATE)")


@pytest.mark.parametrize("version", FORMATS)
def test_a_ledger_of_every_format_opens_whole_and_can_be_worked_on(inside, version):
    reviews = install(inside, version)
    assert [each["id"] for each in inside.run("list").json["reviews"]] == [r["id"] for r in reviews]
    for then in reviews:
        then["checkout"] = str(inside.root)  # a review follows its repository when that moves
        assert within(inside.run("show", then["id"]).json, then) == then
        assert "diff --git" in inside.text("show", then["id"], "--raw").out
    held = reviews[0]["id"]
    assert drafts.load(Checkout.open(str(inside.root)).ledger, held).text == "half a no"
    (entry,) = inside.run("decisions").json["decisions"]
    assert (entry["title"], entry["state"]) == (DIVIDE["title"], "refuted")
    assert inside.run("undo", 1, "--review", held).code == 0
    assert inside.read() == CALC
    assert inside.review(DIVIDE).states == ["refuted"]


@pytest.mark.parametrize("name", sorted(each.stem[7:] for each in DATA.glob("format-*-*.db")))
def test_work_that_an_older_release_left_goes_on_to_approval_and_undoes_exactly(tmp_path, name):
    project, case = unfinished.with_known_commit(tmp_path), name[2:]
    (then,) = install(project, name)
    if case != "mid-fix":  # there, any command starts a worker, which makes the fix at once
        assert within(project.run("show").json, then) == then
    for command in unfinished.CASES[case][1]:
        result = project.run(*command.split())
    assert (result.status, result.states) == ("approved", ["fixed", "fixed"])
    assert len(project.calls("fix")) == (case == "mid-fix")
    assert (project.run("undo", 1, 2).states, project.read()) == (["open", "open"], CALC)
    idle(project)


def test_a_kill_during_the_migration_loses_nothing(project):
    reviews = install(project, 2)
    events = project.ledger_rows("SELECT * FROM events")
    script = """if True:
        import os, sqlite3, sys
        from reviewtui.core.store import database
        db = sqlite3.connect(database.ledger_path(sys.argv[1]), isolation_level=None)
        db.set_trace_callback(lambda sql: "user_version =" in sql and os.kill(os.getpid(), 9))
        database._migrate(db)"""
    assert (
        subprocess.run([sys.executable, "-c", script, project.ledger_file.parent]).returncode == -9
    )
    assert project.ledger_rows("PRAGMA user_version") == [(2,)]
    assert len(project.run("list").json["reviews"]) == len(reviews)
    assert project.ledger_rows("SELECT * FROM events") == events


def test_no_stored_name_changes_without_a_new_format():
    released = json.loads((DATA / f"format-{database.FORMAT}.json").read_text())["names"]
    assert sorted(stored_names(Event | Memory | Lessons)) == released


@pytest.mark.parametrize("second", ["CREATE INDEX later ON reviews (later)", "no SQL"])
def test_a_migration_happens_whole_or_not_at_all(project, monkeypatch, second):
    count = len(install(project, database.FORMAT))
    before, script = database.FORMAT, f"ALTER TABLE reviews ADD later TEXT; {second}"
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, script))
    monkeypatch.setattr(database, "FORMAT", before + 1)
    home, works = str(project.ledger_file.parent), second != "no SQL"
    if works:
        database.connect(home).close()
    else:
        with pytest.raises(sqlite3.Error):
            database.connect(home)
    assert project.ledger_rows("PRAGMA user_version") == [(before + works,)]
    assert ("later" in str(project.ledger_rows("PRAGMA table_info(reviews)"))) == works
    assert project.ledger_rows("SELECT count(*) FROM reviews") == [(count,)]


def newer(data):
    return data[:60] + (database.FORMAT + 1).to_bytes(4) + data[64:]


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda data: b"not a database" * 500, "ledger_corrupt"),
        (lambda data: b"", "ledger_corrupt"),
        (lambda data: data[: len(data) // 3], "ledger_corrupt"),
        (lambda data: data[:4096] + b"\xff" * (len(data) - 4096), "ledger_corrupt"),
        (newer, "ledger_too_new"),
    ],
    ids=["garbage", "empty", "cut", "overwritten", "newer"],
)
def test_a_ledger_that_cannot_be_read_is_named_and_left_alone(project, damage, code):
    project.review(ADD)
    idle(project)
    project.ledger_file.write_bytes(damaged := damage(project.ledger_file.read_bytes()))
    for command in ("list", "show", "review", "fix 1", "stats", "prune"):
        result = project.run(*command.split())
        assert (result.code, result.json["error"]["code"]) == (2, code), command
        assert str(project.ledger_file) in result.json["error"]["message"]
    assert project.ledger_file.read_bytes() == damaged
    assert len(project.calls()) == 1


@pytest.mark.parametrize(
    ("sql", "command"),
    [
        ("UPDATE events SET data = '{' WHERE seq = 4", "show"),
        ("UPDATE events SET type = 'Unheard' WHERE seq = 4", "show"),
        ("DELETE FROM events WHERE type = 'Reported'", "show"),
        ("DELETE FROM events WHERE type = 'Started'", "show"),
        ("UPDATE reviews SET summary = '{'", "list"),
        ("DELETE FROM blobs", "show --raw"),
    ],
)
def test_a_damaged_record_is_never_shown_as_a_shorter_one(project, sql, command):
    project.review(ADD)
    idle(project)
    project.ledger_rows(sql)
    result = project.text(*command.split())
    cause = (
        "is too new" if "Unheard" in sql else "is corrupt"
    )  # a later release may know that event
    assert (result.code, result.out) == (2, "") and cause in result.err


def test_its_files_are_private_whatever_the_umask(project):
    project.write({".reviewtui.toml": 'check = "true"'})
    project.script({"review": findings(ADD), "fix": {**FIX_ADD, "until": "go"}})
    project.shell("umask 0; reviewtui trust; reviewtui review; reviewtui fix 1 --detach")
    until(lambda: project.calls("fix"))
    home = project.ledger_file.parent
    paths = [home, *home.rglob("*"), project.home / ".cache/reviewtui"]
    assert len(paths) > 10
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_prune_removes_old_ended_reviews_and_keeps_what_is_still_needed(project):
    project.write({"big.txt": "".join(f"line {i}\n" for i in range(120_000))})
    old = project.review(DIVIDE).json["id"]
    project.run("refute", 1, "--note", "checked by the caller")
    assert project.run("submit").status == "approved"
    (project.root / "big.txt").unlink()
    waiting = project.review(ADD, script={"fix": FIX_ADD}).json["id"]
    project.run("fix", 1)
    idle(project)
    assert project.run("prune").json["reviews"] == []
    flags = ("prune", "--days", 0, "--keep", 0)
    assert project.run(*flags, "--dry-run").json["reviews"] == [old]
    assert project.run("show", old).code == 0
    pruned = project.run(*flags).json
    assert pruned["reviews"] == [old] and pruned["bytes_after"] < pruned["bytes_before"] / 4
    assert project.run("show", old).json["error"]["code"] == "unknown_review"
    assert (project.run("undo", 1).code, project.read()) == (0, CALC)
    assert project.review(DIVIDE).states == ["refuted"]
    idle(project)
    assert waiting in project.run(*flags, "--unfinished").json["reviews"]
    with closing(sqlite3.connect(project.ledger_file)) as db:
        assert not re.search("INSERT INTO .(events|reviews|mail)", "".join(db.iterdump()))
