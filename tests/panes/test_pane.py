"""`reviewtui pane`."""

import subprocess

import pytest

from tests.support.project import ADD, until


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


def typed(cmux, verb):
    """The line that reaches the shell of the pane that `verb` opened."""
    options = cmux.calls(verb)[0][-1]
    assert options["--focus"] == "false"
    if "--command" in options:
        return options["--command"]
    sent, entered = cmux.calls("send", "send-key")[:2]
    assert entered == ["send-key", "enter", {"--surface": verb}] and sent[2] == entered[2]
    return sent[1]


@pytest.mark.parametrize(
    ("flags", "lacks", "verb"),
    [([], [], "new-split"), ([], ["--command"], "new-split"), (["--dock"], [], "new-pane")],
)
def test_in_cmux_a_short_line_opens_the_dashboard(project, cmux, tmux, flags, lacks, verb):
    project.review(ADD)
    cmux.set(unknown=lacks)
    env = {"TMUX": "", "PATH": project.env["PATH"] + ":/a/long/way/off" * 200}
    assert project.run("pane", *flags, env=env).json["opened"] == ["dashboard"]
    line = typed(cmux, verb)
    assert len(line) < 300
    tmux.expect(tmux.open("sh", "-c", line, cwd="/"), "add subtracts")
    assert not list(project.base.glob("tmp/*.sh"))


def test_a_codex_pane_goes_through_its_own_terminals_shim(project, cmux):
    mine, theirs = (project.base / "cmux-cli-shims" / name for name in ("mine", "theirs"))
    for folder in (mine, theirs):
        folder.mkdir(parents=True)
        (folder / "codex").write_text(f'#!/bin/sh\necho "{folder.name} $PATH"')
        (folder / "codex").chmod(0o755)
    env = {"PATH": f"{mine}:{project.bin}"}
    assert project.run("pane", "--reviewer", env=env).status["code"] == "not_installed"
    project.tool("codex", "true")
    project.run("pane", "--reviewer", env=env)
    argv = ["/bin/sh", "-c", typed(cmux, "new-split")]
    said = subprocess.check_output(argv, env={"PATH": f"/nowhere:{theirs}"}, text=True)
    assert said == f"theirs {theirs}:{project.bin}\n"


@pytest.mark.parametrize(
    ("flags", "lacks", "cause"),
    [
        ([], ["new-split"], "unknown command"),
        ([], ["--command", "surface_id"], "nothing was typed"),
        (["--dock"], ["dock_surface_id"], "nothing was typed"),
        (["--dock"], ["--placement"], "needs an update"),
    ],
)
def test_without_a_known_pane_nothing_is_typed(project, cmux, flags, lacks, cause):
    cmux.set(unknown=lacks)
    message = project.run("pane", *flags).status["message"]
    assert cause in message and "Open a split yourself" in message
    assert not cmux.calls("send", "send-key") and not list(project.base.glob("tmp/*.sh"))


def test_tmux_has_no_dock(project, tmux):
    assert project.run("pane", "--dock").status["code"] == "no_dock"


def test_outside_both_it_says_what_to_do(project):
    done = project.text("pane")
    assert done.code == 2 and "second terminal" in done.err


def test_a_second_call_opens_nothing_until_the_dashboard_is_closed_or_elsewhere(project, tmux):
    def opened(beside):
        return project.run("pane", env={"TMUX_PANE": beside}).json["opened"]

    (caller,) = tmux("list-panes", "-F", "#{pane_id}").split()
    assert [opened(caller), opened(caller)] == [["dashboard"], []]
    _, side = tmux("list-panes", "-t", caller, "-F", "#{pane_id}").split()
    tmux.expect(side, "q quit")
    assert opened(caller) == []
    tmux("send-keys", "-t", side, "q")
    until(lambda: side not in tmux("list-panes", "-a", "-F", "#{pane_id}").split())
    assert opened(caller) == ["dashboard"]
    assert opened(tmux.open("sh")) == ["dashboard"]
