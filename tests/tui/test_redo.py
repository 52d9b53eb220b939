"""Bringing back what an undo removed, and the key that does it."""

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, MEAN
from tests.tui.driving import dashboard

FIXED = CALC.replace("a - b", "a + b")


async def test_redo_finds_the_fix_that_was_undone_last(inside):
    inside.review(ADD, DIVIDE, script={"fix": FIX_ADD})
    inside.run("fix", 1)
    inside.run("undo", 1)
    async with dashboard(inside) as board:
        await board.sees("^r redo")
        await board.press("j")
        assert "redo" not in board.text
        await board.press("ctrl+r")
        await board.reaches("triage", "fixed", "open")
        assert (board.cursor, inside.read()) == (1, FIXED)
    assert len(inside.calls("fix")) == 1


async def test_a_cancelled_review_offers_undo_and_redo_and_no_decision(inside):
    inside.review(ADD, DIVIDE, script={"fix": FIX_ADD})
    inside.run("fix", 1)
    inside.run("cancel")
    async with dashboard(inside) as board:
        assert "f fix" not in board.text and "e edit" not in board.text
        await board.press("j")
        await board.sees("U undo fix")
        await board.press("U")
        await board.sees("^r redo")
        assert inside.read() == CALC


async def test_a_key_that_the_user_gave_away_stays_theirs(inside):
    inside.configure('keys = { skip = "ctrl+r" }')
    inside.review(ADD, DIVIDE, MEAN, script={"fix": FIX_ADD})
    inside.run("fix", 1)
    inside.run("undo", 1)
    async with dashboard(inside) as board:
        await board.press("j", "ctrl+r")
        assert board.states == ["open", "skipped", "open"]
        await board.press("question_mark", "question_mark")
        await board.sees(": Bring back the fix")
        await board.press("escape", "colon", *"Bring back")
        await board.until(lambda: "undo removed" in board.text and "Skip it" not in board.text)
        await board.press("enter")
        await board.reaches("triage", "fixed", "skipped", "open")
