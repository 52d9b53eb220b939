"""What the real interactive clients do that fires no hook, or that changes the session."""

import subprocess
import threading

import pytest

from tests.clients.models import Session
from tests.clients.test_headless import USAGE_LIMIT
from tests.clients.test_live import open_claude, open_codex, wait_for
from tests.hooks.sessions import rows
from tests.support.project import CALC, until


@pytest.mark.parametrize("client", ["codex", "claude"])
def test_a_usage_limit_and_escape_each_end_the_call_and_retry_goes_on(
    project, clients, tmux, client
):
    project.run("setup")
    pane = open_codex(project, tmux) if client == "codex" else open_claude(project, tmux)
    server, working, released = getattr(clients, client), threading.Event(), threading.Event()
    server.respond = lambda request: USAGE_LIMIT
    project.run("review", "--reviewer", f"{client}-live", "--detach")
    assert "limit" in wait_for(project, tmux, [pane], "incomplete").json["reason"]

    def stall(request):
        if "[msg-review] code" in request.new:
            working.set()
            released.wait(100)
        return {"text": "ok"}

    server.respond = stall
    project.run("retry", "--detach")
    until(working.is_set, "the request", 100)
    tmux.expect(pane, "esc to interrupt")
    tmux("send-keys", "-t", pane, "Escape")
    assert "interrupted" in wait_for(project, tmux, [pane], "incomplete").json["reason"]
    server.respond = Session(client)
    released.set()
    project.run("retry", "--detach")
    assert wait_for(project, tmux, [pane], "triage").json["round"] == 1


def test_codex_after_new_reviews_in_its_new_thread_and_after_quit_is_absent(project, clients, tmux):
    project.run("setup")
    clients.codex.respond = Session("codex")
    project.run("list")  # with a ledger, the sessions can be read there
    pane = open_codex(project, tmux)
    tmux.submit(pane, "/new")
    tmux.choose(pane, "Use current Git worktree")
    until(lambda: "Worked for" not in tmux.screen(pane) and "Ask Codex" in tmux.screen(pane))
    tmux.submit(pane, "Hello again")
    until(lambda: rows(project, "SELECT state FROM sessions") == [("idle",)] * 2)
    assert project.run("review", "--timeout", 100).status == "triage"
    tmux.expect(pane, "add subtracts")
    tmux.submit(pane, "/quit")
    until(lambda: pane not in tmux("list-panes", "-a", "-F", "#{pane_id}").split())
    assert project.run("review", "--reviewer", "codex-live").status["code"] == "no_session"


@pytest.mark.parametrize("flags", [[], ["--ephemeral"]], ids=["saved", "ephemeral"])
def test_a_running_codex_exec_is_no_open_session(project, clients, flags):
    project.run("setup")
    project.run("list")
    released = threading.Event()
    clients.codex.respond = lambda request: released.wait(100) and {"text": "Its own answer."}
    argv = [project.bin / "codex", "exec", "--dangerously-bypass-hook-trust", *flags, "Hello"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, cwd=project.root, env=project.env, **streams) as run:
        try:
            until(lambda: clients.codex.requests, "its first request", 100)
            assert rows(project, "SELECT state FROM sessions") == [("busy",)]
            refused = project.run("review", "--reviewer", "codex-live", "--detach")
        finally:
            released.set()
        assert run.stdout.read().strip() == "Its own answer."
    assert refused.status["code"] == "no_session"


def test_claude_in_a_linked_worktree_reads_a_long_message_with_no_dialog(project, clients, tmux):
    project.run("setup")
    second = project.base / "second"
    project.git("worktree", "add", "-q", str(second))
    (second / "calc.py").write_text(CALC)
    clients.claude.respond = Session("claude")
    open_claude(project, tmux, second)
    flags = ["--reviewer", "claude-live", "--purpose", "x" * 9000, "--detach"]
    review = project.run("review", *flags, cwd=second).json["id"]
    assert project.run("wait", review, "--timeout", 100).status == "triage"
