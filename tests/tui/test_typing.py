"""Prompts that refuse an answer, and keys that come through an input method."""

import pytest
from textual.events import Key

from reviewtui.tui.input_method import as_pressed
from tests.support.project import ADD, DIVIDE, MEAN
from tests.tui.driving import dashboard, locked


@pytest.mark.parametrize("key", ["a", "y", "ctrl+n"])
async def test_words_after_a_refused_key_stay_words(inside, key):
    inside.review(ADD, DIVIDE, script={"ask": {"reply": "Both.", "until": "go"}})
    inside.run("ask", 1, "--note", "which way?", "--detach")
    if key == "ctrl+n":
        inside.run("cancel")
    async with dashboard(inside) as board:
        await board.press("1", key, *"first", "enter")
        assert (board.board.prompt.input.value, board.states) == ("first", ["open", "open"])
        assert board.board.prompt.question
        if key == "a":
            (inside.agent / "go").touch()
            await board.sees("Both.")
            await board.press("enter")
            await board.sees("you ask: first")


async def test_a_required_note_is_asked_for_until_it_is_given(inside):
    inside.review(ADD, script={"fix": {"write": {"other.py": "LIMIT = 2\n"}}})
    inside.run("fix", 1)
    async with dashboard(inside) as board:
        await board.press("a", "enter")
        await board.sees("Type the question")
        await board.press("escape", "y", "space", "enter")
        await board.sees("needs a note that says why")
        await board.press(*"safe", "enter")
        await board.reaches("triage", "fixed")


async def test_a_note_outlives_the_engines_refusal(inside):
    inside.review(ADD, DIVIDE)
    async with dashboard(inside) as board:
        inside.write({".reviewtui.toml": 'check = "true"\n'})
        await board.press("F", *"gently", "enter")
        await board.sees("you have not trusted it")
        assert board.board.prompt.question
        assert (board.cursor, board.board.prompt.input.value) == (1, "gently")
    async with dashboard(inside) as board:
        assert board.board.prompt.input.value == "gently"


async def test_a_refused_note_waits_for_someone_who_has_moved_on(inside):
    inside.review(ADD, DIVIDE, MEAN)
    async with dashboard(inside) as board:
        inside.write({".reviewtui.toml": 'check = "true"\n'})
        with locked(inside):
            await board.pilot.press("F", *"gently", "enter", "j")
        await board.sees("Your note is kept for #1")
        assert board.board.prompt.question is None
        await board.press("g", "S")
        assert board.board.prompt.input.value == "gently"


@pytest.mark.parametrize(
    ("character", "key"),
    {
        "ｊ": "j",
        "Ｆ": "F",
        "２": "2",
        "？": "question_mark",
        "／": "slash",
        "・": "slash",
        "。": "full_stop",
        "\u3000": "space",
        "あ": "a",
        "お": "o",
        "か": "か",
        "é": "é",
    }.items(),
)
def test_a_committed_character_stands_for_its_key(character, key):
    assert as_pressed(Key(character, character)).key == key


async def test_an_input_method_works_on_every_screen_and_leaves_typing_alone(inside):
    inside.configure('keys = { skip = "z", last = "う", undo_last = "ctrl+z" }')
    inside.review(ADD, DIVIDE, MEAN)
    async with dashboard(inside) as board:
        await board.press("ｊ", "ｚ", "？")
        await board.sees("Have it fixed and checked")
        board.burst(*"ｑｇうＳあ。ｑ")
        await board.press("enter")
        assert board.states == ["open", "skipped", "skipped"]
    assert inside.run("show").finding(3)["reason"] == "あ。ｑ"


async def test_a_note_for_the_next_round_outlives_the_dashboard_and_is_sent(inside):
    inside.review(ADD)
    async with dashboard(inside) as board:
        await board.press("ctrl+n", "enter")
        await board.sees("Type a note")
        await board.press(*"again")
    async with dashboard(inside) as board:
        await board.press("enter")
        await board.until(lambda: len(inside.calls("review")) == 2)
    assert "for this round: again" in inside.calls("review")[1]["prompt"]
    assert not inside.ledger_rows("SELECT * FROM drafts")


async def test_overruling_opens_with_the_rebuttal_that_lost(inside):
    restated = {"reply": {"rulings": [{"n": 1, "ruling": "restate", "reason": "It stands."}]}}
    inside.review(ADD, script={"rule": restated})
    inside.run("refute", 1, "--note", "b is negated")
    async with dashboard(inside) as board:
        await board.press("O")
        assert board.board.prompt.input.value == "b is negated"
