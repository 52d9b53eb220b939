"""Repositories that are not as tidy as a fixture."""

import os
import shutil
import sys

import pytest

from tests.support.project import ADD, CALC, FIX_ADD, MACHINE_PATH, PNG, Project, finding
from tests.support.tmux import require

FIXED = CALC.replace("a - b", "a + b")


def round_trip(project, cwd=None, file="calc.py", flags=()):
    """Review, fix, submit and undo, and see that git's own state never moves."""
    root = cwd or project.root
    before = (
        project.git("status", "--porcelain", "--branch", cwd=root),
        project.git("stash", "list", cwd=root),
    )
    project.script(
        {
            "review/1": {"reply": {"verdict": "findings", "findings": [{**ADD, "file": file}]}},
            "fix": {"replace": [[file, "a - b", "a + b"]]},
        }
    )
    started = project.run("review", *flags, cwd=root)
    assert file in started.json["files"], started
    path = os.path.join(started.json["checkout"], file)
    with open(path, "rb") as stream:
        original = stream.read()
    assert project.run("fix", 1, cwd=root).states == ["fixed"]
    with open(path, "rb") as stream:
        assert stream.read() == original.replace(b"a - b", b"a + b")
    assert project.run("submit", cwd=root).status == "approved"
    assert project.run("undo", 1, cwd=root).code == 0
    with open(path, "rb") as stream:
        assert stream.read() == original
    assert before == (
        project.git("status", "--porcelain", "--branch", cwd=root),
        project.git("stash", "list", cwd=root),
    )
    return started


NAMES = [
    "a b.py",
    "日本語.py",
    "a,b.py",
    "line\nbreak.py",
    "-dash.py",
    'app/[id]/q"x.py',
    ":(top)*.py",
]


@pytest.mark.parametrize(
    "name", NAMES + ([os.fsdecode(b"caf\xe9.py")] if sys.platform == "linux" else [])
)
def test_odd_names(project, name):
    project.commit({name: "\n"})
    project.write({name: CALC})
    assert round_trip(project, file=name).json["files"] == [name]
    assert "+    return a - b" in project.text("show", "--raw").out
    project.write({name: "import os\n"})
    assert project.run("review", "--reviewer", "lint", f"--files={name}").finding(1)["file"] == name
    assert (project.run("fix", 1).code, project.read(name)) == (0, "")


def test_no_commits_yet(tmp_path):
    project = Project(tmp_path, seed=False)
    project.write({"calc.py": CALC, "staged.py": "x = 1\n"})
    project.git("add", "staged.py")
    assert round_trip(project).json["files"] == ["calc.py", "staged.py"]
    assert "no commits yet" in project.run("review", "--branch").status["message"]


def test_deletions_only_a_rename_and_intent_to_add(project):
    project.commit()
    project.git("rm", "-q", "other.py")
    assert project.run("review").json["files"] == ["other.py"]
    project.git("mv", "calc.py", "maths.py")
    project.write({"new.py": CALC + "# and a good deal more\n" * 30})
    project.git("add", "-N", "new.py")
    assert round_trip(project, file="new.py").json["files"] == ["maths.py", "new.py", "other.py"]
    assert "rename from calc.py" in project.text("show", "--raw").out


def test_a_huge_untidy_change_gives_a_bounded_request_and_no_approval(project):
    project.write({f"gen/file{n}.txt": f"{n}\n" for n in range(300)})
    project.write({"big.txt": "0123456789\n" * 300_000, "logo.png": PNG, "inner/x": "x"})
    project.git("init", "-q", "inner")
    project.script(
        {
            "review": {
                "shell": f"cat {project.root}/.git/reviewtui/work/*/*/*.diff > {project.base}/diff"
            }
        }
    )
    done = project.run("review")
    assert (done.code, done.status) == (1, "triage") and "nobody reviewed big.txt" in done.json[
        "reason"
    ]
    assert "very large" in done.err
    assert [each.split()[0] for each in done.json["left_out"]] == ["big.txt", "inner", "logo.png"]
    assert (
        len(project.calls()[0]["prompt"]) < 20_000
        and (project.base / "diff").stat().st_size < 100_000
    )


def test_a_submodule_is_named_and_left_out(project):
    project.git("clone", "-q", str(project.root), str(project.base / "library"))
    project.git(
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        str(project.base / "library"),
        "library",
    )
    project.git("commit", "-qm", "Add a library")
    project.write({"library/calc.py": "changed\n"})
    started = round_trip(project)
    assert started.json["files"] == ["calc.py"] and started.json["left_out"][0].startswith(
        "library"
    )


def test_a_merge_in_progress(project):
    project.commit()
    project.git("switch", "-qc", "side")
    project.commit({"other.py": "LIMIT = 2\n"})
    project.git("switch", "-q", "main")
    project.commit({"other.py": "LIMIT = 3\n"})
    project.git("merge", "side", check=False)
    done = project.run("review", "--reviewer", "lint")
    assert "merge is in progress" in done.err
    assert (done.finding(1)["title"], done.finding(1)["file"]) == (
        "Unresolved merge conflict",
        "other.py",
    )


def test_a_subfolder_a_detached_head_and_a_stash(project):
    project.write({"other.py": "LIMIT = 5\n", "pkg/x.py": "x = 1\n"})
    project.git("stash", "push", "-q", "other.py")
    project.git("switch", "-q", "--detach")
    round_trip(project, cwd=project.root / "pkg", flags=["--files", "../calc.py,x.py"])


def test_a_linked_worktree_shares_the_ledger_and_has_its_own_newest(project):
    linked = project.base / "linked"
    project.git("worktree", "add", "-q", str(linked))
    (linked / "calc.py").write_text(CALC)
    theirs = round_trip(project, cwd=linked).json["id"]
    assert project.run("show").status["code"] == "no_review"
    assert project.run("fix", 1, "--review", theirs).code == 0
    assert ((linked / "calc.py").read_text(), project.read()) == (FIXED, CALC)


def test_shallow_and_sparse_clones(project):
    project.commit({"far/away.py": "x = 1\n", "calc.py": "\n"})
    clone = project.base / "clone"
    project.git("clone", "-q", "--depth=1", "--sparse", f"file://{project.root}", str(clone))
    (clone / "calc.py").write_text(CALC)
    assert round_trip(project, cwd=clone).json["files"] == ["calc.py"]
    assert not (clone / "far").exists()
    assert "--unshallow" in project.run("review", "--commit", "HEAD", cwd=clone).status["message"]


@pytest.mark.parametrize("autocrlf", ["true", "input"])
def test_crlf_with_autocrlf(project, autocrlf):
    project.git("config", "core.autocrlf", autocrlf)
    project.commit({"calc.py": "\r\n", "other.py": "LIMIT = 1\r\nB = 2\r\n"})
    project.write({"calc.py": CALC.replace("\n", "\r\n")})
    round_trip(project)
    project.review(ADD, script={"fix": {"replace": [["other.py", "= 1", "= 7"]]}})
    project.run("fix", 1)
    assert project.read("other.py") == "LIMIT = 7\r\nB = 2\r\n"
    project.run("undo", 1)
    assert project.read("other.py") == "LIMIT = 1\r\nB = 2\r\n"


def test_filters_never_reach_the_users_bytes(project):
    for direction in ("clean", "smudge"):
        project.git("config", f"filter.rot.{direction}", "tr a-mn-z n-za-m")
    project.git("config", "filter.rot.required", "true")
    project.commit(
        {".gitattributes": "*.py filter=rot\n", "calc.py": "pass\n", "other.py": "limit = 1\n"}
    )
    project.write({"calc.py": CALC})
    project.review(ADD, script={"fix": {"replace": [["calc.py", "n - o", "n + o"]]}})
    # The author saw the file as git would commit it, and that edit fits nowhere in the real one.
    assert project.run("fix", 1).states != ["fixed"]
    assert project.read() == CALC


def test_files_under_lfs(project):
    require(shutil.which("git-lfs", path=MACHINE_PATH), "git-lfs is not installed")
    project.tool("git-lfs")
    project.git("lfs", "install", "--local")
    project.git("lfs", "track", "*.py")
    project.commit({"calc.py": "pass\n", "other.py": "limit = 1\n"})
    assert project.git("show", "HEAD:calc.py").startswith("version ")
    project.write({"calc.py": CALC})
    round_trip(project)


def test_diff_settings_change_nothing(project):
    for setting in (
        "diff.noprefix true",
        "color.ui always",
        "diff.external false",
        "diff.renames copies",
        "status.showUntrackedFiles no",
        "diff.relative true",
        "diff.mnemonicPrefix true",
    ):
        project.git("config", *setting.split())
    project.write({"new.py": "x = 1\n"})
    assert round_trip(project).json["files"] == ["calc.py", "new.py"]
    assert "+++ b/calc.py\n" in project.text("show", "--raw").out


def test_an_executable_file_stays_so(project):
    (project.root / "calc.py").chmod(0o755)
    round_trip(project)
    assert (project.root / "calc.py").stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize(
    "path", ["link.py", "out/secret.py", "../home/secret.py", "{home}/secret.py", ".git/config"]
)
def test_nothing_outside_the_repository_is_opened_or_edited(project, path):
    (secret := project.home / "secret.py").write_text("TOKEN = 'hunter2'\n")
    (project.root / "link.py").symlink_to(secret)
    (project.root / "out").symlink_to(project.home)
    path = path.format(home=project.home)
    edit = {
        "file": path,
        "start_line": 1,
        "start_column": 1,
        "end_line": 2,
        "end_column": 1,
        "text": "",
    }
    project.configure('reviewer = "bot"', agents=False)
    assert (
        project.review(finding(file=path, line=1, edits=[edit]), script={"fix": FIX_ADD}).finding(
            1
        )["file"]
        == path
    )
    assert project.run("fix", 1).code == 1 and "hunter2" in secret.read_text()
    assert not any(
        b"hunter2" in each.read_bytes() for each in project.root.glob(".git/reviewtui/ledger*")
    )


def test_a_renamed_repository_keeps_its_reviews(project):
    review = project.review(ADD, script={"fix": FIX_ADD}).json["id"]
    project.root = project.root.rename(project.base / "renamed")
    assert (project.run("fix", 1, "--review", review).code, project.read()) == (0, FIXED)


def test_hostile_text_never_reaches_the_terminal(project):
    hostile = "[/] \x1b]0;owned\x07 \u202eevil \x9b31m"
    project.review(finding(title=hostile, body=hostile, file=hostile))
    project.run("skip", 1, "--note", hostile)
    for arguments in (
        ["show"],
        ["show", "--raw"],
        ["show", "--format", "markdown"],
        ["show", "--json"],
        ["skip", "1"],
    ):
        shown = project.text(*arguments).out
        assert "evil" in shown and not set(shown) & set("\x1b\x07\u202e\x9b")
