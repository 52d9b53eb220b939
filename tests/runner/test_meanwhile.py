"""A check takes minutes, and the user goes on working."""

import contextlib
import os
import signal

import pytest

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, FIX_DIVIDE, until
from tests.tui.driving import dashboard

FIXED = CALC.replace("a - b", "a + b")
WITH_THE_FIX, WITHOUT_IT = "grep -q 'a + b' calc.py", "grep -q 'a - b' calc.py"
HOLD = "printf 'so far\\nso good'; touch {signals}/held"
HOLD += "; until test -e {signals}/go; do sleep 0.02; done"


@contextlib.contextmanager
def held(project, when, then="true", numbers=(1,), fix=FIX_ADD):
    """The body runs while a run of the check stands still. Afterwards the review has settled."""
    project.configure(f"check = '''if {when}; then {HOLD}; fi; {then}'''")
    project.review(ADD, DIVIDE, script={"fix/#1": fix, "fix/#2": FIX_DIVIDE})
    project.run("fix", *numbers, "--detach")
    until((project.signals / "held").exists)
    yield
    (project.signals / "go").touch()
    project.run("wait")


def evidence(project):
    return project.run("show").finding(1)["fix"]["evidence"]


def test_the_baseline_runs_while_the_author_works(project):
    with held(project, WITHOUT_IT, fix={**FIX_ADD, "until": "answer"}):
        assert project.read() == CALC
        project.release("answer")
        until(lambda: project.read() == FIXED)
    assert evidence(project) == "checked"


def test_the_run_sees_its_snapshot_and_the_users_edit_stays_beside_the_formatting(project):
    mine = FIXED.replace("a / b", "BROKEN")
    with held(project, WITH_THE_FIX, "sed -i.old 's/a + b/a+b/' calc.py; ! grep BROKEN calc.py"):
        project.write({"calc.py": mine})
    assert (project.read(), evidence(project)) == (mine.replace("a + b", "a+b"), "checked")
    assert project.run("undo", 1).code == 0
    assert project.read() == CALC.replace("a / b", "BROKEN")
    assert project.git("status", "--short") == "M calc.py"


@pytest.mark.parametrize("when", [WITHOUT_IT, WITH_THE_FIX], ids=["before its run", "during it"])
def test_a_fix_that_is_stashed_is_not_vouched_for(project, when):
    with held(project, when):
        until(lambda: project.read() == FIXED)
        project.git("stash", "-q")
    assert evidence(project) is None
    project.git("stash", "pop", "-q")
    assert evidence(project) == "applied"


def test_the_search_for_a_culprit_keeps_its_snapshot_and_leaves_the_tree_alone(project):
    project.write({"seen.txt": "old"})
    project.git("add", "seen.txt"), project.git("commit", "-qm", "Add a file", "seen.txt")
    searching = "echo >> {signals}/runs; test $(grep -c ^ {signals}/runs) = 4"
    with held(project, searching, "grep old seen.txt && ! grep 'else 0' calc.py", (1, 2)):
        assert "a + b" in project.read() and "else 0" in project.read()
        project.commit({"seen.txt": "new"})
    assert project.run("show").states == ["fixed", "flagged"]
    assert not project.git("status", "--short")


@pytest.mark.parametrize(
    ("spoil", "vouches"),
    [
        ("git checkout -q HEAD calc.py", False),
        ("rm calc.py", False),
        ("echo 'X = 1' > calc.py", False),
        ("sed -i.old 's/a + b/a - b/' calc.py; echo '# generated' >> calc.py", False),
        ("echo '(' >> calc.py", True),
        ("grep -q sum calc.py && sed -i.old 's/sum(values)/0/' calc.py", True),
    ],
)
def test_a_check_that_spoils_the_fixs_file_does_not_spoil_the_users(project, spoil, vouches):
    project.configure(f'check = "{spoil}"')
    project.review(ADD, script={"fix": FIX_ADD})
    project.run("fix", 1)
    assert (project.read(), evidence(project)) == (FIXED, "checked" if vouches else "applied")


def test_an_undo_does_not_wait_for_the_check_which_begins_again_without_that_fix(project):
    with held(project, "grep -q 'else 0' calc.py", "! grep 'else 0' calc.py", (1, 2)):
        assert project.run("undo", 2).states == ["fixed", "open"]
    assert evidence(project) == "checked"


def test_a_baseline_is_taken_again_when_the_sandbox_is_opened(project):
    project.env["DB_PASSWORD"] = "made-up"
    check = """check = 'test -n "$DB_PASSWORD" && ! grep -q else calc.py'"""
    project.configure(check)
    project.review(ADD, DIVIDE, script={"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE})
    assert project.run("fix", 1).finding(1)["fix"]["evidence"] == "applied"
    project.configure(f'{check}\nsandbox.env = ["DB_PASSWORD"]')
    assert project.run("fix", 2).states == ["fixed", "flagged"]


def test_a_killed_workers_run_ends_and_its_copy_is_removed(project):
    with held(project, WITH_THE_FIX):
        (worker,) = project.workers()
        os.kill(worker, signal.SIGKILL)
        until(lambda: not project.processes(f"{project.signals}/go"), "the check to end")
    assert evidence(project) == "checked"
    assert project.run("cancel").status == "cancelled"
    until(lambda: not project.scratch_copies(), "the copies to be removed")


def test_a_fix_of_ones_own_has_a_baseline_too(project):
    project.configure("check = \"echo '1 failed'; false\"")
    project.review(ADD)
    project.write({"calc.py": FIXED})
    done = project.run("done", 1)
    assert done.states == ["fixed"] and "vouches for nothing" in str(done.json["warnings"])


async def test_the_dashboard_shows_a_runs_time_and_last_line(inside):
    with held(inside, WITH_THE_FIX):
        async with dashboard(inside, (45, 32)) as board:
            await board.sees("so good")
            assert any(
                "check" in row and row.rstrip().endswith("s") for row in board.text.split("\n")
            )
