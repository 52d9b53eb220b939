"""One dashboard, and one list, over several repositories and worktrees."""

import shutil
import sys

import pytest

from reviewtui.core.engine.api import lookout, overview, start
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.rules.summary import review_summary
from reviewtui.core.store import dashboards, repositories
from reviewtui.tui.engine_client import EngineClient
from tests.review.story import CRASH, LEAK, UNRATED, triage
from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, MEAN, findings, until
from tests.tui.driving import dashboard


def listed(project, *flags):
    return project.run("list", "--all", *flags, cwd=project.home).json


def approve(project, cwd=None):
    project.script({})
    assert project.run("review", cwd=cwd).status == "approved"


def at_rest(project):
    """A reader that finds a log folds it into the ledger's file, which counts as a change."""
    until(lambda: not project.workers())
    project.ledger_rows("PRAGMA wal_checkpoint(TRUNCATE)")


def test_the_list_is_grouped_and_a_limit_hides_nothing_that_waits(project):
    billing = project.another_repository("billing")
    project.review(ADD, cwd=billing)
    for cwd in (billing, project.root):
        approve(project, cwd)
    assert project.text("demo").code == 0
    rows = listed(project, "--limit", 1)["reviews"]
    assert [(each["group"], each["repository"], each["checkout"]) for each in rows] == [
        ("needs_you", "billing", str(billing)),
        ("done", "repo", str(project.root)),
    ]
    line = project.text("list", "--all", cwd=project.home).out.splitlines()[1].split()
    assert line[:4] + line[-2:] == ["needs", "you", "billing", "main", "1", "critical"]
    assert len(project.run("list").json["reviews"]) == 1


def test_a_repository_that_cannot_be_read_is_named_and_left_as_it_is(project):
    moved, emptied = map(project.another_repository, ("moved", "emptied"))
    for cwd in (project.root, moved, emptied):
        approve(project, cwd)
    at_rest(project)
    there = moved.rename(project.base / "there")
    shutil.rmtree(emptied / ".git/reviewtui")
    project.ledger_file.write_bytes(b"not a database" * 100)
    for cwd in (project.root, emptied):
        got = project.run("list", "--all", cwd=cwd).json
        assert [each.partition(":")[0] for each in got["warnings"]] == ["emptied", "moved", "repo"]
    assert not (emptied / ".git/reviewtui").exists()
    project.run("list", cwd=there)
    got = listed(project)
    assert ([each["checkout"] for each in got["reviews"]], len(got["warnings"])) == (
        [str(there)],
        2,
    )
    project.run("prune", cwd=there)
    (warning,) = listed(project)["warnings"]
    assert "is corrupt" in warning


def test_a_review_with_a_fix_under_way_needs_the_person_while_a_finding_waits_for_them():
    def group(story):
        return story.status, overview.group(review_summary(story.review))

    story = triage(CRASH, LEAK).decide("fix", 1)
    assert group(story) == ("fixing", "needs_you")
    assert group(story.decide("skip", 2)) == ("fixing", "working")
    assert group(triage(CRASH, UNRATED, mode="auto")) == ("fixing", "working")


def test_names_tell_repositories_apart():
    homes = ("/a/x/api/.git", "/b/x/api/.git", "/c/api/.bare", "/srv/web.git", "/a/.git/modules/ui")
    found = repositories.told_apart([repositories.at(f"{each}/reviewtui", "") for each in homes])
    assert [each.name for each in found] == ["a/x/api", "b/x/api", "c/api", "web", "ui"]


def test_only_a_few_ledgers_are_read_first_and_then_only_those_that_change(inside, monkeypatch):
    approve(inside)
    at_rest(inside)
    for number in range(lookout.READ_FIRST + 2):
        shutil.copytree(inside.root, copy := inside.base / f"copy{number}")
        repositories.note(f"{copy}/.git/reviewtui", str(copy))
    read, real = [], overview.read
    monkeypatch.setattr(overview, "read", lambda *given: read.append(given[0]) or real(*given))
    looking = lookout.Lookout(None, everywhere=True)
    assert len(looking.first(None).reviews) == len(read) == lookout.READ_FIRST
    assert len(looking.refresh(sweep=True).reviews) == len(read) == lookout.READ_FIRST + 3
    assert len(looking.folders) == len(read) + 1
    read.clear()
    inside.review(ADD, cwd=copy)
    assert looking.refresh(sweep=True).reviews[0]["checkout"] == str(copy)
    assert [each.root for each in read] == [str(copy)]


async def test_tab_goes_round_all_that_waits_and_each_key_acts_in_its_own_checkout(inside):
    billing, topic = inside.another_repository("billing"), inside.another_worktree("topic")
    (topic / ".reviewtui.toml").write_text('check = "true"\n')
    assert inside.run("trust", cwd=topic).code == 0
    inside.review(ADD, cwd=topic)
    inside.review(MEAN)
    inside.review(ADD, DIVIDE, cwd=billing, script={"fix": FIX_ADD})
    async with dashboard(inside, everywhere=True) as board:
        stops = []
        for _ in range(5):
            stops.append((" ".join(board.lines[0].split()[:3]), board.cursor))
            await board.press("tab")
        assert stops == [
            *(("billing · main", 1), ("billing · main", 2)),
            *(("repo · main", 1), ("repo · topic", 1), ("billing · main", 1)),
        ]
        board.burst("s", "tab", "s", "tab")  # none of them waits for a ledger
        await board.until(lambda: "repo · topic" in board.lines[0])
        await board.press("f")
        await board.reaches("triage", "fixed")
        await board.sees("tab next review")
    assert inside.run("show", cwd=topic).finding(1)["fix"]["evidence"] == "checked"
    assert inside.run("show", cwd=billing).states == ["open", "skipped"]
    assert (inside.run("show").states, inside.read()) == (["skipped"], CALC)


async def test_tab_waits_for_the_repositories_that_the_first_frame_did_without(inside, monkeypatch):
    inside.review(ADD)
    inside.review(DIVIDE, cwd=(billing := inside.another_repository("billing")))
    monkeypatch.setattr(EngineClient, "start_watching", lambda _: None)  # it has yet to look
    async with dashboard(inside, everywhere=True) as board:
        assert len(board.board.state.reviews) == 1
        board.burst("tab", "s")
        await board.reaches("triage", "skipped")
    assert (inside.run("show").states, inside.run("show", cwd=billing).states) == (
        ["skipped"],
        ["open"],
    )


async def test_one_key_widens_and_narrows_to_the_open_reviews_repository(inside):
    inside.review(DIVIDE, cwd=inside.another_repository("billing"))
    approve(inside)
    async with dashboard(inside) as board:
        await board.press("b")
        assert "billing" not in board.text
        await board.press("0")
        order = [
            board.text.index(t) for t in ("Needs you", "billing · main", "Done", "repo · main")
        ]
        assert order == sorted(order)
        with board.app.presence.recorded():  # so a notification from anywhere leads here
            assert [each.everywhere for each in dashboards.open_now()] == [True]
        await board.press("k", "k", "enter")
        await board.sees("divide fails")
        await board.press("0")
        await board.sees("Reviews of billing")
        assert "Done" not in board.text


async def test_a_review_starts_in_any_worktree_under_that_ones_settings_and_trust(inside):
    billing = inside.another_repository("billing")
    topic = inside.another_worktree("topic", of=billing)
    (topic / ".reviewtui.toml").write_text(
        'check = "true"\n[workflows.brief]\nextends = "roundtrip"\n'
    )
    async with dashboard(inside, everywhere=True) as board:
        await board.press("D")
        await board.sees("No review is open")
        await board.press("N")
        await board.sees("No repository is known yet")
        approve(inside, billing)
        await board.sees("billing · main")
        inside.script({"review": findings(ADD)})
        await board.press("N")
        board.app.screen.query_one("#worktree").value = "billing · topic"
        await board.sees("you have not trusted it")
        board.app.screen.query_one("#workflow").value = "brief"
        inside.run("trust", cwd=topic)
        await board.press("ctrl+s")
        await board.reaches("triage", "open")
    started = inside.run("show", cwd=topic).json
    assert (started["checkout"], started["workflow"]) == (str(topic), "brief")


async def test_the_decisions_are_those_of_the_open_reviews_repository(inside):
    billing = inside.another_repository("billing")
    for cwd, fault in ((inside.root, MEAN), (billing, DIVIDE)):
        inside.review(fault, cwd=cwd)
        inside.run("skip", 1, "--note", "It is meant so.", cwd=cwd)
    async with dashboard(inside, everywhere=True) as board:
        await board.press("D")
        await board.sees("billing · Decisions")
        await board.press("escape", "tab", "D")
        await board.sees("mean of nothing")
        await board.press("d", "enter")
    assert not inside.run("decisions").json["decisions"]
    assert inside.run("decisions", cwd=billing).json["decisions"]


async def test_a_repository_that_goes_while_its_review_is_open_costs_one_row(inside):
    billing = inside.another_repository("billing")
    inside.review(DIVIDE)
    inside.review(ADD, cwd=billing)
    at_rest(inside)
    async with dashboard(inside, everywhere=True) as board:
        await board.press("j")
        shutil.rmtree(billing)
        await board.sees("! billing deleted or moved")
        await board.press("G", "enter", "j", "enter")
        await board.until(lambda: "Cannot be read" not in board.text)
        await board.press("tab", "s")
        await board.reaches("triage", "skipped")
    assert not billing.exists()


def test_a_review_is_listed_although_its_command_died_just_after_recording_it(inside, monkeypatch):
    monkeypatch.setattr(start, "start_worker", lambda *_: sys.exit())
    checkout = Checkout.open(str(inside.root))
    with pytest.raises(SystemExit):
        start.start(checkout, start.plan(checkout, start.StartOptions()))
    assert [each.root for each in repositories.known()] == [str(inside.root)]
