"""The dashboard around the findings: holds, failures, the list, starting, and settings."""

import pytest

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.tui.app import ReviewApp
from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, MEAN, alive, findings, until
from tests.tui.driving import dashboard


def held(project):
    project.review(ADD, flags=["--auto", "--max-rounds", "1"], script={"fix": FIX_ADD})


async def test_a_held_review_opens_on_its_summary_and_one_key_continues(inside):
    held(inside)
    async with dashboard(inside) as board:
        for text in ("HELD", "1 new 1 fixed 0 open", "c Continue", "E End it here"):
            await board.sees(text)
        await board.press("c")
        await board.reaches("approved")


async def test_one_key_ends_a_held_review_unapproved(inside):
    held(inside)
    async with dashboard(inside) as board:
        await board.press("E", "enter")
        await board.sees("UNRESOLVED not an approval")
    assert len(inside.calls("review")) == 1


async def test_a_failed_review_shows_its_raw_output_and_one_key_retries(inside):
    inside.script({"review": {"reply": "Sorry, no diff."}})
    inside.run("review")
    async with dashboard(inside) as board:
        await board.sees("INCOMPLETE")
        await board.sees("Raw output of bot")
        inside.script({"review": findings(ADD)})
        await board.press("t")
        await board.reaches("triage", "open")


async def test_the_wait_shows_activity_and_cancelling_takes_two_presses(inside):
    inside.script({"review": {"stderr": "reading calc.py", "until": "never"}})
    inside.run("review", "--detach")
    async with dashboard(inside) as board:
        await board.sees("reading calc.py")
        await board.sees("/27m")
        await board.press("x")
        assert board.board.state.status == "reviewing"
        await board.press("x")
        await board.sees("CANCELLED")
    until(lambda: not alive(inside.calls()[0]["pid"]))


async def test_a_dead_worker_is_started_again(inside):
    inside.script({"review": findings(ADD, until="go")})
    inside.run("review", "--detach")
    until(inside.calls)
    async with dashboard(inside) as board:
        inside.close()
        inside.release()
        await board.reaches("triage", "open")


async def test_the_first_review_opens_by_itself_and_a_later_one_only_appears(inside):
    async with dashboard(inside) as board:
        await board.sees("No review here yet")
        await board.sees("bot will review")
        first = inside.review(ADD, DIVIDE).json["id"]
        await board.sees("add subtracts")
        await board.press("j")
        second = inside.review(MEAN).json["id"]
        await board.sees("+1 active")
        assert (board.board.state.review.id, board.cursor) == (first, 2)
        await board.press("b", "k", "enter")
        assert board.board.state.review.id == second


async def test_reviews_that_need_the_user_are_listed_first(inside):
    inside.review(ADD)
    inside.script({})
    inside.run("review")
    async with dashboard(inside) as board:
        await board.press("b")
        assert board.text.index("triage") < board.text.index("approved")


async def test_starting_a_review_shows_its_calls_first(inside):
    inside.script({"review": findings(ADD)})
    async with dashboard(inside) as board:
        await board.press("N")
        board.app.screen.query_one("#workflow").value = "adversarial"
        await board.sees("3 agent calls")
        board.app.screen.query_one("#target").value = "files"
        await board.sees("Name the files")
        await board.pilot.click("#argument")
        await board.press(*"missing.py", "enter")
        await board.sees("missing.py")
        assert not inside.calls()
        await board.press(*["backspace"] * 10, *"calc.py", "enter")
        await board.reaches("unresolved", "open")
    assert inside.run("show").json["target"] == "files"


async def test_the_thread_has_every_message_and_its_raw_text(inside):
    inside.review(ADD, DIVIDE, script={"fix": FIX_ADD})
    inside.run("refute", 2, "--note", "b is never 0")
    inside.run("fix", 1)
    inside.run("submit")
    async with dashboard(inside) as board:
        await board.press("3")
        assert [each.name for each in board.thread.rows.items] == [
            *("diff", "request", "reply", "rebuttal", "ruling", "to fix", "fix"),
            *("diff", "report", "reply"),
        ]
        await board.press("g", "j", "j", "j")
        await board.sees("b is never 0")
        await board.press("j", "enter")
        await board.sees('"ruling": "withdraw"')


async def test_the_mouse_picks_rows_tabs_and_keys(inside):
    inside.review(ADD, DIVIDE)
    async with dashboard(inside) as board:

        async def click(text):
            y = next(y for y, line in enumerate(board.lines) if text in line)
            await board.pilot.click(offset=(board.lines[y].index(text), y))
            await board.settle()

        await click("divide fails")
        await click("skip")
        assert board.states == ["open", "skipped"]
        await click("Summary")
        await board.sees("Rounds")


async def test_the_palette_runs_a_command(inside):
    inside.review(ADD, MEAN)
    async with dashboard(inside) as board:
        await board.press("colon", *"all minor")
        await board.until(lambda: "Skip all minor" in board.text and "Skip it" not in board.text)
        await board.press("enter")
        await board.reaches("triage", "open", "skipped")


async def test_keys_are_remapped_everywhere(inside):
    inside.configure('theme = "light"\nkeys = { skip = "f", fix = "ctrl+f,s" }')
    inside.review(ADD, DIVIDE)
    async with dashboard(inside) as board:
        await board.sees("^f fix f skip")
        await board.press("f")
        assert (board.states, board.app.theme) == (["skipped", "open"], "light")


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ('keys = { fix = "z", skip = "z" }', "both `fix` and `skip`"),
        ('keys = { skipp = "z" }', "Did you mean `skip`"),
        ('keys = { skip = "" }', "needs a key"),
        ('theme = "ligth"', "Did you mean `light`"),
    ],
)
def test_a_bad_setting_is_named_before_the_dashboard_opens(inside, setting, said):
    inside.configure(setting)
    with pytest.raises(UserError, match=said):
        ReviewApp(Checkout.open(str(inside.root)))


async def test_any_size_keeps_the_keys_in_view(inside):
    inside.review(ADD, DIVIDE)
    async with dashboard(inside) as board:
        for size in ((40, 8), (24, 12), (200, 60), (80, 10), (45, 40)):
            await board.pilot.resize_terminal(*size)
            await board.settle()
            assert "? help" in board.lines[-1] and "f fix" in board.text, board.text
            assert "▶" in board.text, board.text


async def test_a_review_that_ignores_the_repositorys_settings_opens_without_them(inside):
    inside.commit({".reviewtui.toml": "no_such_key = 1\n", "calc.py": ""})
    inside.write({"calc.py": CALC})
    inside.review(ADD, flags=["--ignore-repo-config"])
    async with dashboard(inside) as board:
        await board.press("s", "N")
        await board.sees("unknown key `no_such_key`")
        assert board.states == ["skipped"]


async def test_the_form_fixes_unattended_only_by_a_persons_choice_and_says_so(inside):
    inside.write({".reviewtui.toml": 'workflow = "loop"\n'})
    async with dashboard(inside) as board:
        await board.press("N", "ctrl+s")
        await board.sees("you have not trusted it")
        assert not inside.ledger_rows("SELECT 1 FROM reviews")
        board.app.screen.query_one("#workflow").value = "loop"
        board.app.screen.query_one("#target").value = "diff"
        await board.sees("This review fixes unattended")
        board.app.screen.query_one("#mode").value = "interactive"
        await board.until(lambda: "agent call" in board.text and "unattended" not in board.text)
