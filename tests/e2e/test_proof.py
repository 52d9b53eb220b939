"""Only a test that really fails without a fix, and really passes with it, proves it."""

import json
import sys

import pytest

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD

PYTEST = json.dumps([sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "{files}"])
TEST = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"


def fixed_with(project, test, settings="", fix=FIX_ADD):
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.configure(f"test = {PYTEST}\n{settings}")
    project.review(ADD, script={"fix": {**fix, "write": {"tests/test_calc.py": test}}})
    done = project.run("fix", 1)
    assert done.states == ["fixed"], done
    return done.finding(1)["fix"]


def test_fail_then_pass_is_proven_and_the_tree_holds_only_the_fix(project):
    fix = fixed_with(project, TEST)
    assert fix["evidence"] == "proven"
    assert "1 failed" in str(fix["proof"]) and "1 passed" in str(fix["proof"])
    assert project.git("status", "--short", "-uall").split() == [
        "M",
        "calc.py",
        "??",
        "tests/test_calc.py",
    ]


@pytest.mark.parametrize(
    ("test", "why"),
    [
        (TEST.replace("2, 3", "5, 0"), "passes without the fix too"),
        (TEST.replace("test_add", "check_add"), "No test ran"),
        (TEST.replace("== 5", "== 5 or __import__('os')._exit(137)"), "no result"),
    ],
)
def test_what_proves_nothing(project, test, why):
    fix = fixed_with(project, test)
    assert fix["evidence"] == "applied" and why in fix["proof"]["reason"]


def test_a_fix_whose_own_test_fails_is_repaired_and_then_flagged(project):
    wrong = {**FIX_ADD, "write": {"tests/test_calc.py": TEST.replace("== 5", "== 6")}}
    still_wrong = {"replace": [["tests/test_calc.py", "== 6", "== 7"]]}
    mended = {"replace": [["tests/test_calc.py", "== 7", "== 5"]]}
    project.configure(f"test = {PYTEST}\nrepairs = 1")
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.review(ADD, script={"fix": [wrong, still_wrong, mended]})
    assert project.run("fix", 1).states == ["flagged"]
    assert "assert 5 == 6" in project.calls("fix")[1]["prompt"]
    assert project.run("fix", 1).finding(1)["fix"]["evidence"] == "proven"
    assert (project.run("undo", 1).code, project.read()) == (0, CALC)


def test_a_repair_may_not_take_the_failing_test_away(project):
    wrong = {**FIX_ADD, "write": {"test_calc.py": "def test_add():\n    assert 0\ntest_add()\n"}}
    project.configure(f"test = {json.dumps([sys.executable, '{files}'])}\nrepairs = 1")
    project.review(ADD, script={"fix": [wrong, {"write": {"test_calc.py": None}}]})
    assert project.run("fix", 1).states == ["flagged"]


def test_a_proof_does_not_depend_on_the_next_fix(project):
    project.configure(f"test = {json.dumps([sys.executable, '{files}'])}")
    first = {**FIX_ADD, "write": {"test_calc.py": "import calc\nassert calc.add(2, 3) == 5\n"}}
    second = {"replace": [["calc.py", "a + b", "str(a + b)"]]}
    project.review(ADD, DIVIDE, script={"fix/#1": first, "fix/#2": second})
    assert project.run("fix", 1, 2).finding(1)["fix"]["evidence"] == "proven"


def test_a_test_that_cannot_load_without_the_fix_has_not_met_the_fault(project):
    adds = {"replace": [["calc.py", "def add", "plus = 1\n\n\ndef add"]]}
    fix = fixed_with(
        project, "from calc import plus\n\n\ndef test_it():\n    assert plus\n", fix=adds
    )
    assert fix["evidence"] == "applied" and "could not be loaded" in fix["proof"]["reason"]


def test_a_path_that_leads_to_the_users_own_tree_does_not_hide_the_fault(project):
    project.env["PYTHONPATH"] = str(project.root)  # as an editable install does
    assert fixed_with(project, TEST)["evidence"] == "proven"
    assert project.read() == CALC.replace("a - b", "a + b")


def test_a_fix_that_rewrites_an_assertion_has_no_proof(project):
    project.write({"tests/test_calc.py": TEST.replace("== 5", "== -1")})
    fix = fixed_with(project, TEST)
    assert fix["evidence"] == "applied" and "rewrites an assertion" in str(fix["checks"])


def test_a_test_that_only_meets_a_new_argument_has_not_met_the_fault(project):
    widens = {"replace": [["calc.py", "add(a, b)", "add(a, b, strict=False)"]]}
    fix = fixed_with(project, TEST.replace("2, 3", "5, 0, strict=True"), fix=widens)
    assert fix["evidence"] == "applied" and "never met the fault" in fix["proof"]["reason"]
