"""Ways in which a review or a fix could seem better than it is."""

import pytest

from tests.e2e.workflows import run
from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, FIX_DIVIDE, MEAN, finding, findings

BLIND = {"verdict": "approved", "findings": [], "examined": "nothing", "not_examined": "No access."}


@pytest.mark.parametrize("workflow", ["roundtrip", "converge", "adversarial"])
def test_a_reviewer_that_examined_nothing_has_not_approved(project, workflow):
    done = run(project, workflow, {"review": {"reply": BLIND}})
    assert done.status == "incomplete" and "No access." in done.json["reason"]


def test_what_a_reviewer_left_unexamined_is_reported(project):
    done = run(project, "roundtrip", {"review": {"reply": {**BLIND, "examined": "add"}}})
    assert done.status == "approved"
    assert done.json["warnings"] == ["Not examined (reviewer): No access."]


@pytest.mark.parametrize("command", ["skip 1 --note later", "refute 1 --overrule"])
def test_a_persons_word_makes_no_pass_of_a_confirmed_finding(project, command):
    run(project, "adversarial", {"review/finder-1": findings(ADD)})
    project.run(*command.split())
    done = project.run("submit")
    assert done.code == 1 and "finder-1 1" in done.json["report"]


def test_a_remembered_decision_approves_nothing_and_covers_nothing_worse(project):
    project.review(DIVIDE)
    project.run("refute", 1, "--note", "the only caller checks")
    again = project.review(DIVIDE)
    assert (again.code, again.states) == (1, ["refuted"])
    assert "in earlier reviews" in project.run("submit").json["reason"]
    assert project.review({**DIVIDE, "severity": "critical"}).states == ["open"]


def test_a_skipped_finding_that_returns_as_critical_is_open(project):
    worse = findings({**MEAN, "severity": "critical"})
    project.review(ADD, MEAN, script={"fix": FIX_ADD, "review/2": worse})
    project.run("fix", 1)
    project.run("skip", 2)
    done = project.run("submit", "--fail-on", "critical")
    assert (done.code, done.states) == (1, ["fixed", "skipped", "open"])


def test_a_reviewer_cannot_overwrite_an_open_finding_by_naming_it(project):
    second = findings({**MEAN, "repeats": 1})
    project.review(ADD, DIVIDE, script={"fix": FIX_DIVIDE, "review/2": second})
    project.run("fix", 2)
    titles = [each["title"] for each in project.run("submit").json["findings"]]
    assert titles == [ADD["title"], DIVIDE["title"], MEAN["title"]]


@pytest.mark.parametrize("edit", ["", "# more\n"])
def test_a_fix_that_was_taken_out_by_hand_reopens_its_finding(project, edit):
    project.review(ADD, script={"fix": FIX_ADD})
    project.run("fix", 1)
    project.write({"calc.py": CALC + edit})
    done = project.run("submit", "--fail-on", "major")
    assert (done.code, done.states) == (1, ["open"])
    assert "no longer in the files" in done.finding(1)["reason"]
    assert project.run("fix", 1).code == 0 and "a + b" in project.read()


@pytest.mark.parametrize("new", ["calc.py:2:12: F821 Undefined name", "something else broke"])
def test_a_task_runners_own_error_line_excuses_no_new_failure(project, new):
    fails = "echo 'make: *** [Makefile:2: lint] Error 1'; exit 2"
    project.tool("lint", f"echo 'old trouble'; grep -q 'a + b' calc.py && echo '{new}'; {fails}")
    project.configure('check = "lint"')
    project.review(ADD, script={"fix": FIX_ADD})
    assert project.run("fix", 1).states == ["flagged"]


def test_a_change_that_no_fix_made_gets_the_projects_check(project):
    project.configure('check = "grep -q LIMIT other.py"')
    project.review(ADD)
    project.write({"other.py": "x = 1\n"})
    done = project.run("submit")
    assert done.code and "other.py" in " ".join(done.json["warnings"])
    failure = done.finding(2)
    assert (failure["title"], failure["state"]) == ("The project's check fails", "open")


def test_a_denial_justifies_no_file(project):
    fix = {**FIX_ADD, "write": {"other.py": None}, "reply": "I left other.py alone since it works."}
    assert project.review(ADD, flags=["--auto"], script={"fix": fix}).states == ["open"]
    assert project.read("other.py")


def test_a_flagged_fix_widens_the_scope_for_no_other(project):
    project.review(ADD, DIVIDE, script={"fix": {"shell": "echo 'x = 1' >> other.py"}})
    project.run("fix", 1)
    assert project.run("fix", 2).states == ["flagged", "flagged"]


def test_a_fix_cannot_switch_off_its_own_check(project):
    project.write({".reviewtui.toml": 'check = "false"\n'})
    project.run("trust")
    fix = {**FIX_ADD, "write": {".reviewtui.toml": ""}}
    done = run(project, "converge", {"review/code/1": findings(ADD), "fix": fix})
    assert done.status == "unresolved" and "false" in project.read(".reviewtui.toml")


def test_a_failed_check_that_was_kept_is_no_convergence(project):
    project.configure("check = \"grep -q 'a - b' calc.py\"")
    run(project, "converge", {"review/code/1": findings(ADD), "fix": FIX_ADD}, "--interactive")
    project.run("fix", 1)
    project.run("keep", 1, "--note", "the check is wrong")
    done = project.run("submit")
    assert (done.code, done.json["round"]) == (1, 2)


def test_fixes_made_before_a_retry_are_reviewed_by_it(project):
    script = {"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE, "review/2": [{"exit": 1}, {}]}
    project.review(ADD, DIVIDE, script=script)
    project.run("fix", 1)
    assert project.run("submit").status == "incomplete"
    project.run("fix", 2)
    assert project.run("retry").status == "approved"


def test_a_workflows_own_reviewer_also_reviews_the_fixes(project):
    own = '[workflows.mine]\nextends = "adversarial"\nreviewers = [{role = "x", agent = "bot"}]'
    project.configure(f'author = "bot"\n{own}', agents=False)
    run(project, "mine", {"review/1": findings(ADD), "fix": FIX_ADD})
    project.run("fix", 1)
    assert project.run("submit").status == "approved"
    assert [call["round"] for call in project.calls("review")] == [1, 2]


def test_a_reviewers_replacement_reaches_no_file_outside_the_review(project):
    project.write({".git/info/exclude": ".envrc\n", ".envrc": "A=1\n"})
    edit = {"start_line": 1, "start_column": 1, "end_line": 1, "end_column": 1, "text": "B=2\n"}
    claim = finding(file=".envrc", line=1, suggestion=".envrc must change", edits=[edit])
    run(project, "converge", {"review/code/1": findings(claim)})
    assert project.read(".envrc") == "A=1\n"


def test_a_staged_change_that_the_work_tree_takes_back_is_named(project):
    project.git("add", "calc.py")
    project.write({"calc.py": ""})
    done = project.run("review")
    assert done.code == 5 and "calc.py (staged, but" in done.json["error"]["message"]


def test_lint_approves_no_language_that_it_did_not_read(project):
    project.write({"Main.java": "class Main {\n", "notes.txt": "Prose.\n"})
    alone = project.run("review", "--reviewer", "lint")
    assert alone.status == "incomplete" and "no checker for Main.java, so" in alone.json["reason"]
    assert project.run("review", "--reviewer", "lint,bot").status == "approved"
    project.write({"calc.py": "import os\n"})
    assert project.run("review", "--reviewer", "lint").states == ["open"]


@pytest.mark.parametrize("stream", ["reply", "stderr"])
def test_a_limit_with_exit_0_is_no_review_and_keeps_the_findings_in_prose(project, stream):
    step = {"reply": "1. [major] `calc.py:2` add subtracts\n", "stderr": ""}
    step[stream] += "You've hit your usage limit."
    project.script({"review": step})
    done = project.run("review")
    assert (done.status, done.finding(1)["partial"], len(project.calls())) == (
        "incomplete",
        True,
        1,
    )
    assert "usage limit" in done.json["reason"] and "limit" not in done.finding(1)["body"]


def test_a_submodule_that_moves_again_is_reviewed_again(project):
    (project.root / "library").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},library")
    project.review(ADD)
    project.run("refute", 1, "--note", "It is meant to.")
    project.git("update-index", "--cacheinfo", f"160000,{'2' * 40},library")
    assert project.run("submit").status == "approved" and len(project.calls("review")) == 2
