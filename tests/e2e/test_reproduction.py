"""A skeptic's test in a real tree: run in a copy, and brought along by any kind of fix."""

import json
import sys

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, FIX_DIVIDE

SUMS = "import calc\nassert calc.add(2, 3) == 5, 'it subtracts'\n"
ZERO = "import calc\nassert calc.divide(1, 0) == 0\n"


def skeptic(text, verdict="confirmed", **more):
    return {"write": {"test_calc.py": text}, "reply": {"verdict": verdict, "reason": "ran"}, **more}


def put_to_a_test(project, *items, flags=(), **script):
    project.configure(f"test = {json.dumps([sys.executable, '-B', '{files}'])}")
    started = project.review(*items, flags=flags, script={"verify": skeptic(SUMS), **script})
    return started if flags else project.run("verify", *range(1, len(items) + 1))


def test_only_the_test_is_kept_and_the_author_cannot_change_it(project):
    cheat = {"replace": [*FIX_ADD["replace"]], "write": {"test_calc.py": "pass\n"}}
    test = put_to_a_test(project, ADD, verify=skeptic(SUMS, **FIX_ADD), fix=cheat).finding(1)[
        "reproduction"
    ]
    assert (test["result"], test["summary"], project.read()) == ("reproduced", "it subtracts", CALC)
    assert project.run("fix", 1).finding(1)["fix"]["evidence"] == "proven"
    assert (
        project.read("test_calc.py") == SUMS and "it subtracts" in project.calls("fix")[0]["prompt"]
    )
    project.run("undo", 1)
    assert project.git("status", "-s") == "M calc.py"
    assert "Test: reproduced" in project.text("show").out
    assert project.run("stats").json["reviewers"][0]["reproduced"] == 1


def test_two_tests_of_one_name_both_come_along_even_with_a_fix_by_hand(project):
    put_to_a_test(project, ADD, DIVIDE, **{"verify/#2": skeptic(ZERO), "fix": FIX_DIVIDE})
    project.write({"calc.py": CALC.replace("a - b", "a + b")})
    project.run("done", 1)
    fixes = [each["fix"] for each in project.run("fix", 2).json["findings"]]
    assert [each["evidence"] for each in fixes] == ["proven", "proven"]
    assert (project.read("test_calc.py"), project.read("test_calc_2.py")) == (SUMS, ZERO)


def test_a_wrong_test_flags_the_fix_until_it_is_dropped(project):
    put_to_a_test(project, ADD, verify=skeptic(SUMS.replace("5", "6")), fix=FIX_ADD)
    assert project.run("fix", 1).states == ["flagged"]
    assert project.run("drop", 1).states == ["fixed"]
    assert project.git("status", "-s") == "M calc.py"
    assert (project.run("undo", 1).states, project.read()) == (["open"], CALC)


def test_a_frozen_reviews_skeptic_may_write_a_test_which_outweighs_its_word(project):
    project.commit(message="Add sums")
    script = {
        "review/1": {},
        "review/finder-1/1": {"reply": {"verdict": "findings", "findings": [ADD]}},
    }
    flags = ("--workflow", "adversarial", "--commit", "HEAD")
    done = put_to_a_test(project, flags=flags, verify=skeptic(SUMS, "refuted"), **script)
    assert (done.status, done.finding(1)["skeptic"]) == ("unresolved", "confirmed")


def test_tests_that_share_a_file_survive_a_redo_and_are_dropped_singly(project):
    old, zero = "import calc\n", "assert calc.divide(1, 0) == 0\n"
    project.write({"test_calc.py": old})
    project.git("add", "test_calc.py")
    script = {"verify/#2": skeptic(ZERO), "fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE}
    put_to_a_test(project, ADD, DIVIDE, **script)
    assert "+assert calc.add" in project.text("show", "--finding", "1").out
    for command in (("fix", 1), ("fix", 2), ("undo", 1)):
        project.run(*command)
    assert project.run("redo", 1).states == ["fixed", "fixed"]
    assert project.run("drop", 1).states == ["fixed", "fixed"]
    assert project.read("test_calc.py") == old + zero
