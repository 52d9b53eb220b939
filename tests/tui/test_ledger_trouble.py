"""The dashboard while its ledger is locked by another process, or is gone."""

import shutil

import pytest

from reviewtui.core.store import paths
from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, MEAN, finding, until
from tests.tui.driving import dashboard, locked


async def test_keys_go_on_under_a_lock_and_are_recorded_in_order(inside):
    inside.review(ADD, DIVIDE, MEAN)
    async with dashboard(inside) as board:
        with locked(inside):
            await board.pilot.press("s", "s", "u", "u")
            assert board.cursor == 1
            await board.pilot.press("S", *"later", "enter", "j")
            await board.sees("About: mean of nothing")  # a page that reads the ledger
            await board.sees("Waiting for the ledger, to record: skip #1; skip #2")
            assert board.states == ["open"] * 3
        await board.settle()
        assert board.states == ["skipped", "open", "open"]
    assert inside.run("show").finding(1)["reason"] == "later"


async def test_another_review_opens_under_a_lock_and_takes_the_next_keys(inside):
    older = inside.review(ADD, DIVIDE).json["id"]
    newer = inside.review(MEAN, finding(line=5, title="untyped")).json["id"]
    async with dashboard(inside) as board:
        with locked(inside):
            await board.pilot.press("s", "b", "j")
            board.burst("enter", "j", "S", *"sq", "enter")
            await board.sees("add subtracts")
            await board.until(lambda: "skip #2" in board.app.client.actions.unrecorded())
            await board.pilot.press("3")
            await board.sees("Reply from bot")
            await board.pilot.press("N")
            await board.sees("New review")
    assert inside.run("show", older).states == ["open", "skipped"]
    assert inside.run("show", older).finding(2)["reason"] == "sq"
    assert inside.run("show", newer).states == ["open", "skipped"]


async def test_a_locked_ledger_holds_up_no_action_in_another_repository(inside):
    billing = inside.another_repository("billing")
    inside.review(DIVIDE, cwd=billing)
    inside.review(ADD)
    async with dashboard(inside, everywhere=True) as board:
        with locked(inside):
            board.burst("s", "tab", "s")
            await board.until(lambda: "billing" in board.lines[0] and board.states == ["skipped"])
            assert board.app.client.actions.unrecorded() == "skip #1"
    assert inside.run("show").states == ["skipped"]


async def test_the_editor_waits_its_turn_without_holding_the_screen(inside, monkeypatch):
    inside.review(ADD, DIVIDE)
    inside.tool("ed", 'sed -i "s/a - b/a + b/" "$2"')
    monkeypatch.setenv("EDITOR", "ed")
    async with dashboard(inside) as board:
        with locked(inside):
            await board.pilot.press("e", "j", "s", "question_mark")
            await board.sees("Have it fixed and checked")
            assert inside.read() == CALC
        await board.reaches("triage", "fixed", "skipped")


def quitting_under_a_lock(project, tmux):
    pane = tmux.open("sh", "-c", "reviewtui; echo gone; sleep 60")
    tmux.expect(pane, "? help")
    tmux("send-keys", "-t", pane, "s", "q")
    tmux.expect(pane, "Quitting once the ledger takes: skip #1")
    return pane


def test_quitting_says_what_it_waits_for_and_loses_nothing(project, tmux):
    project.review(ADD)
    with locked(project):
        pane = quitting_under_a_lock(project, tmux)
    tmux.expect(pane, "gone")
    assert project.run("show").states == ["skipped"]


def test_quitting_again_leaves_and_names_what_was_given_up(project, tmux):
    project.review(ADD)
    with locked(project):
        pane = quitting_under_a_lock(project, tmux)
        until(lambda: tmux("send-keys", "-t", pane, "q") or "gone" in tmux.screen(pane))
        assert "Not recorded: skip #1" in tmux.screen(pane)
    assert project.run("show").states == ["open"]


@pytest.mark.parametrize(
    ("deleted", "named"),
    [(".", "repository"), (".git", "repository"), (".git/reviewtui", "ledger")],
)
async def test_what_was_deleted_stays_deleted(inside, deleted, named):
    inside.review(ADD, DIVIDE)
    until(lambda: not inside.workers())
    async with dashboard(inside) as board:
        shutil.rmtree(inside.root / deleted)
        await board.sees(f"The {named} has been deleted or moved")
        await board.press("s", "f", "n", "enter", "S", *"why", "enter")
        assert board.board.prompt.input.value == "why"
        await board.press("escape", "Y")
    assert not (inside.root / deleted).exists()


def test_no_folder_of_ours_brings_back_the_repository(tmp_path):
    with pytest.raises(FileNotFoundError, match="has been deleted or moved"):
        paths.folder(str(tmp_path / "repo/.git/reviewtui"), "locks")
    assert not list(tmp_path.iterdir())


def test_a_fix_under_way_does_not_bring_back_the_repository(project):
    project.review(ADD, script={"fix": {**FIX_ADD, "until": "go"}})
    project.run("fix", 1, "--detach")
    until(lambda: project.calls("fix"))
    shutil.rmtree(project.root)
    project.release()
    until(lambda: not project.workers())
    assert not project.root.exists()
