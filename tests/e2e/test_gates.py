"""What only a real tree can show of the gates. Unlike its neighbours, this file runs git."""

import json
import sys

from tests.support.project import ADD, FIX_ADD, finding


def test_done_does_not_take_an_ignored_link_for_a_file_that_the_fix_created(project):
    project.write({".git/info/exclude": "local.py\n"})
    (project.root / "local.py").symlink_to("other.py")
    project.review(finding(file="local.py", line=1))
    assert project.run("done", 1).states == ["open"]


def test_a_command_that_is_not_given_the_fixs_tests_proves_nothing(project):
    older = [sys.executable, "-B", "-c", "import calc; assert calc.add(2, 3) == 5"]
    project.configure(f"test = {json.dumps(older)}")
    idle = {"tests/test_calc.py": "def test_nothing():\n    assert True\n"}
    project.review(ADD, script={"fix": {**FIX_ADD, "write": idle}})
    fix = project.run("fix", 1).finding(1)["fix"]
    assert fix["evidence"] == "applied" and "has no {files}" in str(fix["proof"])
