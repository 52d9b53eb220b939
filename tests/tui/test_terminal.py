"""The dashboard as a process in real tmux panes."""

import os
import signal

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, MEAN, finding, until

LASTING_NOTICES = """\
import sys
if "reviewtui.core.engine.worker" not in sys.orig_argv:
    from reviewtui.tui.widgets import notice
    notice.CHARACTERS_A_SECOND = 0.001
"""


def pane_with_dashboard(tmux, *prefix):
    pane = tmux.open(*prefix, "reviewtui")
    tmux("resize-window", "-t", pane, "-x", "45", "-y", "36")
    tmux.expect(pane, "? help")
    return pane


def test_two_dashboards_and_a_script_share_one_review(project, tmux):
    project.review(ADD, DIVIDE, MEAN, script={"fix": FIX_ADD})
    one, other = pane_with_dashboard(tmux), pane_with_dashboard(tmux)
    tmux("send-keys", "-t", one, "f")
    # One burst, as a paste or a slow link delivers it.
    tmux(
        "send-keys",
        "-t",
        other,
        "?",
        "Escape",
        "j",
        "S",
        "far too",
        "BSpace",
        "BSpace",
        "BSpace",
        "fetched",
        "Enter",
        "k",
    )
    project.run("skip", 3)
    for pane in (one, other):
        tmux.expect(pane, "all decided")
    shown = project.run("wait")
    assert (shown.states, shown.finding(2)["reason"]) == (
        ["fixed", "skipped", "skipped"],
        "far fetched",
    )
    assert project.read() == CALC.replace("a - b", "a + b")


def test_a_killed_terminal_loses_neither_decisions_nor_a_note(project, tmux):
    project.review(ADD, DIVIDE, MEAN, finding(line=5, title="untyped"))
    pane = pane_with_dashboard(tmux)
    tmux("send-keys", "-t", pane, "s", "s", "s", "S", "途中のメモ")
    tmux.expect(pane, "途中のメモ")
    until(lambda: project.ledger_rows("SELECT 1 FROM drafts WHERE length(text) > 30"))
    os.kill(int(tmux("display", "-p", "-t", pane, "#{pane_pid}")), signal.SIGKILL)
    pane = tmux.open("reviewtui")
    tmux.expect(pane, "途中のメモ")
    assert project.run("show").states == ["skipped", "skipped", "open", "skipped"]
    row = next(y for y, line in enumerate(tmux.screen(pane).split("\n")) if "途中のメモ" in line)
    until(lambda: tmux("display", "-p", "-t", pane, "#{cursor_x} #{cursor_y}") == f"11 {row}\n")


def test_hostile_text_drives_no_terminal_and_a_copy_lands_in_tmux(project, tmux):
    project.review(finding(title="x\x1b]2;owned\x07y [/] List<String>"))
    (project.home / "sitecustomize.py").write_text(LASTING_NOTICES)
    pane = pane_with_dashboard(tmux, "env", "NO_COLOR=1", f"PYTHONPATH={project.home}")
    tmux.expect(pane, "[/] List<String>")
    tmux("send-keys", "-t", pane, "Y")
    tmux.expect(pane, "tmux's paste buffer")
    assert "List<String>" in tmux("show-buffer")
    assert "owned" not in tmux("display", "-p", "-t", pane, "#{pane_title}")
    assert "38;" not in tmux("capture-pane", "-p", "-e", "-t", pane)


def test_the_editor_gets_the_terminal_and_gives_it_back(project, tmux):
    project.review(ADD)
    project.tool("ed", 'echo "editing $1"; read script; sed -i "$script" "$2"')
    pane = pane_with_dashboard(tmux, "env", "EDITOR=ed")
    tmux("send-keys", "-t", pane, "e")
    tmux.expect(pane, "editing +2")
    tmux("send-keys", "-t", pane, "s/a - b/a + b/", "Enter")
    tmux.expect(pane, "syntax passed")
    assert project.run("wait").states == ["fixed"]


def test_an_interactive_review_opens_the_dashboard_rings_and_exits_by_status(project, tmux):
    project.script({"review": {"reply": {"verdict": "findings", "findings": [ADD]}, "until": "go"}})
    pane = tmux.open("sh", "-c", 'reviewtui review; echo "exit $?"; sleep 60')
    tmux.expect(pane, "waiting for bot")
    project.release()
    tmux.expect(pane, "1 to decide")
    until(lambda: tmux("display", "-p", "-t", pane, "#{window_bell_flag}") == "1\n")
    tmux("send-keys", "-t", pane, "q")
    tmux.expect(pane, "exit 1")
