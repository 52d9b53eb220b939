"""`diff` and `add`, through real git."""

import os
import subprocess

import pytest

from reviewtui.core.engine.api import catalog, changes
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.views.changes import UNKNOWN, FileView, Line
from tests.support.project import ADD, BIN, CALC, DIVIDE, FIX_ADD, FIX_DIVIDE

LONG = "".join(f"line {n}\n" for n in range(30))


def patch_of(project, *flags):
    argv = [BIN / "reviewtui", "diff", *flags]
    return subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True)


def tree_of(project):
    project.git("add", "-A")
    return project.git("write-tree")


def writers(project, scope):
    with project.environment():
        checkout = Checkout.open(str(project.root))
        review = catalog.load(checkout, catalog.resolve(checkout, None))
        views = map(FileView, changes.files(checkout, review, scope))
        lines = [each for view in views for each in view.lines(0) if isinstance(each, Line)]
    return {each.sign + each.text.strip(): each.by for each in lines if each.by}


def test_git_applies_the_patch_of_every_kind_of_change(project):
    before = {"old name.txt": LONG, "gone.txt": "x\n", "run.sh": "true\n", "turns": "a file\n"}
    before |= {"logo.png": b"\x89PNG\0\1", "sjis.txt": "古い\n".encode("cp932"), "crlf": "a\r\n"}
    project.commit(before)
    for name in ("old name.txt", "gone.txt", "turns"):
        (project.root / name).unlink()
    (project.root / "run.sh").chmod(0o755)
    os.symlink("calc.py", project.root / "turns")
    project.write({"新しい 名.txt": f"{LONG}more", "logo.png": b"\x89PNG\0" + bytes(range(256))})
    project.write({"sjis.txt": "新しい\n".encode("cp932"), "crlf": "b\r\n", "empty": ""})
    project.write({'q"\t.txt': "\x1b[2J\n", "uv.lock": "version = 1\n", ".env": "KEY=hunter2\n"})
    project.review(ADD)
    done = patch_of(project)
    assert b"hunter2" not in done.stdout and b".env (secrets)" in done.stderr
    assert b"rename from old name.txt" in done.stdout
    (project.root / ".env").unlink()
    wanted = tree_of(project)
    (project.base / "patch").write_bytes(done.stdout)
    project.git("reset", "-q", "--hard")
    project.git("apply", project.base / "patch")
    assert tree_of(project) == wanted


def test_each_line_is_traced_to_its_fix_or_to_nobody(project):
    project.review(ADD, DIVIDE, script={"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE})
    assert patch_of(project, "--since-round", "1").stdout == b""
    project.run("fix", 1, 2)
    project.write({"calc.py": project.read() + "STRAY = 1\n"})
    project.run("undo", 2)
    assert writers(project, changes.Scope()) == {"+return a + b": 1, "+STRAY = 1": UNKNOWN}
    since = {"-return a - b": 1, "+return a + b": 1, "+STRAY = 1": UNKNOWN}
    assert writers(project, changes.Scope(since_round=1)) == since
    assert writers(project, changes.Scope(fix=1)) == {"-return a - b": 1, "+return a + b": 1}
    assert project.run("diff", "--since-round", 2).status["code"] == "unknown_round"


def test_an_ended_review_keeps_its_change_after_the_work_has_moved_on(project):
    project.run("review")
    sent = patch_of(project).stdout
    project.commit({"calc.py": "LATER = 1\n"})
    assert patch_of(project).stdout == sent and b"+def add" in sent
    assert b"+LATER" in patch_of(project, "--since-round", "1").stdout


def test_a_finding_of_ones_own_reopens_an_approval_and_goes_the_usual_way(project):
    project.script({"fix": FIX_ADD})
    first = project.run("review")
    added = project.run("add", "calc.py:2", "--title", "it subtracts")
    assert (added.json["id"], added.status) == (first.json["id"], "triage")
    assert project.run("fix", 1).states == ["fixed"]
    assert project.run("undo", 1).states == ["open"] and project.read() == CALC
    project.run("redo", 1)
    assert project.run("submit").status == "approved"
    assert "it subtracts" in project.calls("review")[1]["prompt"]


def test_a_review_that_add_starts_calls_nobody_and_cannot_approve_by_itself(project):
    project.commit()
    added = project.run("add", "calc.py", "--title", "no tests", "--severity", "minor")
    assert (added.code, added.status, added.finding(1)["line"]) == (0, "triage", None)
    assert project.run("refute", 1).states == ["refuted"]
    assert (project.run("submit").status, project.calls()) == ("unresolved", [])


def test_add_refuses_a_place_that_is_none_and_records_nothing(project):
    project.write({".env": "KEY=1\n"})
    wrong = {"calc.py:99": "bad_line", "calc.py:0": "bad_line", ".env:1": "private_file"}
    for place, code in {**wrong, "no.py:1": "missing_file", ".": "usage"}.items():
        assert project.run("add", place, "--title", "x").status["code"] == code
    assert project.run("list").json["reviews"] == []


@pytest.mark.parametrize("target", ["--branch", "--diff"])
def test_a_rename_is_still_one_after_the_review_has_ended(project, target):
    project.commit()
    project.git("switch", "-qc", "topic")
    project.git("mv", "calc.py", "sums.py")
    if target == "--branch":
        project.commit()
    assert project.run("review", target).status == "approved"
    assert "rename from calc.py" in project.text("diff").out
