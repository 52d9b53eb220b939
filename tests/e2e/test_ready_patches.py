"""A ready patch goes only onto the text that it was made for."""

import json
import os
import subprocess

import pytest

from reviewtui.core.repo.syntax import ruff_program

SOURCE = "import glob\nimport sys\n\nprint(sys.argv)\n"
BY_AUTHOR = {"fix": {"replace": [["cli.py", "print(", "print(1, "]]}}


def report(project, layout, name="cli.py"):
    argv = [ruff_program(), "check", "--isolated", "--no-cache", "--select=F401,RUF100", name]
    argv.append(f"--output-format={layout}")
    return subprocess.run(argv, cwd=project.root, capture_output=True, text=True).stdout


@pytest.mark.parametrize("layout", ["sarif", "rdjson", "json"])
def test_ruffs_fix_is_ready_only_while_ruff_still_offers_it(project, layout):
    project.write({"cli.py": SOURCE})
    text = report(project, layout)
    assert project.run("import", "-", stdin=text).finding(1)["evidence"] in ("", None)
    project.write({"cli.py": f"import json\n{SOURCE}print(json)\n"})
    assert (
        "not as the report saw it" in project.run("import", "-", stdin=text).finding(1)["evidence"]
    )


@pytest.mark.parametrize(("added", "calls"), [("print(glob)\n", 1), ("print(sys)\n", 0)])
@pytest.mark.parametrize("imported", [True, False])
def test_a_change_far_away_can_undo_the_reason_for_a_fix(project, imported, added, calls):
    project.commit()
    project.write({"cli.py": SOURCE})
    project.script(BY_AUTHOR)
    if imported:
        project.run("import", "-", stdin=report(project, "sarif"))
    else:
        project.run("review", "--reviewer", "lint")
    project.write({"cli.py": SOURCE + added})
    project.run("fix", 1)
    assert ("import glob" in project.read("cli.py"), len(project.calls("fix"))) == (calls, calls)


def test_a_report_that_is_older_than_its_file_gives_no_patch(project):
    span = {"start": {"line": 1}, "end": {"line": 1}}
    entry = {"message": "Unused", "location": {"path": "cli.py", "range": span}}
    saved = project.base / "report.json"
    project.write({"cli.py": SOURCE})
    saved.write_text(json.dumps(entry | {"suggestions": [{"range": span, "text": ""}]}))
    os.utime(saved, (1, 1))
    project.script(BY_AUTHOR)
    project.run("import", saved)
    project.run("fix", 1)
    assert project.read("cli.py") == SOURCE.replace("print(", "print(1, ")
