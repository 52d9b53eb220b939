"""The main job, briefly. `scripts/smoke` runs it on other Pythons and library versions."""

import json
import subprocess

import pytest

from reviewtui.core.agents.denied import private_paths
from reviewtui.core.review.file_kinds import privacy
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


def test_denied_patterns_are_matched(project):
    project.write({"a/.env": "", "a/.env.example": "", "keys/k": "", "a/keys/k": ""})
    found = private_paths(str(project.root), privacy(["/keys/"]))
    assert found == [f"{project.root}/a/.env", f"{project.root}/keys/"]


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
