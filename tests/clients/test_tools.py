"""What real linters and compilers print, imported from a subfolder."""

import shutil
import subprocess

import pytest

from tests.clients.conftest import INSTALLED
from tests.support.project import BIN, MACHINE_PATH
from tests.support.tmux import require

FILES = {
    "a.py": 'import os\n\nx: int = "one"\n',
    "a.c": "int main(void) {\n  int unused;\n  return 0;\n}\n",
    "a.js": "const used = 1;\nconst unused = used;\n",
    "eslint.config.mjs": 'export default [{rules: {"no-unused-vars": "error"}}];\n',
}
RUFF = [
    BIN / "ruff",
    "check",
    "--isolated",
    "--no-cache",
    "--select",
    "F",
    "a.py",
    "--output-format",
]
GCC, ESLINT = ["gcc", "-Wall", "-fsyntax-only", "a.c"], [INSTALLED / "eslint", "a.js"]


def imported(project, argv):
    require(shutil.which(argv[0], path=MACHINE_PATH), f"{argv[0]} is not installed")
    project.write(
        {f"{folder}{name}": text for name, text in FILES.items() for folder in ("", "sub/")}
    )
    sub, env = project.root / "sub", {**project.env, "PATH": MACHINE_PATH}
    done = subprocess.run(argv, cwd=sub, env=env, capture_output=True, text=True)
    return project.run("import", "-", stdin=done.stdout + done.stderr, cwd=sub)


@pytest.mark.parametrize(
    ("argv", "place"),
    [
        *(([*RUFF, each], ("sub/a.py", 1)) for each in ("sarif", "rdjson", "concise", "json")),
        ([BIN / "mypy", "--cache-dir=/dev/null", "a.py"], ("sub/a.py", 3)),
        (GCC, ("sub/a.c", 2)),
        ([*ESLINT, "--format", "json"], ("sub/a.js", 2)),
        (ESLINT, ("sub/a.js", 2)),
    ],
)
def test_a_report_is_read_exactly_or_refused_with_its_remedy(project, argv, place):
    done = imported(project, argv)
    if "error" in done.json:
        assert argv[-1] in ("json", "a.js") and "sarif" in done.status["message"].lower(), done
    else:
        assert [(f["file"], f["line"]) for f in done.json["findings"]] == [place], done


def test_a_ready_fix_from_a_subfolder_goes_to_the_file_that_was_meant(project):
    imported(project, [*RUFF, "sarif"])
    assert project.run("fix", 1).states == ["fixed"]
    assert "import os" in project.read("a.py") and "import os" not in project.read("sub/a.py")
