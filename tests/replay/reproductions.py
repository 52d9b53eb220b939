"""Puts real, since-fixed bugs back into a project, and has them reproduced and their fixes proven.

    python -m tests.replay.reproductions CLONE COUNT TEST

CLONE is a throwaway clone with its packages installed, and TEST is its `test` setting. The commits
are chosen as in `proofs`. A scripted skeptic supplies each commit's own tests, and a scripted
author the rest. The first commit also gives a false finding: its fault, on code that has the fix.
"""

import json
import os
import shutil
import sys
import tempfile
from itertools import islice
from pathlib import Path

from tests.replay.proofs import commits
from tests.support.project import MACHINE_PATH, Project, finding, findings, until


def replay(project, commit, sources, tests, is_true):
    """The change under review takes the fix out, or for a false finding puts it in."""
    patches = {name: project.base / f"{name}.patch" for name in ("source", "tests")}
    for name, paths in (("source", sources), ("tests", tests)):
        project.git("show", f"--output={patches[name]}", commit, "--", *paths)
    project.git("checkout", "-qf", f"{commit}^")
    project.git("clean", "-qfd")
    shutil.rmtree(project.ledger_file.parent, ignore_errors=True)
    project.git("apply", patches["source"])
    if is_true:
        project.commit(message="Fix, with no test")
        project.git("apply", "-R", patches["source"])
        for path in sources:  # or the fix would take the whole change back, which is flagged
            notes = f"{'#' if path.endswith('.py') else '//'} More of the change.\n" * 20
            project.write({path: project.read(path) + notes})
    skeptic = {"shell": f"git apply {patches['tests']} || true"}
    review = findings(finding(file=sources[0], line=1, title="the fault"))
    project.script(
        {"review": review, "verify": skeptic, "fix": {"shell": f"git apply {patches['source']}"}}
    )
    project.run("review")
    test = project.run("verify", 1).finding(1)["reproduction"] or {}
    fix = project.run("fix", 1).finding(1)["fix"] if is_true else None
    until(lambda: not project.processes(f"engine.worker {project.root}/"), "the worker to exit")
    proof = fix and (fix["evidence"], (fix["proof"] or {}).get("reason"))
    return test.get("result"), f"base {test.get('on_base')}", test.get("summary"), proof


def main(clone, count, test):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, seed=False)
        project.root = Path(clone).resolve()
        project.env["PATH"] += os.pathsep + MACHINE_PATH
        project.configure(f"test = {json.dumps(test)}\nnotify = false")
        start, chosen = project.git("rev-parse", "HEAD"), list(islice(commits(project), int(count)))
        for is_true, (commit, *paths) in [*((True, each) for each in chosen), (False, chosen[0])]:
            results = replay(project, commit, *paths, is_true)
            print(commit[:10], "true" if is_true else "false", *results, sep=" | ", flush=True)
        project.git("checkout", "-qf", start)


if __name__ == "__main__":
    main(*sys.argv[1:])
