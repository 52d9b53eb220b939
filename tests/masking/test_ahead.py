"""Scanning and copying are done ahead, or not at all, where a person would wait for them."""

import json
import os

from reviewtui.core.repo import pool, scratch
from tests.masking.test_leaving import CLIENT, FEW, MORE
from tests.support.project import FIX_ADD, finding, findings, until
from tests.support.shared_scanner import STAND_IN


def test_the_scanner_loads_in_no_command_that_must_be_quick(project):
    project.write({"client.py": CLIENT})
    project.script({"review": findings(FEW, finding()), "fix": MORE})
    review = ("review", "--spec", "client.py")
    commands = (review, ("fix", 1), ("skip", 2), ("show",), ("list",), ("undo", 1))
    for command in commands:
        result = project.run(*command, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert "import time" in result.err and "kingfisher" not in result.err, command


def test_a_large_checkout_keeps_its_copy_and_mends_it_before_a_fix(project):
    project.commit({f"many/{'x' * 20}{n}.txt": "" for n in range(scratch.LARGE)})
    project.write({"client.py": CLIENT})
    assert project.run("review").status == "approved"
    until(lambda: not project.workers())
    (copy,) = project.scratch_copies()
    assert not (copy / "client.py").exists()
    assert project.review(FEW, script={"fix": MORE}).states == ["open"]
    (copy / "other.py").unlink()
    assert project.run("fix", 1).states == ["fixed"]
    assert project.git("status", "--short") == "?? client.py"
    assert {call["cwd"] for call in project.calls()} == {str(copy)}
    assert project.run("cancel")
    until(lambda: not project.workers())
    os.utime(copy / ".git/reviewtui-ready", (0, 0))
    with project.environment():
        scratch.expire()
        pool.clear_orphans()
    assert not project.scratch_copies()


def test_a_large_checkout_gets_its_masked_copy_while_an_import_is_read(project):
    project.commit({f"many/{'x' * 20}{n}.txt": "" for n in range(scratch.LARGE)})
    project.write({"client.py": CLIENT})
    assert project.run("import", "-", stdin=json.dumps({"findings": [FEW]})).states == ["open"]
    until(lambda: not project.workers())
    (copy,) = project.scratch_copies()
    assert "MASKED_" in (copy / "client.py").read_text() and not project.calls()


def test_a_fixs_prompt_is_scanned_ahead_and_one_that_differs_is_scanned_again(project):
    site, log = project.base / "site", project.base / "scanned"
    site.mkdir()
    (site / "socket").symlink_to(f"{project.env['PYTHONPATH']}/socket")
    logging = f"        open({str(log)!r}, 'ab').write(data)\n        with socket.socket"
    (site / "kingfisher_sdk.py").write_text(STAND_IN.replace("        with socket.socket", logging))
    project.env["PYTHONPATH"] = str(site)
    project.write({"client.py": CLIENT})
    project.review(FEW, finding(), script={"fix/#1": MORE, "fix/#2": FIX_ADD})
    until(lambda: not project.workers())
    ahead = log.read_text()
    assert project.run("fix", 1).states == ["fixed", "open"]
    assert project.run("fix", 2, "--note", "Keep the name.").states == ["fixed", "fixed"]
    plain, noted = (call["prompt"] for call in project.calls("fix"))
    assert plain in ahead and log.read_text().count(plain) == 1
    assert noted not in ahead and noted in log.read_text()


def test_a_standby_worker_takes_the_work_or_ends_with_its_command(project):
    project.write({"client.py": CLIENT})
    project.script({"review": findings(FEW) | {"until": "go"}})
    project.shell("reviewtui review --detach")  # the real program, whose entry starts one
    until(project.calls)
    assert project.workers() == project.processes(f"{project.root}/.git/reviewtui standby") != []
    project.release()
    assert project.run("wait").states == ["open"]
    assert "no finding 9" in project.shell("reviewtui fix 9 2>&1 || true")
    until(lambda: not project.workers())
    assert not project.worker_log()
