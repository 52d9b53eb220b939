"""The plugins, installed from this repository, and Codex as it starts by default."""

import shutil
from pathlib import Path

import pytest

from tests.clients.models import Session
from tests.clients.test_live import FIXED, checks, open_claude, open_codex, wait_for

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def plugins(project, clients):
    config = project.home / ".codex/config.toml"
    config.write_text(config.read_text().replace("plugins = false", "plugins = true"))
    project.shell(f"claude plugin install reviewtui --marketplace {CHECKOUT}")
    project.shell(
        f"codex plugin marketplace add {CHECKOUT} && codex plugin add reviewtui@reviewtui"
    )


@pytest.fixture
def daemon(project, clients):
    """Codex starts it, from a copy of itself, and it outlives the pane."""
    folder = project.home / ".codex/app-server-daemon"
    folder.mkdir()
    (folder / "settings.json").write_text('{"updater": {"autoUpdateEnabled": false}}')
    yield
    project.shell("codex app-server daemon stop 2>&1")
    shutil.rmtree(project.home / ".codex/packages", ignore_errors=True)


def test_both_are_valid_and_doctor_and_setup_see_them(project, plugins):
    for folder in (CHECKOUT, CHECKOUT / "hooks/plugin"):
        project.shell(f"claude plugin validate --strict {folder}")
    found = {each["name"]: each["detail"] for each in project.run("doctor").json["checks"]}
    assert found["claude hooks"] == found["codex hooks"] == "from the plugin"
    assert found["codex hook trust"] == "untrusted"
    assert "Hooks (7)" in project.shell("claude plugin details reviewtui")
    assert all("plugin already" in step["text"] for step in project.run("setup").json["steps"])


def test_they_carry_two_rounds_with_no_keystroke(project, clients, plugins, daemon, tmux):
    author = clients.claude.respond = Session("claude", "reviewtui review --auto --detach")
    reviewer = clients.codex.respond = Session("codex")
    panes = open_codex(project, tmux, daemon=True), open_claude(project, tmux)
    assert checks(project)["codex hook trust"] == "ok"
    assert "reviewtui:msg-review" in clients.codex.requests[0].text
    tmux.submit(panes[1], "/msg-review please get a review")
    done = wait_for(project, tmux, panes, "approved")
    assert (done.json["reviewer"], done.json["author"]) == ("codex-live", "claude-live")
    assert (done.json["round"], project.read()) == (2, FIXED)
    assert "reviewtui keeps the record" in clients.claude.requests[0].text
    tmux.expect(panes[1], "Outcome: Approved")
    assert (reviewer.tasks, author.tasks) == (["verdict"] * 2, ["decisions", "fix", "outcome"])
    ((pid,),) = project.ledger_rows("SELECT pid FROM sessions WHERE client = 'codex'")
    assert "app-server" in project.shell(f"ps -ww -o args= -p {pid}")
