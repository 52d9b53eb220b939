"""Advice, previews, groups, limits and the ending, through the dashboard's keys."""

from tests.e2e.test_two_reviewers import EMPTY, REWORDED, both
from tests.support.project import (
    ADD,
    CALC,
    DIVIDE,
    FIX_ADD,
    MEAN,
    USAGE_LIMIT,
    advice,
    finding,
    findings,
)
from tests.tui.driving import dashboard

FIXED = CALC.replace("a - b", "a + b")


async def test_advice_comes_by_itself_in_one_call_and_triage_does_not_wait_for_it(inside):
    inside.configure("advice = true")
    judge = {**advice("agree", "disagree", "ignore", plan="flip the sign"), "until": "go"}
    inside.review(ADD, DIVIDE, MEAN, script={"judge": judge, "fix": FIX_ADD})
    async with dashboard(inside) as board:
        await board.until(lambda: inside.calls("judge"))
        await board.press("G", "s")
        await board.reaches("triage", "open", "open", "skipped")
        inside.release()
        await board.sees("Plan: flip the sign")
        assert "→f" in board.lines[4] and "→r" in board.lines[5]
        await board.press("full_stop", "R")
        assert board.board.prompt.input.value == "reason 2"
        await board.press("enter")
        await board.reaches("triage", "fixed", "refuted", "skipped")
    assert len(inside.calls("judge")) == 1


async def test_an_alternative_is_picked_and_passed_on(inside):
    script = {"judge": advice("agree", alternatives=["use sum", "use operator"]), "fix": FIX_ADD}
    inside.review(ADD, script=script)
    async with dashboard(inside) as board:
        await board.press("ctrl+a")
        await board.sees("Or (m): use sum")
        await board.press("m", "j", "enter")
        await board.reaches("triage", "fixed")
    assert "use operator" in inside.calls("fix")[0]["prompt"]


async def test_prepared_fixes_wait_for_a_key(inside):
    inside.configure("advice = true\nprepare = true")
    inside.review(ADD, DIVIDE, script={"judge": advice("agree", "ignore"), "fix": FIX_ADD})
    async with dashboard(inside) as board:
        await board.sees("Preview: f applies it")
        assert inside.read() == CALC
        await board.press("f")
        await board.reaches("triage", "fixed", "open")
    assert (inside.read(), len(inside.calls("fix"))) == (FIXED, 1)


async def test_every_attempt_can_be_read(inside):
    inside.configure("repairs = 1")
    steps = [{"replace": [["calc.py", *pair]]} for pair in (("a - b", "a + (b"), ("(b\n", "b\n"))]
    inside.review(ADD, script={"fix": steps})
    inside.run("fix", 1)
    async with dashboard(inside, (60, 70)) as board:
        await board.sees("Attempt 1")
        assert "a + (b" in board.text and "syntax failed" in board.text


async def test_a_group_is_one_row_that_shows_both_texts_until_it_is_split(inside):
    both(inside, findings(EMPTY), {"review": findings(REWORDED)})
    async with dashboard(inside, (100, 40)) as board:
        assert board.listed == [1] and "+1" in board.text
        await board.sees(EMPTY["title"])
        await board.sees(REWORDED["title"])
        await board.press("s")
        await board.reaches("triage", "skipped", "skipped")
        await board.press("u", "minus")
        await board.until(lambda: board.listed == [1, 2])
        await board.press("space", "space", "equals_sign")
        await board.until(lambda: board.listed == [1])


async def test_at_a_limit_the_reset_is_shown_and_another_agent_takes_over(inside):
    settings, tasks = inside.second_agent("spare", {"review": findings(ADD)})
    inside.configure(settings)
    inside.script({"review": USAGE_LIMIT})
    inside.run("review")
    async with dashboard(inside, (60, 40)) as board:
        await board.sees("usage limit; until")
        await board.press("W")
        await board.sees("usage limit; retry")
        await board.press("H")
        await board.press(
            *"j" * board.app.screen.rows.items.index("spare reviews for bot"), "enter"
        )
        await board.reaches("triage", "open")
    assert (len(inside.calls()), tasks()) == (1, ["review"])


async def test_a_silent_agent_is_named(inside):
    inside.configure("stall = 1")
    inside.script({"review": {"until": "go"}})
    inside.run("review", "--detach")
    async with dashboard(inside) as board:
        await board.sees("bot review silent")
        inside.release()
        await board.reaches("approved")


async def test_n_says_what_it_will_do_and_the_end_says_what_is_left_to_commit(inside):
    inside.review(ADD, script={"fix": FIX_ADD})
    async with dashboard(inside) as board:
        await board.press("n")
        await board.sees("This ends the review as unresolved.")
        await board.press("f", "escape")
        assert inside.run("show").states == ["open"]
        inside.write({"other.py": "LIMIT = 2\n"})
        await board.press("n")
        await board.sees("This sends round 2 to bot.")
        await board.press("escape", "f")
        await board.reaches("triage", "fixed")
        await board.press("n")
        await board.sees("It reports 1 fixed.")
        await board.press("enter")
        await board.sees("The fixes are not committed")
        await board.sees("calc.py #1 applied")
        await board.sees("Change calc.py after review")
        await board.press("L")
        assert board.app.clipboard.endswith("\n\nReview finding: add subtracts.\n")
        inside.commit()
        await board.press("1", "2")
        assert "not committed" not in board.text


async def test_markdown_is_rendered_and_obeys_nothing_else(inside):
    body = "**Bad** `List<T>` __init__ [red]x[/red] \x1b[2J\n\n```py\nif x:\n    y\n```\n- one"
    inside.review(finding(body=body))
    async with dashboard(inside, (60, 40)) as board:
        await board.sees("Bad List<T> __init__ [red]x[/red] ␛[2J if x: y • one")


async def test_the_start_form_takes_a_second_reviewer(inside):
    settings, tasks = inside.second_agent("two", {})
    inside.configure(settings)
    async with dashboard(inside) as board:
        await board.press("N")
        for field, agent in (("#reviewer", "bot"), ("#with", "two")):
            board.app.screen.query_one(field).value = agent
        await board.press("ctrl+s")
        await board.reaches("approved")
    assert (len(inside.calls("review")), tasks()) == (1, ["review"])
