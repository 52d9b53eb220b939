"""Our own time in a repository of 50,000 files, against `git status`. The agents take none."""

import itertools
import json
import sys
import time
from functools import partial

from tests.bench.figures import Figure, fresh_project, medians, rest, timed
from tests.support.credentials import password
from tests.support.project import BIN, finding, until

FILES, RUNS = 50_000, 9
ONE_SCAN = "import os, reviewtui.core.masking.scanner as s; s.scan(b'x = 1'); os._exit(0)"


def stand_in_for_codex(project, paths):
    """It notes when it was started, and reports one finding in each file."""
    claims = [finding(file=path, line=1, title=f"fault {path}") for path in paths]
    text = json.dumps({"verdict": "findings", "findings": claims})
    item = {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
    reply = project.base / "reply"
    reply.write_text(f'{json.dumps(item)}\n{{"type": "turn.completed"}}\n')
    project.tool("codex", f'[ "$1" = exec ] || exit 0; touch {project.base}/started; cat {reply}')
    project.tool("author", 'echo "y = 1" >> "changed$REVIEWTUI_FINDINGS.py"')
    author = '[agents.quick]\ncommand = "author"'
    project.configure(f'reviewer = "codex"\nauthor = "quick"\n{author}', agents=False)


def until_the_reviewer_runs(project):
    started, began = project.base / "started", time.time()
    started.unlink(missing_ok=True)
    timed(project, BIN / "reviewtui", "review", "--detach")
    until(started.exists)
    rest(project)
    return started.stat().st_mtime - began


def measure():
    with fresh_project(seed=False) as project:
        project.git("config", "gc.auto", "0")
        paths = [f"changed{n}.py" for n in range(1, RUNS + 1)]
        project.write({f"d{i % 50}/e{i % 2000}/f{i}.py": f"x = {i}\n" * 20 for i in range(FILES)})
        project.commit(dict.fromkeys(paths, ""))
        project.write({".git/info/exclude": ".env\n", ".env": f"DB_PASSWORD={password()}\n"})
        project.git("repack", "-adq")
        project.write(dict.fromkeys(paths, "x = 1\n"))
        stand_in_for_codex(project, paths)
        time.sleep(1)  # or git would doubt the index's times, and read the files
        status = partial(timed, project, "git", "status")
        status()

        first = until_the_reviewer_runs(project)
        lines = itertools.count(2)

        def next_review():
            """The earlier one has ended, and the change is one that nobody has scanned."""
            project.run("cancel")
            rest(project)
            project.write(dict.fromkeys(paths, f"x = {next(lines)}\n"))
            return until_the_reviewer_runs(project)

        base, start = medians(RUNS, status, next_review)
        yield Figure("git status", base * 1000, "ms")
        yield Figure("from `review` to the reviewer's start", start / base, "x git status", 3)
        yield Figure(
            "the same in the first review, which makes the copy", first / base, "x git status"
        )

        base, floor = medians(RUNS, status, partial(timed, project, sys.executable, "-c", ONE_SCAN))
        yield Figure("the floor: a process that only scans one line", floor / base, "x git status")

        numbers, took = itertools.count(1), []

        def fix():
            rest(project)
            took.append(timed(project, BIN / "reviewtui", "fix", next(numbers)))
            return took[-1]

        base, each = medians(RUNS, status, fix)
        yield Figure("`fix` in the pooled copy", each / base, "x git status", 6)
        yield Figure("the first such `fix`", took[0] / base, "x git status")
        yield Figure("  the same", took[0] / each, "x a later one", 1.5)  # it finds the copy made
