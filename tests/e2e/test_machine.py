"""A full disk, a read-only tree, and many hands at once."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, MACHINE_PATH, MEAN, Project, until


def mount(*arguments, program="mount"):
    argv = [program, *map(str, arguments)]
    return subprocess.run(argv, env={"PATH": MACHINE_PATH}, capture_output=True).returncode == 0


@pytest.fixture
def small_disk(tmp_path):
    """A project whose repository, with its ledger, is on a file system of its own."""
    (disk := tmp_path / "repo").mkdir()
    if not mount("-t", "tmpfs", "-o", "size=8m", "tmpfs", disk):
        pytest.skip("mounting a small file system needs root on Linux")
    project = Project(tmp_path)
    yield project
    project.close()
    mount("--lazy", disk, program="umount")


def fill(project, spare):
    room = os.statvfs(project.root)
    (project.root / ".git/filler").write_bytes(b"x" * (room.f_bavail * room.f_frsize - spare))


@pytest.mark.parametrize("spare_kb", [0, 40, 80, 160, 320, 640, 1280])
def test_on_a_full_disk_a_fix_lands_whole_or_not_at_all_and_can_be_retried(small_disk, spare_kb):
    project, large = small_disk, "# padding\n" * 30_000
    project.write({"other.py": large})
    both = {"replace": [*FIX_ADD["replace"], ["other.py", "padding", "mended"]]}
    project.review(ADD, script={"fix": both})
    until(lambda: not project.workers())
    fill(project, spare_kb << 10)
    first = project.text("fix", 1)
    until(lambda: not project.workers())
    if first.code:
        assert "disk" in first.err + first.out or "space" in first.out, first
    assert ("a + b" in project.read()) == ("mended" in project.read("other.py"))
    (project.root / ".git/filler").unlink()
    project.run("retry")
    assert project.run("fix", 1).states == ["fixed"]
    assert project.read("other.py") == large.replace("padding", "mended", 1)
    assert project.run("undo", 1).code == 0
    assert (project.read(), project.read("other.py")) == (CALC, large)
    assert project.git("status", "--porcelain").split() == ["M", "calc.py", "M", "other.py"]


def test_a_read_only_tree_can_be_reviewed_and_a_fix_waits_for_it(small_disk, tmp_path):
    project = small_disk
    shutil.move(project.root / ".git", tmp_path / "git")
    project.write({".git": f"gitdir: {tmp_path}/git\n"})
    assert mount("-o", "remount,ro", project.root)
    assert project.review(ADD, script={"fix": FIX_ADD}).status == "triage"
    failed = project.run("fix", 1)
    assert (failed.code, failed.status, project.read()) == (1, "incomplete", CALC)
    assert "Cannot write calc.py: Read-only file system" in failed.json["reason"]
    assert mount("-o", "remount,rw", project.root)
    assert project.run("retry").states == ["fixed"]
    assert len(project.calls("fix")) == 1


def test_a_read_only_git_folder_is_named(small_disk):
    assert mount("-o", "remount,ro", small_disk.root)
    assert small_disk.run("review").json["error"]["code"] == "not_writable"
    assert not small_disk.calls()


def test_a_ledger_that_cannot_be_written_can_still_be_read(small_disk):
    small_disk.review(ADD)
    until(lambda: not small_disk.workers())
    small_disk.ledger_rows("SELECT * FROM reviews")  # the last to close takes the log along
    assert mount("-o", "remount,ro", small_disk.root)
    assert small_disk.run("show").states == ["open"]
    assert small_disk.run("skip", 1).json["error"]["code"] == "not_writable"


def test_scripts_that_decide_at_once_make_each_fix_once(project):
    project.review(ADD, DIVIDE, MEAN, script={"fix": {"shell": "echo 'x = 1' >> calc.py"}})
    commands = [("fix", 1), ("refute", 2, "--note", "no"), ("skip", 3)] * 4
    with ThreadPoolExecutor(len(commands)) as pool:
        results = list(pool.map(lambda each: project.run(*each), commands))
    assert [each.code for each in results] == [0] * len(commands)
    assert project.run("show").states == ["fixed", "refuted", "skipped"]
    assert project.read() == CALC + "x = 1\n"
    assert sorted(each["task"] for each in project.calls()) == ["fix", "review", "rule"]
