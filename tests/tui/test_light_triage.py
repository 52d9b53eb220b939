"""Many findings at once, what a row says, notes of several lines, and bursts of keys."""

import asyncio

import pytest
from textual._xterm_parser import XTermParser
from textual.events import Paste

from reviewtui.core.review.model.claim import Claim
from reviewtui.tui import escape_key, theme
from reviewtui.tui.filters import Listing
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.render import row
from tests.review.story import Story
from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, MEAN, advice, finding, findings
from tests.tui.driving import dashboard, locked

TITLE = "The timer is never cleared when an upload fails early on"


def drawn(width, code_changed=False, title=TITLE, **claim):
    story = Story().reply(Claim("major", title, file="a.py", line=1, **claim))
    pen = LineWriter(width, theme.Styles(theme.DARK), str)
    one = row.Row(story.review, [story[1]], code_changed)
    lines = [each.text for each in row.lines(pen, one, False, False, False)]
    assert len(lines) == row.height(pen, one)
    return lines


def test_a_row_takes_a_second_line_only_where_its_title_needs_it():
    assert " ".join(" ".join(drawn(44)).split()) == f"1 ▲ major {TITLE}"
    assert [TITLE in line for line in drawn(79)] == [True]
    assert "? Short" in drawn(39, title="Short", confidence="plausible")[0]
    first, second = drawn(39, True, title="A lock is held across an await")
    assert first.split()[3:] == ["code", "changed"] and "A lock is held across an await" in second


@pytest.mark.parametrize("search", ["ＫｉＢ", "ｶﾞｲﾄﾞ", "ms"])
def test_a_search_ignores_the_width_of_characters(search):
    story = Story().reply(Claim("major", "KiB のガイド ＭＳ"))
    assert Listing(search=search).admits(story[1]) and not Listing(search="MiB").admits(story[1])


@pytest.mark.parametrize(
    ("data", "typing", "keys"),
    [
        ("\x1bfj", False, ["escape", "f", "j"]),
        ("\x1b.\x1b2\x1b\r", False, ["escape", "full_stop", "escape", "2", "escape", "enter"]),
        ("\x1bS\x1b[B", False, ["escape", "S", "down"]),
        ("\x1bx", False, ["alt+x"]),
        ("\x1bb\x1b\r\x1bj", True, ["ctrl+left", "ctrl+j", "escape", "j"]),
    ],
)
def test_escape_and_the_next_key_are_two_keys(data, typing, keys):
    escape_key.keep_pairs()
    meant = (escape_key.meant(each, typing, {"alt+x"}) for each in XTermParser().feed(data))
    assert [key.key for each in meant for key in each] == keys


async def test_all_advice_is_shown_followed_and_taken_back(inside):
    script = {"judge": advice("agree", "disagree", "ignore"), "fix": FIX_ADD}
    inside.review(ADD, DIVIDE, MEAN, script=script)
    assert "reviewtui advise" in inside.text("follow", "--all").err
    inside.run("advise")
    assert "1 fix, 1 rebut, 1 skip" in inside.text("follow").err
    async with dashboard(inside) as board:
        await board.press("A")
        await board.sees("The author would not fix #2.")
        await board.press("escape", "greater_than_sign")
        await board.sees("Do as advised: 1 fix, 1 rebut, 1 skip.")
        assert board.states == ["open"] * 3
        await board.press("enter")
        await board.reaches("triage", "fixed", "refuted", "skipped")
        await board.press("u")
        await board.reaches("triage", "open", "open", "open")
        assert inside.read() == CALC
        await board.press("j", "O")
        assert board.board.prompt.input.value == "reason 2"


async def test_rows_tell_of_a_question_and_of_an_edit_under_the_summary(inside):
    reply = {"verdict": "findings", "findings": [ADD, DIVIDE], "summary": "Not fit to merge."}
    inside.script({"review": {"reply": reply}, "fix": {"reply": "Raise, or return 0?"}})
    inside.run("review")
    inside.run("fix", 2)
    async with dashboard(inside) as board:
        assert "Not fit to merge." in board.lines[4]
        inside.write({"calc.py": CALC.replace("a - b", "a + b")})
        await board.sees("code changed")
        assert board.findings.hints()[0] == ("done", "done")
        shown = inside.run("show")
        assert [each["code_changed"] for each in shown.json["findings"]] == [True, False]
        assert shown.json["summary"] == "Not fit to merge." and "Not fit" in shown.json["report"]
        await board.press("question_mark", "d")
        await board.reaches("triage", "fixed", "open")
        await board.sees("needs your answer")
        await board.sees("Raise, or return 0?")
        assert board.findings.hints()[0] == ("fix_note", "answer")
    assert not inside.run("show").finding(1)["code_changed"]


async def test_a_note_takes_pasted_lines_and_the_editor(inside, monkeypatch):
    inside.review(ADD, DIVIDE)
    inside.tool("ed", 'echo "and a third" >> "$2"')
    monkeypatch.setenv("EDITOR", "ed")
    async with dashboard(inside) as board:
        await board.press("S")
        board.app.post_message(Paste("一行目\r" + "a long second line " * 3 + "ends"))
        await board.sees("一行目 a long second line a long second line a long second line ends")
        board.send("\x07\n4\r")
        await board.reaches("triage", "skipped", "open")
    lines = inside.run("show").finding(1)["reason"].split("\n")
    assert (lines[0], lines[2:]) == ("一行目", ["and a third", "4"])


async def test_the_form_steers_a_review_and_one_step_passes_its_limit(inside):
    inside.configure('workflow = "once"\nworkflows.once = { extends = "roundtrip", rounds = 1 }')
    inside.script({"review/1": findings(ADD), "fix": FIX_ADD})
    async with dashboard(inside) as board:
        board.send("N\t\tquokkas\twombats\x13")
        await board.reaches("triage", "open")
        await board.press("f", "n")
        await board.sees("past the round limit")
        await board.press("enter")
        await board.reaches("approved")
    assert all(word in inside.calls("review")[0]["prompt"] for word in ("quokkas", "wombats"))


async def test_no_key_of_a_burst_is_lost_or_lands_on_another_finding(inside):
    inside.write({"calc.py": "".join(f"value{n} = {n}\n" for n in range(24))})
    inside.review(*(finding(line=n, title=f"title{n}x") for n in range(1, 25)))
    async with dashboard(inside) as board:
        with locked(inside):  # so the screen still shows 1 and 2 as open
            board.send("ssg\tSthree\r")
            await board.sees("3 … major title3x")
            assert board.cursor == 4
        detours = ("?\x1b", "Sno\x1b", "/x\x1b", ":x\x1b", "N\x1b", "n\x1b", "2\x1b", "su", "jk")
        for n in range(4, 25):  # each note is being recorded and drawn while the next is typed
            board.send(f"{detours[n % len(detours)]}S{n}x\x1b[D\x1b[3~!\r")
            await asyncio.sleep(n % 3 / 50)
        await board.reaches("triage", *["skipped"] * 24)
    reasons = [each["reason"] for each in inside.run("show").json["findings"]]
    assert reasons == [None, None, "three", *(f"{n}!" for n in range(4, 25))]
