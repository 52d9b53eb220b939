"""The Changes view and a prepared fix, on a real pseudo-terminal."""

import re
import statistics
import time
from functools import partial
from pathlib import Path

from tests.bench.dashboard import OURS, latency, opened
from tests.bench.figures import Figure, fresh_project, medians, rest
from tests.support.project import finding

LINES = 100
FILES = 200


def change_of(project, files):
    def text(f, word):
        return "".join(f"f{f}v{n} = {word}({n}, 'a')\n" for n in range(LINES // 2))

    project.commit({f"pkg/m{f:03}.py": text(f, "old") for f in range(files)})
    project.write({f"pkg/m{f:03}.py": text(f, "new") for f in range(files)})
    project.review(finding(file="pkg/m000.py", line=1, body="body1x"))
    rest(project)


def opening(project, last):
    """Until the last file that the list has room for is on the screen."""
    with opened(project, OURS, "body1x") as terminal:
        return latency(terminal, "4", last, 0.7)


def keys(project):
    """From the moment that the view is up, so the first keys meet it while it is still reading."""
    with opened(project, OURS, "body1x") as terminal:
        latency(terminal, "4", "m001.py", 0.7)
        took = [latency(terminal, "j", "▶", 0.02) for _ in range(40)]
        terminal.drain(3)
        took += [latency(terminal, "}", f"{f + 1}/{FILES}", 0.03) for f in range(FILES)]
        took += [latency(terminal, key, "▶", 0.1) for key in "gJJJKG[[]k\t" * 3]
        status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    yield Figure("slowest key in 200 files and 20,000 lines", max(took) * 1000, "ms", 100)
    yield Figure(
        "peak memory there", int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000, "MB", 120
    )


def prepared_fixes():
    with fresh_project() as project:
        paths = {n: f"part{n}.py" for n in range(1, 10)}
        project.write(dict.fromkeys(paths.values(), "x = 1\n"))
        fixes = {f"fix/#{n}": {"write": {path: "x = 2\n"}} for n, path in paths.items()}
        project.review(*(finding(file=p, line=1, title=p) for p in paths.values()), script=fixes)
        project.run("fix", *paths, "--preview")
        rest(project)
        with opened(project, OURS, "Preview") as terminal:
            time.sleep(1)
            # `f` moves on, and `k` comes back to see the fix.
            took = [
                latency(terminal, f"{'j' * (n > 1)}fk", "Fix, applied", 1.5) for n in range(1, 9)
            ]
    return Figure(
        "a prepared fix, from `f` to `applied`", statistics.median(took) * 1000, "ms", 300
    )


def measure():
    with fresh_project(seed=False) as small, fresh_project(seed=False) as large:
        change_of(small, 2)
        change_of(large, FILES)
        base, ours = medians(
            9, partial(opening, small, "m001.py"), partial(opening, large, "m032.py")
        )
        yield Figure("opening a change of 200 lines", base * 1000, "ms")
        yield Figure("opening one of 200 files and 20,000 lines", ours / base, "x that", 1.5)
        yield from keys(large)
    yield prepared_fixes()
