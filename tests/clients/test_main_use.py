"""The main use from end to end: two open sessions behind cmux's shims, and the pane beside them."""

from tests.clients.models import Session
from tests.clients.test_live import FIXED, open_claude, open_codex, wait_for
from tests.support.project import until

# As cmux's do, these spoil every call but the one that opens a session.
SHIM = """#!/bin/sh
case "$1" in queue | exec | --print | -p) echo "$*" >> {base}/spoilt; exit 2 ;; esac
exec {client} "$@"
"""


def test_from_the_skill_through_a_hold_and_a_new_reviewer_to_approval(project, clients, tmux):
    shims = project.base / "cmux-cli-shims/surface"
    for name in ("codex", "claude"):
        project.write({shims / name: SHIM.format(base=project.base, client=project.bin / name)})
        (shims / name).chmod(0o755)
    project.env["PATH"] = f"{shims}:{project.bin}"
    assert project.run("setup").code == 0
    clients.claude.respond = Session("claude", "reviewtui review --max-rounds 1")
    first = clients.codex.respond = Session("codex")
    codex, claude = open_codex(project, tmux), open_claude(project, tmux)
    board = tmux.open("reviewtui")
    tmux.expect(board, "No review here yet")

    def press(key, then):
        tmux("send-keys", "-t", board, key)
        tmux.expect(board, then, 100)

    tmux.submit(claude, "/msg-review please get a review")
    tmux.expect(board, "add subtracts", 100)
    press("f", "all decided")
    until(lambda: project.run("show").states == ["fixed"], "the fix", 100)
    press("n", "Hold it here")
    press("Down", "▶ Hold it here")
    press("Enter", "HELD")
    tmux.expect(claude, "Outcome: Held")

    tmux("kill-pane", "-t", codex)
    second = clients.codex.respond = Session("codex")
    codex = tmux.open("codex", "--no-daemon", "--ask-for-approval", "never", "Hello")
    tmux.expect(codex, "Worked for")
    press("c", "APPROVED")
    done = wait_for(project, tmux, (codex, claude), "approved")
    tmux.expect(claude, "Outcome: Approved")
    assert (done.json["round"], done.json["reviewer"], project.read()) == (2, "codex-live", FIXED)
    assert (first.tasks, second.tasks) == (["verdict"], ["verdict"])
    assert "add subtracts" in clients.codex.requests[-1].text
    assert not (project.base / "spoilt").exists()
