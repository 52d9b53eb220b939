"""The hook's wall time, as a ratio to a bare interpreter's start."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing

from reviewtui.core.prompts import live_messages
from reviewtui.core.store import database, mailbox
from tests.support.project import BIN, Project

RUNS = 60
SESSION = "01a2acab-1a17-7ae1-ace2-08a90e66d363"


def _timed(project: Project, argv: list[str], stdin: bytes) -> tuple[float, bytes]:
    began = time.perf_counter()
    done = subprocess.run(argv, input=stdin, env=project.env, capture_output=True)
    elapsed = time.perf_counter() - began
    assert (done.returncode, done.stderr) == (0, b""), done
    return elapsed, done.stdout


def measure() -> list[tuple[str, float, str, float | None]]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        event = {
            "hook_event_name": "Stop",
            "session_id": SESSION,
            "turn_id": SESSION,
            "cwd": str(project.root),
            "stop_hook_active": False,
            "last_assistant_message": "I changed the parser. " * 50,
        }
        hook, stdin = [str(BIN / "reviewtui-hook"), "codex"], json.dumps(event).encode()
        database.connect(f"{project.root}/.git/reviewtui").close()
        _timed(project, hook, stdin)
        rows = []
        for number in range(RUNS):
            bare, _ = _timed(project, [sys.executable, "-c", "pass"], stdin)
            empty, silence = _timed(project, hook, stdin)
            # No other connection stays open, so the hook also pays for opening the WAL.
            with closing(database.connect(f"{project.root}/.git/reviewtui")) as db:
                mailbox.post(
                    db, "bench", str(number), SESSION, "", "x" * 6000, live_messages.VERDICT
                )
            delivering, said = _timed(project, hook, stdin)
            assert not silence and json.loads(said)["reason"] == "x" * 6000
            with closing(database.connect(f"{project.root}/.git/reviewtui")) as db:
                mailbox.finish(db, "bench", str(number))
            rows.append((bare, empty, delivering))
    bare, empty, delivering = map(statistics.median, zip(*rows, strict=True))
    return [
        ("bare interpreter", bare * 1000, "ms", None),
        ("hook with no mail", empty / bare, "x bare", 3.0),
        ("hook delivering", delivering / bare, "x bare", 3.5),
    ]
