"""The Changes view."""

import pytest

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, PNG, finding
from tests.tui.driving import dashboard

LONG = "".join(f"line{n} = {n}\n" for n in range(1, 201))


def here(board):
    row = board.changes.widget.current
    return row.path, row.kind, row.number


async def test_findings_sit_at_their_lines_and_take_the_usual_keys(inside):
    inside.review(ADD, DIVIDE, script={"fix": FIX_ADD})
    async with dashboard(inside) as board:
        await board.press("4", "f")
        await board.sees("That key acts on a finding")
        await board.press("tab", "tab")
        await board.sees("6+ return a / b ▶▲ #2 major divide fails on zero")
        await board.press("s", "tab", "f")
        await board.reaches("triage", "fixed", "skipped")
        await board.sees("2 #1+ return a + b")
        assert board.board.view.name == "changes"


async def test_one_key_goes_through_the_scopes_and_strangers_lines_are_marked(inside):
    inside.review(ADD, script={"fix": FIX_ADD})
    inside.run("fix", 1)
    inside.write({"calc.py": inside.read() + "stray = 1\n"})
    async with dashboard(inside) as board:
        await board.press("4")
        await board.sees("whole change")
        await board.sees("11 ? +stray = 1")
        await board.press("h")
        await board.sees("since round 1 1 file +2 -1")
        await board.press("h")
        await board.sees("fix 1 1 file +1 -1")
        assert "stray" not in board.text


async def test_moving_searching_and_more_context(inside):
    inside.commit({"long.py": LONG})
    inside.write({"long.py": LONG.replace("= 20\n", "= 21\n").replace("= 150\n", "= needle\n")})
    inside.write({"z.py": "last = 1\n"})
    inside.review(finding(file="z.py", line=1))
    async with dashboard(inside, (45, 24)) as board:
        await board.press("4", "right_square_bracket", "right_square_bracket")
        assert here(board) == ("long.py", "code", 149)
        await board.press("right_curly_bracket")
        assert here(board) == ("z.py", "file", 0)
        await board.press("slash", *"NEEDLE", "enter")
        assert here(board) == ("long.py", "code", 150) and "line155" not in board.text
        await board.press("z")
        assert here(board) == ("long.py", "code", 150) and "line153" in board.text
        await board.press("j", "j", "j", "j", "j")
        assert here(board) == ("long.py", "code", 155)
        await board.press("Z")
        assert here(board) == ("long.py", "code", 153)
        await board.press("left_square_bracket")
        assert here(board) == ("long.py", "code", 149)
        await board.press("left_curly_bracket")
        assert here(board) == ("long.py", "file", 0)
        await board.press("asterisk")
        assert here(board) == ("long.py", "code", 150)


async def test_a_finding_of_ones_own_is_added_at_the_cursor(inside):
    inside.review(ADD)
    async with dashboard(inside) as board:
        await board.press("4", "slash", *"len(", "enter", "plus", *"minor: empty list", "enter")
        await board.sees("#2 minor empty list")
    added = inside.run("show").finding(2)
    assert [added[k] for k in ("file", "line", "severity")] == ["calc.py", 10, "minor"]


async def test_the_editor_opens_at_the_line(inside, monkeypatch):
    inside.tool("vim", f'echo "$@" > {inside.base}/opened')
    monkeypatch.setenv("EDITOR", "vim")
    inside.review(ADD)
    async with dashboard(inside) as board:
        await board.press("4", "slash", *"len(", "enter", "e")
    assert (inside.base / "opened").read_text() == f"+10 {inside.root}/calc.py\n"


@pytest.mark.parametrize("width", [40, 160])
async def test_every_kind_of_file_shows(inside, width):
    inside.commit({"old.py": LONG, "gone.txt": "bye\n", "run.sh": "true\n", "calc.py": CALC})
    inside.git("mv", "old.py", "new.py")
    (inside.root / "gone.txt").unlink()
    (inside.root / "run.sh").chmod(0o755)
    inside.write({"logo.png": PNG, ".env": "KEY=hunter2\n", "名前.txt": "漢字" * 400})
    inside.write({"calc.py": CALC.replace("a - b", "a - c")})
    inside.review(ADD)
    async with dashboard(inside, (width, 110)) as board:
        await board.press("4")
        for text in (
            "Renamed from old.py.", "D gone.txt -1", "from 100644 to 100755", "A binary file",
            "Left out of the review", "名前.txt", "more characters)",
        ):  # fmt: skip
            await board.sees(text)
        assert "hunter2" not in board.text
        beside = any("a - b" in line and "a - c" in line for line in board.lines)
        assert beside == (width == 160)


async def test_a_key_that_two_views_have_goes_to_the_one_in_front(inside):
    inside.review(ADD, DIVIDE)
    async with dashboard(inside) as board:
        board.app.context.keymap.keys["scope"] = ["s"]
        await board.press("s", "4", "s")
        await board.sees("since round 1")
        assert board.states == ["skipped", "open"]
