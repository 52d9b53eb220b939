"""No fix is taken on trust: the project's check, and fixes that land in part."""

import pytest

from tests.support.project import ADD, BIN, CALC, FIX_ADD, finding

BAD = "grep -q BAD b.py"


def test_the_baseline_sees_ignored_files_so_a_new_failure_is_not_excused(project):
    project.commit({".gitignore": "local.db\n", "calc.py": ""})
    project.write({"calc.py": CALC, "local.db": "rows\n"})
    project.configure("check = \"test -f local.db && grep -q 'a - b' calc.py\"")
    project.review(ADD, script={"fix": FIX_ADD})
    assert project.run("fix", 1).states == ["flagged"]


@pytest.mark.parametrize(
    ("check", "evidence"), [("true", "checked"), ("echo '1 failed'; false", "applied")]
)
def test_only_a_check_that_passed_vouches_for_a_fix(project, check, evidence):
    project.configure(f'check = "{check}"')
    project.review(ADD, script={"fix": FIX_ADD})
    found = project.run("fix", 1).finding(1)
    assert (found["state"], found["fix"]["evidence"]) == ("fixed", evidence)
    assert ("check fails" in project.text("show").out) == (evidence == "applied")


@pytest.mark.parametrize(
    "check",
    [
        f"{BIN}/ruff format -q --no-cache a.py b.py c.py && ! {BAD}",
        f"! {BAD} && ! (grep -q 2 a.py c.py && mkdir {{signals}}/failed-once)",
    ],
    ids=["reformats", "fails once by chance"],
)
def test_no_good_fix_is_blamed_when_the_check(project, check):
    values = {"a.py": "2", "b.py": "'BAD'", "c.py": "2"}
    project.write(dict.fromkeys(values, "x = 1\n"))
    project.configure(f'check = "{check}"')
    fixes = {
        f"fix/#{n}": {"write": {path: f"x={value}\n"}}
        for n, (path, value) in enumerate(values.items(), 1)
    }
    project.review(*(finding(file=path, line=1, title=path) for path in values), script=fixes)
    assert project.run("fix", 1, 2, 3).states == ["fixed", "flagged", "fixed"]
    assert project.run("undo", 1, 2, 3).code == 0
    assert {project.read(path) for path in values} == {"x = 1\n"}


def test_a_fix_that_needs_a_file_in_an_ignored_folder_is_flagged(project):
    project.commit({".gitignore": "lib/\n", "calc.py": ""})
    project.write({"calc.py": CALC})
    project.review(ADD, script={"fix": {**FIX_ADD, "write": {"lib/limits.py": "X = 2\n"}}})
    assert project.run("fix", 1).states == ["flagged"]
    assert project.run("undo", 1).code == 0
    assert project.read() == CALC and not (project.root / "lib").exists()


def test_an_agent_that_was_called_cannot_start_a_review(project):
    asks = f"reviewtui review --files calc.py --json > {project.base}/answer; true"
    project.script({"review": [{"shell": asks}, {}]})
    assert project.run("review").status == "approved" and len(project.calls()) == 1
    assert "called_agent" in (project.base / "answer").read_text()
