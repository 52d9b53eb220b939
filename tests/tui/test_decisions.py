"""Putting off, forgetting and learning, through the dashboard's keys."""

from tests.support.project import ADD, DIVIDE
from tests.tui.driving import dashboard


async def test_a_finding_is_put_off_listed_and_forgotten(inside):
    inside.review(ADD, DIVIDE)
    async with dashboard(inside) as board:
        await board.press("l", "2")
        await board.sees("Put off until the next review")
        await board.press("D")
        await board.sees("It comes back in the next review")
        await board.press("d", "enter")
        await board.sees("Nothing is remembered")
        await board.press("escape")
        assert board.board.view.name == "summary"
    assert inside.run("decisions").json["decisions"] == []


async def test_each_rule_is_accepted_edited_or_rejected_with_no_review_open(inside):
    rules = [{"text": text, "decisions": [1]} for text in ("One.", "Two", "Three.")]
    inside.review(ADD, script={"learn": {"reply": {"rules": rules}}})
    inside.run("skip", 1, "--note", "it is meant")
    inside.run("cancel")
    inside.run("prune", "--days", 0, "--keep", 0)
    async with dashboard(inside) as board:
        await board.press("ctrl+l", "enter")
        await board.sees("Decisions · 3 rules proposed")
        await board.press("g")
        await board.sees("From 1 decision of yours")
        await board.sees("it is meant")
        board.burst("y", "e")
        await board.sees("Add this rule")
        await board.press("x", "enter", "d")
        assert inside.read("REVIEW.md").endswith("\n- One.\n- Twox\n")
        await board.press("u")
        await board.sees("1 rule proposed")
    assert inside.read("REVIEW.md").endswith("\n- One.\n")
    assert [each["text"] for each in inside.run("learn").json["rules"]] == ["Twox"]
