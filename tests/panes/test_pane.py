"""`reviewtui pane`."""

import shlex

from tests.support.project import ADD, BIN, until


def test_in_tmux_it_opens_codex_and_the_dashboard_beside_the_caller(project, tmux):
    project.review(ADD)
    project.tool("codex", 'echo "codex in $PWD with $CODEX_HOME: $1"; exec sleep 60')
    (caller,) = tmux("list-panes", "-F", "#{pane_id}").split()
    env = {"TMUX_PANE": caller, "CODEX_HOME": "/it's #{mine}"}
    assert project.run("pane", "--reviewer", env=env).json["opened"] == ["codex", "dashboard"]
    layout = tmux("list-panes", "-F", "#{pane_id} #{pane_active} #{pane_width}").splitlines()
    first, codex, side = (row.split() for row in layout)
    assert (first[:2], side[2]) == ([caller, "1"], "48")
    shown = f"codex in {project.root} with /it's #{{mine}}: You will be sent"
    # The second split narrows this pane, which can push its first line into the history.
    until(lambda: shown in tmux("capture-pane", "-pJ", "-S", "-", "-t", codex[0]))
    tmux.expect(side[0], "add subtracts")


def test_in_cmux_it_opens_a_split_that_takes_no_focus(project, cmux):
    assert project.run("pane").json["opened"] == ["dashboard"]
    ((_, side, options),) = cmux.calls("new-split")
    words = shlex.split(options["--command"])
    assert (side, options["--focus"]) == ("right", "false")
    assert words[:2] == ["cd", str(project.root)] and words[-1] == str(BIN / "reviewtui")
    assert project.run("pane", "--reviewer").status["code"] == "not_installed"
    cmux.set(unknown=["new-split"])
    assert "Open a split yourself" in project.run("pane").status["message"]
    assert len(cmux.calls("new-split")) == 1


def test_outside_both_it_says_what_to_do(project):
    done = project.text("pane")
    assert done.code == 2 and "second terminal" in done.err
