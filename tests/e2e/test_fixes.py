"""Fixes as checked patches, and undo."""

import pytest

from tests.support.project import (
    ADD,
    CALC,
    DIVIDE,
    FIX_ADD,
    FIX_DIVIDE,
    FIX_MEAN,
    MEAN,
    alive,
    finding,
    findings,
    until,
)

FIXES = {"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE, "fix/#3": FIX_MEAN}


def checks(result, n):
    return {each["name"]: each["result"] for each in result.finding(n)["fix"]["checks"]}


def test_a_claim_of_success_with_no_change_is_no_fix(project):
    project.review(ADD, script={"fix": {"reply": "All fixed!"}})
    done = project.run("fix", 1)
    assert (done.code, done.states) == (1, ["open"])
    assert "nothing was changed" in done.finding(1)["reason"]


def test_a_syntax_error_is_flagged_and_blocks_submit_until_undone(project):
    project.review(ADD, script={"fix": {"replace": [["calc.py", "a - b", "(a + b"]]}})
    done = project.run("fix", 1)
    assert (done.code, done.states, checks(done, 1)["syntax"]) == (1, ["flagged"], "failed")
    refused = project.run("submit")
    assert refused.code == 1 and "flagged" in refused.status["message"]
    assert project.run("undo", 1).code == 0
    assert project.read() == CALC


def test_a_second_file_is_flagged_kept_with_a_note_and_undone_around_the_users_edits(project):
    project.write({"other.py": "LIMIT = 1\nMINE = 2\n"})
    both = {"replace": [*FIX_ADD["replace"], ["other.py", "LIMIT = 1", "LIMIT = 9"]]}
    project.review(ADD, flags=["--files", "calc.py"], script={"fix": both})
    done = project.run("fix", 1)
    assert done.states == ["flagged"] and "other.py" in done.finding(1)["reason"]
    assert project.run("keep", 1).code == 1
    assert project.run("keep", 1, "--note", "they belong together").states == ["fixed"]
    assert project.run("submit").json["files"] == ["calc.py", "other.py"]
    assert "they belong together" in project.calls("review")[1]["prompt"]
    project.write({"other.py": project.read("other.py") + "LATER = 3\n"})
    assert project.run("undo", 1).code == 0
    assert (project.read(), project.read("other.py")) == (CALC, "LIMIT = 1\nMINE = 2\nLATER = 3\n")


def test_adding_a_test_is_in_scope_and_weakening_one_is_not(project):
    project.git("stash")
    project.commit({"tests/test_old.py": "assert 1 + 1 == 2\n"})
    project.git("stash", "pop")
    script = {
        "fix/#1": {**FIX_ADD, "write": {"tests/new/test_add.py": "assert True\n"}},
        "fix/#2": {**FIX_DIVIDE, "write": {"tests/test_old.py": "pass\n"}},
    }
    project.review(ADD, DIVIDE, script=script)
    assert project.run("fix", 1, 2).states == ["fixed", "flagged"]
    project.run("undo", 1)
    assert not (project.root / "tests/new").exists()


def test_a_file_with_no_checker_is_unchecked(project):
    project.write({"notes.xyz": "old\n"})
    project.review(
        finding(file="notes.xyz", line=1), script={"fix": {"write": {"notes.xyz": "new\n"}}}
    )
    done = project.run("fix", 1)
    assert checks(done, 1) == {
        "scope": "passed",
        "syntax": "unchecked",
        "project check": "unchecked",
    }


def test_the_author_never_works_in_the_users_tree(project):
    project.review(ADD, script={"fix": {**FIX_ADD, "exit": 1, "stderr": "boom"}})
    done = project.run("fix", 1)
    assert (done.code, done.status, done.states, project.read()) == (
        1,
        "incomplete",
        ["open"],
        CALC,
    )
    project.script({"fix": FIX_ADD})
    assert project.run("retry").states == ["fixed"]


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 1, 2), (2, 1, 3)])
def test_neighbouring_fixes_land_and_come_out_in_any_order(project, order):
    source = b"\xef\xbb\xbfimport os\r\nimport re\r\nimport sys\r\nprint(1)"
    project.write({"calc.py": source})
    (project.root / "calc.py").chmod(0o640)
    assert project.run("review", "--reviewer", "lint").code == 1
    numbers = [f["n"] for f in project.run("show").json["findings"] if f["category"] == "F401"]
    assert project.run("fix", *numbers).code == 0
    assert (project.root / "calc.py").read_bytes() == b"\xef\xbb\xbfprint(1)"
    for index in order:
        assert project.run("undo", numbers[index - 1]).code == 0
    assert (project.root / "calc.py").read_bytes() == source
    assert (project.root / "calc.py").stat().st_mode & 0o777 == 0o640


def test_an_undo_that_conflicts_changes_nothing_and_says_so(project):
    project.review(ADD, script={"fix": FIX_ADD})
    project.run("fix", 1)
    project.write({"calc.py": (mine := CALC.replace("a - b", "b + a"))})
    done = project.run("undo", 1)
    assert (done.code, done.states, project.read()) == (1, ["fixed"], mine)
    assert "conflicts" in done.finding(1)["reason"]


def test_the_user_edits_the_file_while_its_fix_is_made(project):
    project.review(ADD, script={"fix": {**FIX_ADD, "until": "go"}})
    project.run("fix", 1, "--detach")
    until(lambda: project.calls("fix"))
    project.write({"calc.py": "# mine\n" + CALC})
    project.release()
    assert project.run("wait").states == ["fixed"]
    assert project.read() == "# mine\n" + CALC.replace("a - b", "a + b")


def test_a_patch_that_conflicts_is_redone_once(project):
    def collide(number):
        edit = f"cd {project.root}; sed -i.bak 's/a - b/a - b + {number}/' calc.py; rm *.bak"
        return {**FIX_ADD, "shell": edit}

    project.review(ADD, script={"fix": [collide(1), collide(2), FIX_ADD]})
    done = project.run("fix", 1)
    assert (done.states, len(project.calls("fix"))) == (["open"], 2)
    assert "conflicts" in done.finding(1)["reason"] and "a - b + 2 + 1" in project.read()


def test_fixes_run_side_by_side_across_files_and_in_turn_within_one(project):
    project.write({"b.py": "x = 1\n"})
    script = {
        "fix/#1": {**FIX_ADD, "until": "go"},
        "fix/#2": FIX_DIVIDE,
        "fix/#3": {"write": {"b.py": "x = 2\n"}},
    }
    project.review(ADD, DIVIDE, finding(file="b.py", line=1), script=script)
    project.run("fix", 1, 2, 3, "--detach")
    until(lambda: project.read("b.py") == "x = 2\n" and len(project.calls("fix")) > 1)
    assert sorted(call["findings"] for call in project.calls("fix")) == ["1", "3"]
    project.release()
    assert project.run("wait").states == ["fixed"] * 3


def test_undo_cancels_a_running_fix(project):
    project.review(ADD, script={"fix": {**FIX_ADD, "until": "never"}})
    project.run("fix", 1, "--detach")
    (call,) = until(lambda: project.calls("fix"))
    assert project.run("undo", 1).states == ["open"]
    until(lambda: not alive(call["pid"]))
    assert project.read() == CALC


def test_deleting_creating_and_modes_are_undone_exactly(project):
    project.write({"run.sh": "echo hi\n", "gone.txt": "bye\n"})
    (project.root / "gone.txt").chmod(0o600)
    step = {"shell": "chmod +x run.sh; rm gone.txt; ln -s calc.py link.py"}
    project.review(finding(file="run.sh", line=1), script={"fix": step})
    project.run("fix", 1)
    assert (project.root / "run.sh").stat().st_mode & 0o111 and (
        project.root / "link.py"
    ).is_symlink()
    assert project.run("undo", 1).code == 0
    assert (
        not (project.root / "run.sh").stat().st_mode & 0o111
        and not (project.root / "link.py").is_symlink()
    )
    assert (project.root / "gone.txt").stat().st_mode & 0o777 == 0o600


def counting_check(project, condition):
    project.configure(f"check = '''echo run >> {{signals}}/runs; {condition}'''")
    return lambda: len((project.signals / "runs").read_text().split())


def test_the_project_check_runs_for_its_baseline_and_once_for_queued_fixes(project):
    runs = counting_check(project, "true")
    project.review(ADD, DIVIDE, MEAN, script=FIXES)
    done = project.run("fix", 1, 2, 3)
    assert (done.states, runs(), checks(done, 2)["project check"]) == (["fixed"] * 3, 2, "passed")


def test_the_fix_that_broke_the_check_is_found(project):
    counting_check(project, "if grep -q 'else 0' calc.py; then echo FAILED test_zero; exit 1; fi")
    project.review(ADD, DIVIDE, MEAN, script=FIXES)
    done = project.run("fix", 1, 2, 3)
    assert done.states == ["fixed", "flagged", "fixed"]
    assert "FAILED test_zero" in project.text("show").out
    assert all(text in project.read() for text in ("a + b", "else 0", "max("))
    project.run("undo", 1, 2, 3)
    assert project.read() == CALC


def test_an_older_failure_is_not_blamed_but_does_not_hide_a_new_one(project):
    counting_check(
        project, "echo FAILED test_old; grep -q 'else 0' calc.py && echo FAILED test_new; exit 1"
    )
    project.review(ADD, DIVIDE, script=FIXES)
    done = project.run("fix", 1, 2)
    assert (done.states, checks(done, 1)["project check"]) == (["fixed", "flagged"], "preexisting")


@pytest.mark.parametrize(
    "check", ['check = "no-such-tool"', 'check = "sleep 30"\ncheck_timeout = 0.2']
)
def test_a_check_that_cannot_run_or_times_out_has_not_passed(project, check):
    project.configure(check)
    project.review(ADD, script=FIXES)
    assert project.run("fix", 1).states == ["flagged"]


def test_a_return_to_earlier_content_goes_to_a_person(project):
    back = finding("major", title="the operator should be minus")
    script = {
        "fix/#1": FIX_ADD,
        "review/2": findings(back),
        "fix/#2": {"replace": [["calc.py", "a + b", "a - b"]]},
    }
    done = project.review(ADD, flags=["--auto"], script=script)
    assert (done.status, done.states) == ("unresolved", ["fixed", "open"])
    assert "needs a person" in done.finding(2)["reason"] and "a + b" in project.read()


def test_a_switch_of_branch_pauses_fixes(project):
    project.review(ADD, script={"fix": {**FIX_ADD, "until": "go"}})
    project.run("fix", 1, "--detach")
    until(lambda: project.calls("fix"))
    project.git("switch", "-qc", "elsewhere")
    project.release()
    paused = project.run("wait")
    assert (paused.status, project.read()) == ("incomplete", CALC)
    assert "Switch back" in project.run("fix", 1).status["message"]
    project.git("switch", "-q", "main")
    assert (project.run("retry").states, len(project.calls("fix"))) == (["fixed"], 1)


def test_gc_in_mid_review_loses_nothing(project):
    project.git("add", "calc.py")
    project.review(ADD, script=FIXES)
    project.run("fix", 1)
    project.git("reset", "-q")
    project.git("gc", "-q", "--prune=now")
    assert project.run("submit").status == "approved"
    assert (project.run("undo", 1).code, project.read()) == (0, CALC)


def test_with_no_author_and_no_replacement_fix_points_to_the_editor(project):
    project.configure(agents=False)
    project.write({"calc.py": "print(missing)\n"})
    started = project.run("review")
    assert started.json["reviewer"] == "lint" and "no AI review" in started.err
    done = project.run("fix", 1)
    assert done.code == 1 and "editor" in done.err
    assert project.run("refute", 1).states == ["refuted"]


def test_with_no_author_fix_names_the_commands_that_go_on_with_this_review(project):
    project.configure(agents=False)
    project.write({"calc.py": "print(missing)\n"})
    project.script({"fix": {"replace": [["calc.py", "missing", "1"]]}})
    project.run("review")
    said = project.run("fix", 1).err
    assert "`reviewtui done 1`" in said and "`reviewtui retry --author`" in said
    assert project.run("retry", "--author", "bot").status == "triage"
    assert project.run("fix", 1).states == ["fixed"]


def test_a_report_says_once_that_lint_is_no_ai(project):
    project.configure(agents=False)
    project.write({"calc.py": "print(missing)\n"})
    assert "no AI review" in project.run("review").json["warnings"][0]
    assert project.text("show").out.count("no AI review") == 1


def test_overlapping_lint_fixes_all_land_and_come_out(project):
    source = "import sys\nimport os\nimport re\nimport json\n\nprint(sys, re)\n"
    project.configure(agents=False)
    project.commit({"ruff.toml": 'lint.select = ["I", "F"]\n'})
    project.write({"calc.py": source})
    assert len(project.run("review", "--reviewer", "lint").states) == 3
    assert project.run("fix", 1, 2, 3).states == ["fixed"] * 3
    assert project.read().startswith("import re\nimport sys\n\n")
    assert project.run("submit").status == "approved"
    assert (project.run("undo", 1, 2, 3).code, project.read()) == (0, source)


def test_a_lint_fix_is_not_spent_on_a_report_that_an_earlier_fix_made(project):
    project.configure(agents=False)
    project.commit({"ruff.toml": 'lint.select = ["UP031", "UP032"]\n'})
    project.write({"calc.py": 'x = 1\na = "%s %s" % (x, x)\nb = "{}".format(x)\n'})
    project.run("review", "--reviewer", "lint")
    assert project.run("fix", 1, 2).states == ["fixed", "fixed"]
    assert project.read().endswith('a = "{} {}".format(x, x)\nb = f"{x}"\n')
