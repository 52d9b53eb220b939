"""Keys in the real dashboard, judged by the files on disk and by what the agents were asked."""

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, FIX_DIVIDE, MEAN, finding, findings
from tests.tui.driving import dashboard

FIXES = {"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE}
RESTATE = {"reply": {"rulings": [{"n": 2, "ruling": "restate", "reason": "b can be 0"}]}}


async def test_fix_refute_skip_and_next_round_end_approved(inside):
    inside.review(ADD, DIVIDE, MEAN, script=FIXES)
    async with dashboard(inside) as board:
        await board.press("f", "R", *"b is never 0", "enter", "s")
        await board.reaches("triage", "fixed", "refuted", "skipped")
        assert inside.read() == CALC.replace("a - b", "a + b")
        assert "b is never 0" in inside.calls("rule")[0]["prompt"]
        await board.press("g")
        assert "- " in board.text and "+     return a + b" in board.text
        await board.sees("syntax passed")
        await board.press("n", "enter")
        await board.reaches("approved")
        await board.sees("APPROVED")


async def test_decisions_do_not_wait_for_the_work_they_cause(inside):
    inside.review(ADD, DIVIDE, MEAN, script={"fix": {**FIX_ADD, "until": "go"}})
    async with dashboard(inside) as board:
        await board.press("f", "s")
        assert (board.cursor, board.states) == (3, ["fixing", "skipped", "open"])
        await board.sees("bot fix 1")
        inside.release()
        await board.reaches("triage", "fixed", "skipped", "open")
        assert (board.cursor, board.listed) == (3, [1, 2, 3])


async def test_undo_takes_decisions_back_one_by_one(inside):
    inside.review(ADD, DIVIDE, MEAN, script=FIXES)
    async with dashboard(inside) as board:
        await board.press("f", "f", "s")
        await board.reaches("triage", "fixed", "fixed", "skipped")
        await board.press("u", "u")
        await board.reaches("triage", "fixed", "open", "open")
        assert (board.cursor, inside.read()) == (2, CALC.replace("a - b", "a + b"))
        await board.press("k", "U")
        await board.reaches("triage", "open", "open", "open")
        assert inside.read() == CALC
        await board.press("u")
        await board.sees("no decision of yours to undo")


async def test_a_ruling_reaches_a_person_who_has_moved_on_and_can_be_overruled(inside):
    inside.review(ADD, DIVIDE, MEAN, script={"rule": RESTATE})
    async with dashboard(inside) as board:
        await board.press("j", "R", *"no", "enter")
        await board.sees("#2 open. Restated by the reviewer: b can be 0")
        assert board.cursor == 3
        await board.press("k", "O", "enter")
        await board.reaches("triage", "open", "refuted", "open")


async def test_a_flagged_fix_is_kept_with_a_reason_or_dropped(inside):
    stray = {"write": {"other.py": "LIMIT = 2\n"}}
    broken = {"replace": [["calc.py", "a / b", "a / ("]]}
    inside.review(ADD, DIVIDE, script={"fix/#1": stray, "fix/#2": broken})
    async with dashboard(inside) as board:
        await board.press("A")
        await board.reaches("triage", "flagged", "flagged")
        await board.sees("scope failed: other.py is outside")
        await board.press("n")
        await board.sees("Keep or undo each flagged fix first: 1, 2")
        await board.press("y", *"needed", "enter", "U")
        await board.reaches("triage", "fixed", "open")
    assert (inside.read(), inside.read("other.py")) == (CALC, "LIMIT = 2\n")
    assert "needed" in inside.run("show").finding(1)["reason"]


async def test_marks_and_bulk_keys(inside):
    inside.review(ADD, DIVIDE, MEAN, finding("major", line=9, title="untyped"), script=FIXES)
    async with dashboard(inside) as board:
        assert board.listed == [1, 2, 4, 3]
        await board.press("j", "space", "space", "s")
        assert board.states == ["open", "skipped", "open", "skipped"]
        await board.press("u")
        assert board.states == ["open"] * 4
        await board.press("M")
        assert board.states == ["open", "open", "skipped", "open"]
        await board.press("M")
        await board.sees("No minor finding is undecided")


async def test_a_key_that_cannot_apply_says_why_and_moves_nothing(inside):
    inside.review(ADD, DIVIDE)
    async with dashboard(inside) as board:
        for key, why in {
            "U": "there is nothing to undo",
            "p": "Only an open, unclassified finding",
            "c": "This review is not held",
            "E": "Only a held review",
            "t": "Nothing has failed",
            "w": "No message is waiting",
            "e": "Set $EDITOR",
        }.items():
            await board.press(key)
            await board.sees(why)
        await board.press("2", "s")
        await board.sees("That key acts on a finding")
        assert (board.cursor, board.states) == (1, ["open", "open"])


async def test_the_editor_opens_at_the_line_and_its_change_is_checked(inside, monkeypatch):
    inside.review(ADD, DIVIDE)
    inside.write({"calc.py": f"import os\n{CALC}"})
    inside.tool("ed", f'echo "$@" > {inside.base}/asked; sed -i "$EDIT" "$2"')
    monkeypatch.setenv("EDITOR", "ed")
    async with dashboard(inside) as board:
        monkeypatch.setenv("EDIT", "s/a - b/a + b/")
        await board.press("e")
        await board.reaches("triage", "fixed", "open")
        assert (inside.base / "asked").read_text() == f"+3 {inside.root}/calc.py\n"
        monkeypatch.setenv("EDIT", "s|a / b|a / (|")
        await board.press("e")  # the cursor has moved on
        await board.reaches("triage", "fixed", "flagged")
        await board.press("U")
        await board.reaches("triage", "fixed", "open")
    assert inside.read() == f"import os\n{CALC}".replace("a - b", "a + b")


async def test_questions_to_the_reviewer_and_to_a_skeptic(inside):
    refuted = {"reply": {"verdict": "refuted", "reason": "callers check b"}}
    inside.review(
        ADD, DIVIDE, script={"ask": {"reply": "Since add(1, 1) is 0."}, "verify": refuted}
    )
    async with dashboard(inside) as board:
        await board.press("a", *"why", "enter")
        await board.sees("bot: Since add(1, 1) is 0.")
        await board.press("j", "v")
        await board.reaches("triage", "open", "refuted")
        await board.sees("Refuted by the skeptic: callers check b")


async def test_a_half_typed_note_comes_back_and_is_sent_once(inside):
    inside.review(ADD, DIVIDE, MEAN)
    async with dashboard(inside) as board:
        await board.press("s", "R", *"ゼロはx", "backspace")
    async with dashboard(inside) as board:
        assert (board.cursor, board.board.prompt.input.value) == (2, "ゼロは")
        await board.press(*"来ない", "enter")
        await board.reaches("triage", "skipped", "refuted", "open")
    async with dashboard(inside) as board:
        assert board.board.prompt.question is None
        await board.press("S", *"never mind", "escape")
    async with dashboard(inside) as board:
        assert (board.board.prompt.question, board.states[2]) == (None, "open")
    (ruling,) = inside.calls("rule")
    assert "ゼロは来ない" in ruling["prompt"]


async def test_a_live_update_moves_no_row_and_not_the_cursor(inside):
    worse = finding("critical", line=5, title="divide has no types")
    script = {"fix": FIX_DIVIDE, "review/2": findings(worse)}
    inside.review(DIVIDE, MEAN, script=script)
    async with dashboard(inside) as board:
        await board.press("j")
        inside.run("fix", 1)
        inside.run("submit")
        await board.reaches("triage", "fixed", "open", "open")
        assert (board.cursor, board.listed) == (2, [1, 2, 3])
        await board.sees("Round 2: 1 new finding")
        await board.press("tab")
        assert board.cursor == 3


async def test_search_filter_and_sort(inside):
    inside.review(MEAN, DIVIDE, ADD)
    async with dashboard(inside) as board:
        assert board.listed == [3, 2, 1]
        await board.press("slash", *"ZERO")
        assert board.listed == [2]
        await board.press("enter", "s")
        await board.press("escape")
        assert (board.listed, board.states[1]) == ([3, 1, 2], "skipped")
        await board.press("i")
        assert board.listed == [3, 1]
        await board.press("o")
        assert board.listed == [1, 3]
        await board.press("slash", *"nowhere", "enter", "f")
        await board.sees("There is no finding here")


async def test_a_remembered_decision_is_shown_and_undone_with_one_key(inside):
    inside.review(ADD)
    inside.run("skip", 1, "--note", "on purpose")
    inside.review(ADD, DIVIDE)
    async with dashboard(inside) as board:
        await board.press("G")
        await board.sees("Remembered from review")
        await board.press("U")
        assert board.states == ["open", "open"]


async def test_a_copy_lands_in_a_file_where_there_is_no_clipboard(inside):
    inside.review(finding(title="add \x1b[2J subtracts"))
    async with dashboard(inside) as board:
        await board.press("Y")
        await board.sees("No clipboard was found")
    copied = (inside.root / ".git/reviewtui/copied.txt").read_text()
    assert copied.startswith("[major] calc.py:2 add ") and "\x1b" not in copied


async def test_a_failed_check_shows_its_end_at_once_and_the_rest_below(inside):
    lines = "".join(f"echo test_{n} passed\n" for n in range(80))
    inside.tool("tests", f'grep -q "a - b" calc.py && exit\n{lines}echo "2 is not 1"\nexit 1')
    inside.configure('check = "tests"')
    wordy = finding("critical", body="It goes on and on. " * 60)
    others = [finding(line=n, title=f"fault {word}") for n, word in enumerate("abcdefghij", 1)]
    inside.review(wordy, *others, script=FIXES)
    inside.run("fix", 1)
    async with dashboard(inside, (45, 32)) as board:
        assert board.cursor == 1 and "2 is not 1" in board.text, board.text
        assert any("test_0 passed" in line.text for line in board.findings.page.lines)
