"""A review stays on the user's own change, and its fixes can come out, while they use git."""

import pytest

from tests.support.project import ADD, CALC, FIX_ADD

FIXED = CALC.replace("a - b", "a + b")


def fixed(project, *flags, fix=FIX_ADD):
    project.review(ADD, flags=flags, script={"fix": fix})
    assert project.run("fix", 1).states == ["fixed"]


@pytest.mark.parametrize("move", ["rebase main", "merge --no-edit main"])
def test_other_peoples_commits_stay_out(project, move):
    project.git("switch", "-qc", "feature")
    project.commit()
    fixed(project, "--branch")
    project.commit()
    project.git("switch", "-q", "main")
    project.commit({"theirs.py": "by_a_colleague = 1\n"})
    project.git("switch", "-q", "feature")
    project.git(*move.split())
    done = project.run("submit")
    assert (done.status, done.json["round"], done.json["files"]) == ("approved", 2, ["calc.py"])
    assert "by_a_colleague" not in project.calls("review")[-1]["prompt"]


def test_a_stashed_change_is_not_approved(project):
    fixed(project)
    project.git("stash")
    assert project.run("submit").code and project.run("show").status != "approved"


def test_a_review_pauses_on_a_detached_head_and_goes_on_at_home(project):
    project.commit()
    project.review(ADD, flags=("--commit", "HEAD"), script={"fix": FIX_ADD})
    project.git("switch", "-q", "--detach")
    assert project.run("fix", 1).code and project.read() == CALC
    project.git("switch", "-q", "main")
    assert project.run("fix", 1).states == ["fixed"] and project.read() == FIXED


def test_an_older_commit_of_a_partial_clone_is_reviewed_and_fixed(project):
    project.commit()
    project.commit({"other.py": "LIMIT = 2\n"})
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", project.root.as_uri(), "../clone")
    project.root = project.base / "clone"
    fixed(project, "--commit", "HEAD~1")
    assert project.read() == FIXED


def test_an_edit_after_the_approval_is_listed(project):
    assert project.run("review").json["changed_since_approval"] == []
    project.write({"calc.py": FIXED, "unreviewed.py": ""})
    assert project.run("show").json["changed_since_approval"] == ["calc.py"]


def test_undo_and_redo_work_after_a_cancel_a_new_branch_name_and_a_move(project):
    test = "mkdir tests && echo 'exit 0' > tests/run.sh && chmod +x tests/run.sh"
    fixed(project, fix={**FIX_ADD, "shell": test})
    project.run("cancel")
    project.git("branch", "-m", "better-name")
    project.root = project.root.rename(project.base / "moved")
    assert project.run("undo", 1).code == 0
    assert project.read() == CALC and not (project.root / "tests").exists()
    project.write({"calc.py": f"{CALC}# mine\n"})
    assert project.run("redo", 1).code == 0
    assert project.read() == f"{FIXED}# mine\n" and len(project.calls("fix")) == 1
    assert (project.root / "tests/run.sh").stat().st_mode & 0o100


def test_an_undo_spares_the_files_that_a_fix_only_stopped_ignoring(project):
    project.write({".gitignore": "*.log\ndata/\n", "data/results.csv": "a week of work\n"})
    fixed(project, fix={"write": {".gitignore": "*.log\n"}})
    assert project.run("undo", 1).code == 0
    assert project.read(".gitignore") == "*.log\ndata/\n"
    assert project.read("data/results.csv") == "a week of work\n"
