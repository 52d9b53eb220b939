"""Reviews made elsewhere come in through the command line."""

import json
import os

import pytest

from reviewtui.core.engine.api import actions
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.formats import limits
from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, findings

REVIEW = """\
## 指摘事項

### 1. [High] 足し算が引き算になっている
**場所:** `calc.py:2`

### 2. [Low] mean of nothing crashes
**場所:** `/Users/kim/app/calc.py:10`
"""
READ = [
    ("critical", "calc.py", 2, "足し算が引き算になっている"),
    ("minor", "calc.py", 10, "mean of nothing crashes"),
]
MUDDLE = "So the adding is all backwards, and then dividing blows up too."


def read(done):
    return [(f["severity"], f["file"], f["line"], f["title"]) for f in done.json["findings"]]


def saved(project, data):
    path = project.base / "review.md"
    path.write_bytes(data)
    return path


def test_from_standard_input_to_a_fix_with_no_reviewer_called(project):
    project.script({"fix": FIX_ADD})
    done = project.run("import", "-", stdin=REVIEW)
    assert (done.code, done.status, done.json["files"], read(done)) == (
        1,
        "triage",
        ["calc.py"],
        READ,
    )
    assert project.run("fix", 1).states == ["fixed", "open"]
    assert "a + b" in project.read()
    assert project.run("submit").status == "unresolved"
    assert project.calls("review") == []


def test_an_import_is_reviewed_again_by_a_reviewer_that_was_named(project):
    project.script({"fix": FIX_ADD})
    project.run("import", "-", "--reviewer", "bot", stdin=REVIEW)
    project.run("fix", 1)
    assert project.run("submit").status == "approved"
    assert [call["round"] for call in project.calls("review")] == [2]


SAVED = {
    "a byte-order mark and CRLF": REVIEW.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": REVIEW.replace("\n", "\r\n").encode("utf-16"),
    "Shift_JIS": REVIEW.encode("cp932"),
    "colour codes": REVIEW.replace("[High]", "\x1b[1;31m[High]\x1b[0m").encode(),
    "a title above": f"Saved from the chat, 3 May\n\n{REVIEW}".encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(project, how):
    assert read(project.run("import", saved(project, SAVED[how]))) == READ


def test_a_file_that_is_no_text_is_refused_with_the_cause(project):
    done = project.run("import", saved(project, b"%PDF-1.7\n\x00"))
    assert (done.code, done.status["code"]) == (2, "unreadable_file")
    assert "review.md: it is a document or binary data" in done.status["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_the_configuration_reads_the_same_however_it_was_saved(project, encoding):
    settings = '# 設定です\r\n\x1b[32mreviewer\x1b[0m = "lint"\r\n'
    project.write({".reviewtui.toml": settings.encode(encoding)})
    assert project.run("review").json["reviewer"] == "lint"


def test_a_title_above_the_configuration_is_refused_by_its_line(project):
    project.write({".reviewtui.toml": 'My settings\n\nreviewer = "lint"\n'})
    done = project.run("import", "-", stdin=REVIEW)
    assert done.code == 2
    assert ".reviewtui.toml" in done.status["message"] and "line 1" in done.status["message"]


def test_a_clean_review_is_approved_and_a_cut_off_one_is_not(project):
    assert project.run("import", "-", stdin="No issues found.").code == 0
    cut = json.dumps({"verdict": "approved", "findings": [ADD, DIVIDE]})[:-30]
    done = project.run("import", "-", stdin=cut)
    assert (done.code, [severity for severity, *_ in read(done)]) == (
        1,
        ["critical", "unclassified"],
    )
    assert "cut off" in done.finding(2)["title"]


def split(project, reply):
    project.script({"review": reply})
    done = project.run("import", "-", stdin=MUDDLE)
    assert (done.code, done.json["total"]) == (1, 1)
    assert (done.finding(1)["severity"], done.finding(1)["body"]) == ("unclassified", MUDDLE)
    assert not actions.decide(Checkout.open(os.getcwd()), done.json["id"], "split", [1]).refusals
    return project.run("wait")


def test_unreadable_text_stays_whole_until_an_agent_splits_it(inside):
    done = split(inside, findings(ADD, DIVIDE))
    assert done.states == ["skipped", "open", "open"]
    assert done.finding(1)["reason"] == "Split into findings 2, 3."
    assert [line for _, _, line, _ in read(done)] == [None, 2, 6]
    (call,) = inside.calls()
    assert call["role"] == "split" and MUDDLE in call["prompt"]


@pytest.mark.parametrize("reply", [findings(verdict="approved"), {"exit": 1}])
def test_a_split_that_gives_nothing_loses_nothing(inside, reply):
    done = split(inside, reply)
    assert (done.states, done.finding(1)["body"]) == (["open"], MUDDLE)
    assert done.code != 0 and done.finding(1)["reason"]


def test_an_import_does_not_need_the_usual_reviewer(project):
    project.configure('reviewer = "codex"', agents=False)
    done = project.run("import", "-", stdin=REVIEW)
    assert (read(done), done.json["verifier"]) == (READ, None)


def replacing(path):
    edit = {"start_line": 1, "start_column": 1, "end_line": 1, "end_column": 7, "text": "gone"}
    return {"severity": "major", "file": path, "line": 1, "title": path, "edits": [edit]}


def test_a_location_outside_the_repository_is_never_opened_or_edited(project):
    secret, pipe = project.base / "secret.txt", project.base / "pipe"
    secret.write_text("SECRET-WORD\n")
    os.mkfifo(pipe)  # opening it would block for ever
    (project.root / "link.txt").symlink_to(secret)
    (project.root / "up").symlink_to(project.base)
    paths = ["../secret.txt", str(secret), "link.txt", "up/secret.txt", "../pipe", ".git/config"]
    before = project.read(".git/config")
    done = project.run("import", "-", stdin=json.dumps({"findings": list(map(replacing, paths))}))
    assert ([f["file"] for f in done.json["findings"]], done.json["files"]) == (paths, [])
    assert "fixed" not in project.run("fix", *range(1, len(paths) + 1)).states
    assert (secret.read_text(), project.read(".git/config")) == ("SECRET-WORD\n", before)
    kept = [path for path in (project.root / ".git/reviewtui").rglob("*") if path.is_file()]
    assert kept and not any(b"SECRET-WORD" in path.read_bytes() for path in kept)
    assert not any("SECRET-WORD" in call["prompt"] for call in project.calls())


def test_a_finding_follows_its_code_and_its_replacement_lands_there(project):
    edit = {"start_line": 2, "start_column": 14, "end_line": 2, "end_column": 15, "text": "+"}
    project.run("import", "-", stdin=json.dumps({"findings": [ADD | {"edits": [edit]}, DIVIDE]}))
    project.write({"calc.py": f"import math\n\n\n{CALC}"})
    done = project.run("fix", 1)
    assert (done.states, [f["line"] for f in done.json["findings"]]) == (["fixed", "open"], [5, 9])
    assert project.read() == f"import math\n\n\n{CALC}".replace("a - b", "a + b")


@pytest.mark.parametrize(
    ("text", "threshold", "code"),
    [
        ("- [P2] `calc.py:6` divide fails on zero", "critical", 0),
        ("- [P2] `calc.py:6` divide fails on zero", "major", 1),
        (MUDDLE, "critical", 1),
    ],
)
def test_fail_on_passes_only_what_is_known_to_be_milder(project, text, threshold, code):
    done = project.run("import", "-", "--fail-on", threshold, stdin=text)
    assert (done.code, done.status) == (code, "triage")


def test_a_review_past_a_limit_is_refused_and_leaves_no_record(project):
    text = json.dumps({"findings": [ADD] * (limits.MAX_FINDINGS + 1)})
    done = project.run("import", "-", stdin=text)
    assert (done.code, done.status["code"]) == (2, "too_large")
    assert "10,000 findings" in done.status["message"]
    assert project.run("list").json["reviews"] == []
