"""The dashboard on a real pseudo-terminal, from a key going in to the text coming out."""

import contextlib
import json
import os
import re
import statistics
import sys
import time
from functools import partial
from pathlib import Path

from reviewtui.core.engine.api import actions, catalog
from reviewtui.core.engine.checkout import Checkout
from tests.bench.figures import Figure, fresh_project, medians, rest
from tests.support.project import BIN, advice, finding
from tests.support.terminal import Terminal

DOWN, UP = "\x1b[B", "\x1b[A"
OURS = (BIN / "reviewtui",)
BARE = (sys.executable, Path(__file__).with_name("bare_table.py"))
IDLE_SECONDS = 30
WORDS = "The value is read before the lock is taken, so two callers can both see it unset. "


def review_of(project, count, script=None, bodies=None):
    project.write({"calc.py": "".join(f"value{n} = f({n}, 'a')\n" for n in range(count))})
    bodies = {n: f"body{n}x {WORDS * (bodies or {}).get(n, 3)}" for n in range(1, count + 1)}
    claims = [finding(line=n, title=f"title{n}x", body=body) for n, body in bodies.items()]
    assert len(project.review(*claims, script=script).states) == count
    rest(project)


@contextlib.contextmanager
def opened(project, argv, text):
    terminal = Terminal(project, *map(str, argv))
    try:
        terminal.expect(text)
        yield terminal
    finally:
        terminal.kill()


def first_frame(project, argv, text):
    began = time.perf_counter()
    with opened(project, argv, text):
        return time.perf_counter() - began


def latency(terminal, key, text, pause=0.0):
    terminal.drain(pause)
    began = time.perf_counter()
    terminal.send(key)
    terminal.expect(text)
    return time.perf_counter() - began


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def opening(project, count):
    bare, ours = medians(
        11,
        partial(first_frame, project, (*BARE, count), "title1x"),
        partial(first_frame, project, OURS, "body1x"),
    )
    yield Figure(f"bare first frame, {count} rows", bare * 1000, "ms")
    yield Figure(f"first frame with its detail, {count} findings", ours / bare, "x bare", 1.25)


def moving_and_idling(project, count):
    with opened(project, (*BARE, count), "title1x") as bare, opened(project, OURS, "body1x") as app:
        time.sleep(1)
        rows = [
            (latency(bare, DOWN, f"title{n}x", 0.05), latency(app, DOWN, f"body{n}x", 0.05))
            for n in range(2, 102)
        ]
        theirs, ours = map(statistics.median, zip(*rows, strict=True))
        yield Figure("bare cursor move", theirs * 1000, "ms")
        yield Figure(f"cursor move with its detail, {count} findings", ours / theirs, "x bare", 3)
        yield from idling(app, f"{count} findings", 90)


def idling(app, about, most_megabytes):
    app.drain(1)
    before = cpu_seconds(app.process.pid)
    app.drain(IDLE_SECONDS)
    used = cpu_seconds(app.process.pid) - before
    yield Figure(f"idle CPU, {about}", used / IDLE_SECONDS * 100, "%", 1)
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{app.process.pid}/status").read_text())
    yield Figure(f"peak memory, {about}", int(peak[1]) / 1000, "MB", most_megabytes)


def replies(project):
    """From the start of the worker's transaction that records a reply, to its text on screen."""
    review_of(project, 20, {"ask": [{"reply": f"reply{i}x", "sleep": 0.3} for i in range(40)]})
    delays = []
    with opened(project, OURS, "body1x") as terminal, project.environment():
        checkout = Checkout.open(str(project.root))
        for i in range(40):
            actions.decide(checkout, catalog.resolve(checkout, None), "ask", [1], "why?")
            terminal.expect(f"reply{i}x")
            seen = time.time()
            ((at,),) = project.ledger_rows("SELECT max(at) FROM events WHERE type = 'CallEnded'")
            delays.append(seen - at)
            terminal.drain(0.3)
    yield Figure("a reply on screen, p95", statistics.quantiles(delays, n=20)[-1] * 1000, "ms", 50)


def heavy_pages(project):
    """Onto a heavy page, and away again while it is still being laid out."""
    long_fix = "".join(f"changed{n} = g({n}, 'b')\n" for n in range(5000))
    script = {"fix": {"shell": f"cat {project.base}/long >> calc.py"}}
    (project.base / "long").write_text(long_fix)
    review_of(project, 3, script, bodies={2: 50_000 // len(WORDS) + 1})
    assert json.loads(project.text("fix", 3, "--json").out)["findings"][2]["state"] == "fixed"
    rest(project)
    with opened(project, OURS, "body1x") as terminal:
        terminal.drain(1)
        keys = ((DOWN, "body2x"), (DOWN, "body3x"), (UP, "body2x"), (UP, "body1x"))
        worst = max(
            latency(terminal, key, text, pause)
            for pause in (0, 0.01, 0.03, 0.1, 0.3, 0.6)
            for key, text in keys * 2
        )
    yield Figure("slowest key by a 50 kB text or 5,000-line diff", worst * 1000, "ms", 100)


def deciding(project, count):
    review_of(project, count, {"judge": advice(*["ignore"] * count)})
    project.run("advise")
    rest(project)
    escape = "\x1b[27u"  # unlike a lone ESC, it is known to be whole
    keys = (
        ("s", "body2x"), (".", "body3x"), ("u", "Undoing"), ("\t", "body3x"),
        ("?", "all keys"), (escape, "help"), ("/", "Search:"), ("9", "body9x"),
        (escape, "help"), ("S", "because"), (escape, "help"), ("n", "Go ahead"), (escape, "help"),
        (">", "Do as advised"), ("\r", "As advised"),
    )  # fmt: skip
    with opened(project, OURS, "body1x") as terminal:
        worst = max(latency(terminal, key, text, 1) for key, text in keys)
    yield Figure(f"slowest key of a triage, {count} findings", worst * 1000, "ms", 100)


def reproductions(project):
    """The dashboard starts five by itself, and the person moves about until all are in."""
    project.configure(f"test = {json.dumps([sys.executable, '-B', '{files}'])}")
    test = {"shell": "echo 'import calc' > test_$REVIEWTUI_FINDINGS.py"}
    review_of(project, 20, {"verify": test})
    project.write({"calc.py": "assert 0, 'it is wrong'\n" + project.read()})
    done = "SELECT count(*) FROM events WHERE type = 'Tested' AND data LIKE '%\"reproduced\"%'"
    delays = []
    with opened(project, OURS, "body1x") as terminal:
        while project.ledger_rows(done) != [(5,)]:
            assert len(delays) < 2000, "the five findings were not reproduced"
            delays += [
                latency(terminal, *each, 0.03) for each in ((DOWN, "body2x"), (UP, "body1x"))
            ]
    yield Figure("slowest key during five reproductions", max(delays) * 1000, "ms", 100)


def measure():
    for count in (20, 1000):
        with fresh_project() as project:
            review_of(project, count)
            yield from opening(project, count)
            yield from moving_and_idling(project, count) if count == 1000 else ()
    for part in (replies, heavy_pages, reproductions, partial(deciding, count=1000)):
        with fresh_project() as project:
            yield from part(project)
