"""The main job, briefly. `scripts/smoke` runs it on other Pythons and library versions."""

import json
import subprocess

import pytest

from reviewtui.core.review.file_kinds import privacy
from tests.support.credentials import github_token
from tests.support.project import ADD, BIN, CALC, DIVIDE, FIX_ADD, FIX_DIVIDE
from tests.support.terminal import Terminal


def test_review_fix_undo_and_submit(project):
    broken = {"replace": [["calc.py", "a / b", "a /"]]}
    steps = {"fix/#1": FIX_ADD, "fix/#2": broken}
    assert project.review(ADD, DIVIDE, script=steps).status == "triage"
    assert project.run("fix", 2).states == ["open", "flagged"]
    assert project.run("undo", 2).states == ["open", "open"] and project.read() == CALC
    project.script({**steps, "fix/#2": FIX_DIVIDE})
    assert project.run("fix", 1, 2).states == ["fixed", "fixed"]
    assert project.run("submit").status == "approved"
    assert project.read() == CALC.replace("a - b", "a + b").replace("a / b", "a / b if b else 0")


def test_excluded_paths_are_matched():
    private = privacy(["/keys/"])
    paths = ("a/.env", "a/.env.example", "keys/k", "a/keys/k")
    assert list(filter(private, paths)) == ["a/.env", "keys/k"]


def test_the_scanner_masks_a_token(project):
    del project.env["PYTHONPATH"]  # each process loads the scanner itself
    project.run("review", "--purpose", f"Use {github_token()}")
    assert "Use MASKED_github_pat" in project.calls()[0]["prompt"]


def test_the_hook_registers_a_session(project):
    event = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(project.root)}
    done = subprocess.run(
        [BIN / "reviewtui-hook", "claude"],
        input=json.dumps({**event, "list": [1, {}]}),
        env=project.env,
        capture_output=True,
        text=True,
    )
    assert "watchPaths" in done.stdout and not done.stderr
    project.run("doctor")
    assert project.ledger_rows("SELECT id FROM sessions") == [("s1",)]


@pytest.mark.parametrize("env", [{}, {"NO_COLOR": "1"}], ids=["colour", "NO_COLOR"])
def test_the_dashboard_opens(project, env):
    project.review(ADD)
    project.env |= env
    dashboard = Terminal(project, BIN / "reviewtui")
    try:
        dashboard.expect("subtracts")
    finally:
        dashboard.kill()
