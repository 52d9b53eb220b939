"""Real interactive `codex` and `claude` in a private tmux server."""

import time
from pathlib import Path

from tests.clients.models import Session
from tests.support.project import CALC, until

FIXED = CALC.replace("a - b", "a + b")
CHECKOUT = Path(__file__).parents[2]


def open_codex(project, tmux):
    pane = tmux.open(
        "codex",
        "--no-daemon",
        "--sandbox",
        "workspace-write",
        "--ask-for-approval",
        "never",
        "Hello",
    )
    tmux.expect(pane, "Trust all")
    time.sleep(1)
    tmux("send-keys", "-t", pane, "Down", "Enter")
    tmux.expect(pane, "Worked for")
    return pane


def open_claude(project, tmux):
    pane = tmux.open("claude", "--permission-mode", "acceptEdits", "--allowedTools", "Bash")
    tmux.expect(pane, "accept edits on")
    until(lambda: list(project.root.glob(".git/reviewtui/bells")), "its SessionStart hook")
    time.sleep(1)
    return pane


def checks(project):
    return {each["name"]: each["status"] for each in project.run("doctor").json["checks"]}


def wait_for(project, tmux, panes, status):
    try:
        until(lambda: project.run("show").status == status or time.sleep(0.5), status, 100)
    except AssertionError as error:
        screens = "\n".join(tmux.screen(pane) for pane in panes)
        raise AssertionError(f"{error}\n{project.text('show')}\n{screens}") from None
    return project.run("show")


def test_claude_asks_and_codex_reviews_through_hold_and_resume(project, clients, tmux):
    project.tool("notify-send", f'echo "$@" >> {project.base}/notified')
    assert project.run("setup").code == 0
    assert checks(project)["codex hook trust"] == "failed"
    author = clients.claude.respond = Session("claude", "reviewtui review --max-rounds 1")
    reviewer = clients.codex.respond = Session("codex")
    panes = open_codex(project, tmux), open_claude(project, tmux)
    assert set(checks(project).values()) == {"ok"}
    tmux.submit(panes[1], "/msg-review please get a review")
    started = wait_for(project, tmux, panes, "triage")
    assert (started.json["reviewer"], started.json["author"]) == ("codex-live", "claude-live")
    assert "reviewtui keeps the record" in clients.claude.requests[0].text
    assert project.run("fix", 1).states == ["fixed"] and project.read() == FIXED
    assert project.run("submit").status == "held"
    tmux.expect(panes[1], "Outcome: Held")
    assert (
        f"reviewtui resume {started.json['id'][:8]} --continue"
        in (project.base / "notified").read_text()
    )
    assert project.run("resume", "--continue").status == "approved"
    tmux.expect(panes[1], "Outcome: Approved")
    assert (reviewer.tasks, author.tasks) == (["verdict"] * 2, ["fix", "outcome", "outcome"])
    assert (project.run("undo", 1).code, project.read()) == (0, CALC)


def test_codex_asks_from_its_sandbox_and_claude_reviews_with_no_keystroke(project, clients, tmux):
    assert project.run("setup").code == 0
    author = clients.codex.respond = Session(
        "codex", "reviewtui review --auto --reviewer claude-live"
    )
    clients.claude.respond = Session("claude")
    panes = open_codex(project, tmux), open_claude(project, tmux)
    tmux.submit(panes[1], "/clear")
    time.sleep(1)
    tmux("send-keys", "-t", panes[1], "-l", "a half typed thought")
    tmux.submit(panes[0], "please get a review")
    done = wait_for(project, tmux, panes, "approved")
    assert (done.json["round"], done.json["author"], project.read()) == (2, "codex-live", FIXED)
    tmux.expect(panes[0], "Outcome: Approved")
    assert author.tasks == ["decisions", "fix", "outcome"]
    assert "a half typed thought" in tmux.screen(panes[1])
    tmux("kill-pane", "-t", panes[1])
    until(lambda: checks(project)["claude session"] == "warning")
    assert project.run("review", "--reviewer", "claude-live").status["code"] == "no_session"


def test_a_codex_with_no_queue_is_nudged_through_its_pane(project, clients, tmux):
    project.run("setup")
    clients.codex.respond = Session("codex")
    open_codex(project, tmux)
    (project.bin / "codex").unlink()
    project.tool("codex", "echo \"error: unrecognized subcommand 'queue'\" >&2; exit 2")
    done = project.run("review", "--timeout", 60)
    assert (done.status, done.json["reviewer"]) == ("triage", "codex-live"), done


def test_both_plugins_install_from_this_repository(project, clients):
    config = project.home / ".codex/config.toml"
    config.write_text(config.read_text().replace("plugins = false", "plugins = true"))
    for folder in (CHECKOUT, CHECKOUT / "hooks/plugin"):
        project.shell(f"claude plugin validate --strict {folder}")
    project.shell(f"claude plugin install reviewtui --marketplace {CHECKOUT}")
    project.shell(
        f"codex plugin marketplace add {CHECKOUT} && codex plugin add reviewtui@reviewtui"
    )
    found = {each["name"]: each["detail"] for each in project.run("doctor").json["checks"]}
    assert found["claude hooks"] == found["codex hooks"] == "from the plugin"
    assert found["codex hook trust"] == "untrusted"
    assert "Hooks (6)" in project.shell("claude plugin details reviewtui")
    assert all("plugin already" in step["text"] for step in project.run("setup").json["steps"])
