"""The nudge: typed only into the one pane that plainly shows the client's empty prompt."""

import os
import sys
import uuid
from types import SimpleNamespace

import pytest

from reviewtui.core.panes import prompt_detection, wake_by_typing
from reviewtui.core.panes.wake_by_typing import nudge
from reviewtui.core.prompts.live_messages import NUDGE
from tests.hooks.sessions import APPROVED, Session, ask_for_review, progress
from tests.panes.conftest import HERE, SCREENS
from tests.support.project import until

OBSTACLES = {
    None: "claude idle, claude idle-fresh, claude wake-limit, codex idle, codex interrupted",
    "a turn is running": "claude busy, claude running-stop-hook, codex busy, "
    "codex stop-hook-running",
    "its prompt holds a draft": "claude draft, claude not-logged-in, codex draft",
    "it shows a dialog": "claude permission, claude trust-dialog, codex approval, "
    "codex startup-trust-hooks",
}


def test_every_captured_screen_is_read_rightly():
    expected = {name: why for why, names in OBSTACLES.items() for name in names.split(", ")}
    assert {name: prompt_detection.obstacle(text) for name, text in SCREENS.items()} == expected
    for shell in ("", "$ ", "~/repo\n❯ ", SCREENS["codex idle"] + "$ ls\nfile\n" * 4):
        assert prompt_detection.obstacle(shell) == "it shows no prompt"


class Client:
    def __init__(self, project, tmux, screen, folder=None):
        self.screen, self.log = (project.base / uuid.uuid4().hex for _ in range(2))
        self.screen.write_text(SCREENS[screen])
        self.log.touch()
        program = project.base / screen.split()[0]  # a process is known by its name
        if not program.exists():
            program.symlink_to(os.path.realpath(sys.executable))
        argv = [program, "-IS", HERE / "client.py", self.screen, self.log]
        self.pane = tmux.open(*argv, cwd=folder)
        tmux.expect(self.pane, SCREENS[screen].splitlines()[-1].strip())

    @property
    def keys(self):
        return self.log.read_bytes().decode()


@pytest.fixture
def pause_until(tmux, monkeypatch):
    """Have the pause before Enter last until a client has drawn this text."""

    def arrange(client, text):
        pause = SimpleNamespace(sleep=lambda _: tmux.expect(client.pane, text))
        monkeypatch.setattr(wake_by_typing, "time", pause)

    return arrange


def test_it_is_sent_to_the_pane_found_afresh(project, tmux, inside, pause_until):
    for name in ("codex", "codex", "claude"):
        client = Client(project, tmux, f"{name} idle")
        pause_until(client, NUDGE)
        assert nudge(name, str(project.root)).result == "sent"
        until(lambda client=client: client.keys == f"{NUDGE}\r")
        tmux("kill-pane", "-t", client.pane)


@pytest.mark.parametrize(
    ("screen", "command", "why"),
    [
        ("codex draft", (), "a draft"),
        ("codex approval", (), "a dialog"),
        ("claude permission", (), "a dialog"),
        ("claude busy", (), "a turn is running"),
        ("codex idle", ("select-pane", "-T", "⠙ writing its answer"), "a turn is running"),
        ("codex idle", ("copy-mode",), "no prompt"),
        ("codex idle", ("set-option", "-w", "synchronize-panes"), "no prompt"),
    ],
)
def test_nothing_is_typed_over(project, tmux, inside, screen, command, why):
    client = Client(project, tmux, screen)
    if command:
        tmux(command[0], "-t", client.pane, *command[1:])
    result, reason = nudge(screen.split()[0], str(project.root))
    assert (result, client.keys) == ("skipped", "") and why in reason


def test_it_needs_exactly_one_pane_that_runs_the_client_in_this_checkout(project, tmux, inside):
    project.write({"screen": SCREENS["codex idle"], "sub/file": ""})
    shell = tmux.open("sh", "-c", "cat screen; exec sh")  # the client has quit; its screen is left
    tmux.expect(shell, "Ask Codex")
    project.git("worktree", "add", "-q", "nested")
    others = [
        Client(project, tmux, "codex idle", f) for f in (project.home, project.root / "nested")
    ]
    assert nudge("codex", str(project.root)) == ("skipped", "0 tmux panes run codex here")
    others += [Client(project, tmux, "codex idle", f) for f in (project.root, project.root / "sub")]
    assert nudge("codex", str(project.root)) == ("skipped", "2 tmux panes run codex here")
    assert not any(each.keys for each in others) and NUDGE not in tmux.screen(shell)


def test_enter_is_withheld_from_a_dialog_that_opens_meanwhile(project, tmux, inside, pause_until):
    client = Client(project, tmux, "codex idle")
    client.screen.with_suffix(".next").write_text(SCREENS["codex approval"])
    pause_until(client, SCREENS["codex approval"].splitlines()[-1].strip())
    assert nudge("codex", str(project.root)).result == "failed"
    until(lambda: client.keys == NUDGE)


def test_a_codex_whose_queue_fails_is_not_nudged_over_a_draft(project, tmux):
    project.tool("codex", "exit 2")
    client, session = Client(project, tmux, "codex draft"), Session(project, "codex")
    try:
        ask_for_review(project, "--reviewer", "codex-live")
        until(lambda: "not picked up; wake-up failed" in progress(project))
        assert "failed: no answer. Send any prompt in the codex session" in progress(project)
        assert client.keys == "" and session.chat() and session.stop(APPROVED) is None
        assert project.run("wait").status == "approved"
    finally:
        session.close()


def surface(screen, **more):
    return {"process": screen.split()[0], "screen": SCREENS[screen], **more}


def test_in_cmux_it_is_sent_to_the_surface_found_afresh(project, cmux, inside):
    shell = {"process": "zsh", "screen": SCREENS["codex idle"]}
    elsewhere = surface("codex idle", directory=str(project.home))
    for name in ("first", "second"):
        codex = surface("codex idle", process="Codex-aarch64-apple-darwin")
        cmux.set(shell=shell, elsewhere=elsewhere, **{name: codex})
        assert nudge("codex", str(project.root)).result == "sent"
    typed = [(call[1], call[2]["--surface"]) for call in cmux.calls("send", "send-key")]
    assert typed == [(NUDGE, "first"), ("enter", "first"), (NUDGE, "second"), ("enter", "second")]


def test_in_cmux_it_is_skipped_or_fails_as_in_tmux(project, cmux, inside):
    for screen in ("codex draft", "codex approval", "codex busy"):
        cmux.set(one=surface(screen))
        assert nudge("codex", str(project.root)).result == "skipped"
    cmux.set(one=surface("codex idle"), two=surface("codex idle"))
    assert nudge("codex", str(project.root)).result == "skipped"
    cmux.set(unknown=["top"], one=surface("codex idle"))
    result, reason = nudge("codex", str(project.root))
    assert result == "failed" and "`cmux top` failed" in reason
    assert not cmux.calls("send", "send-key")


def test_after_a_failed_enter_only_enter_is_tried_again(project, cmux, inside):
    cmux.set(unknown=["send-key"], one=surface("codex idle"))
    assert [nudge("codex", str(project.root)).result for _ in range(2)] == ["failed"] * 2
    assert len(cmux.calls("send")) == 1
