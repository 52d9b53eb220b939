"""Replays real bug-fix commits as fixes, and counts how many the installed reviewtui proves.

    python -m tests.replay.proofs CLONE COUNT TEST [--other PROGRAM]

CLONE is a throwaway clone with its packages installed, and TEST is its `test` setting. The commits
are the newest whose message says "fix", and that change one or two source files and add to tests.
--other names another build of reviewtui, to compare with.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from reviewtui.core.review.checks.fix_checks import is_test_path
from tests.support.project import BIN, MACHINE_PATH, Project, finding, findings, until

SOURCE = (".py", ".js", ".ts", ".go", ".rs")


def commits(project):
    for commit in project.git("log", "--no-merges", "-i", "--grep=fix", "--format=%H").split():
        rows = project.git("show", "--numstat", "--format=", "--no-renames", commit).splitlines()
        changed = {path: removed for _, removed, path in (row.split("\t") for row in rows)}
        sources = [p for p in changed if p.endswith(SOURCE) and not is_test_path(p)]
        tests = [p for p in changed if p.endswith(SOURCE) and is_test_path(p)]
        if 1 <= len(sources) <= 2 and tests and all(changed[each] == "0" for each in tests):
            yield commit, sources, tests


def replay(project, program, commit, sources, tests):
    """The fix's proof, or its state where it got none."""
    project.git("checkout", "-qf", f"{commit}^")
    project.git("clean", "-qfd")
    for kept in (project.ledger_file.parent, Path(project.env["HOME"], ".cache/reviewtui")):
        shutil.rmtree(kept, ignore_errors=True)  # an older build cannot read a newer one's
    files = [each for each in sources if (project.root / each).exists()]
    patch = project.base / "fix.patch"
    project.git("show", f"--output={patch}", commit, "--", *sources, *tests)
    review = findings(finding(file=(files or sources)[0], line=1, title="the fault"))
    project.script({"review": review, "fix": {"shell": f"git apply {patch}"}})
    for words in (["review", "--files", ",".join(files)], ["fix", "1"]):
        argv = [program, *words, "--json"]
        said = subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True).stdout
    until(lambda: not project.processes(f"engine.worker {project.root}/"), "the worker to exit")
    (first,) = json.loads(said).get("findings") or [{"fix": None, "state": "not reviewed"}]
    proof = (first["fix"] or {}).get("proof")
    return "proven" if proof and proof["proven"] else proof["reason"] if proof else first["state"]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    for name, kind in (("clone", Path), ("count", int), ("test", str), ("--other", Path)):
        parser.add_argument(name, type=kind)
    options, tally = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, seed=False)
        project.root = options.clone.resolve()
        project.env["PATH"] += os.pathsep + MACHINE_PATH
        project.env |= {name: os.environ[name] for name in ("GOCACHE",) if name in os.environ}
        project.configure(f"test = {json.dumps(options.test)}\nnotify = false")
        start, programs = project.git("rev-parse", "HEAD"), [BIN / "reviewtui", options.other]
        for _, (commit, *paths) in zip(range(options.count), commits(project), strict=False):
            results = [replay(project, each, commit, *paths) for each in filter(None, programs)]
            tally[tuple(each == "proven" for each in results)] += 1
            print(commit[:10], *results, sep=" | ", flush=True)
        project.git("checkout", "-qf", start)
    for proven, count in sorted(tally.items()):
        print(
            f"{count:>4} proven by this build{' and the other' if options.other else ''}: {proven}"
        )


if __name__ == "__main__":
    main()
