"""Ledgers in which an older release has left work unfinished.

To write those of a release into `data`: python -m tests.store.unfinished FOLDER_OF_ITS_PROGRAM
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.store.make_fixture import DATA
from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, FIX_DIVIDE, Project, findings, until

BOTH = {"replace": FIX_ADD["replace"] + FIX_DIVIDE["replace"]}
SCRIPT = {"review/1": findings(ADD, DIVIDE), "fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE, "fix": BOTH}
# What the older release ran, and what then takes the review to its approval.
CASES = {
    "held": (["review --max-rounds 1", "fix 1 2", "submit"], ["resume --continue"]),
    "mid-fix": (["review", "fix 1", "fix 2 --detach"], ["wait", "submit"]),
    "group": (["review", "group 1 2", "fix 2"], ["submit"]),
    "preview": (["review", "fix 1", "fix 2 --preview"], ["fix 2", "submit"]),
}


def with_known_commit(folder):
    """The ledger names the base commit, so its id must be the same each time."""
    project = Project(folder, seed=False)
    project.env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "@1700000000 +0000")
    project.commit({"calc.py": ""})
    project.write({"calc.py": CALC})
    project.configure('check = "true"')
    project.script(SCRIPT)
    return project


def write(program, case, project):
    def run(command):
        argv = [program, *command.split(), "--json"]
        return subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True)

    if case == "mid-fix":
        project.script({**SCRIPT, "fix/#2": {"until": "never"}})
    config = project.home / ".config/reviewtui/config.toml"
    if run("init").returncode:  # format 1 knows neither setting
        config.write_text(config.read_text().replace("repairs = 0\nadvice = false\n", ""))
    if any(run(command).returncode == 2 for command in CASES[case][0]):
        return  # this release has no such command
    until(lambda: len(project.calls("fix")) == 2 if case == "mid-fix" else not project.workers())
    shown = json.loads(run("show").stdout)
    project.close()
    ((version,),) = project.ledger_rows("PRAGMA user_version")
    target = DATA / f"format-{version}-{case}.db"
    project.ledger_rows("VACUUM INTO ?", str(target))
    kept = {key: shown[key] for key in ("status", "reason", "findings")}
    expected = {"calc.py": project.read(), "reviews": [kept]}
    target.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    for name in CASES:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as base:
            write(Path(sys.argv[1]) / "reviewtui", name, with_known_commit(base))
