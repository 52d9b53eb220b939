"""Real interactive `codex` and `claude` in a private tmux server."""

import time

from reviewtui.core.store import lobby
from tests.clients.models import Session
from tests.support.project import CALC, until

FIXED = CALC.replace("a - b", "a + b")


def open_codex(project, tmux, daemon=False):
    flags = ["--no-daemon", "--sandbox", "workspace-write", "--ask-for-approval", "never"]
    pane = tmux.open("codex", *([] if daemon else flags), "Hello")
    tmux.choose(pane, "Trust all")
    tmux.expect(pane, "Worked for")
    return pane


def open_claude(project, tmux, cwd=None):
    pane = tmux.open("claude", "--permission-mode", "acceptEdits", cwd=cwd)
    tmux.expect(pane, "accept edits on")
    until(lambda: claude_sessions(project), "its SessionStart hook", 100)
    return pane


def claude_sessions(project):
    sql = "SELECT id FROM sessions WHERE client = 'claude' AND has_bell"
    known = project.ledger_rows(sql) if project.ledger_file.exists() else []
    paths = project.home.glob(".local/state/reviewtui/lobby/*")
    notes = filter(None, (lobby.read(str(each)) for each in paths if not each.suffix))
    return {each for (each,) in known} | {each.id for each in notes if each.has_bell}


def checks(project, everything=False):
    found = project.run("doctor").json["checks"]
    return {each["name"]: each["status"] for each in found if everything or each["used"]}


def wait_for(project, tmux, panes, status):
    try:
        until(lambda: project.run("show").status == status or time.sleep(0.5), status, 100)
    except AssertionError as error:
        screens = "\n".join(tmux.screen(pane) for pane in panes)
        raise AssertionError(f"{error}\n{project.text('show')}\n{screens}") from None
    return project.run("show")


def test_claude_asks_and_codex_reviews_through_hold_and_resume(project, clients, tmux):
    (project.base / "notified").touch()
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
    command = f"reviewtui resume {started.json['id'][:8]} --continue"
    until(lambda: command in (project.base / "notified").read_text(), "the notification")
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
    before = claude_sessions(project)
    tmux.submit(panes[1], "/clear")
    until(lambda: claude_sessions(project) - before, "the cleared session", 100)
    tmux("send-keys", "-t", panes[1], "-l", "a half typed thought")
    tmux.expect(panes[1], "a half typed thought")
    tmux.submit(panes[0], "$msg-review please get a review")
    done = wait_for(project, tmux, panes, "approved")
    assert (done.json["round"], done.json["author"], project.read()) == (2, "codex-live", FIXED)
    tmux.expect(panes[0], "Outcome: Approved")
    assert author.tasks == ["decisions", "fix", "outcome"]
    assert "reviewtui keeps the record" in clients.codex.requests[-1].text
    assert "a half typed thought" in tmux.screen(panes[1])
    tmux("kill-pane", "-t", panes[1])
    until(lambda: checks(project, everything=True)["claude session"] == "warning")
    assert project.run("review", "--reviewer", "claude-live").status["code"] == "no_session"


def test_a_codex_with_no_queue_is_nudged_through_its_pane(project, clients, tmux):
    project.run("setup")
    clients.codex.respond = Session("codex")
    open_codex(project, tmux)
    (project.bin / "codex").unlink()
    project.tool("codex", "echo \"error: unrecognized subcommand 'queue'\" >&2; exit 2")
    done = project.run("review", "--timeout", 60)
    assert (done.status, done.json["reviewer"]) == ("triage", "codex-live"), done
