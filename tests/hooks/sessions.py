"""Stand-ins for open sessions: each runs the real hook, and keeps its client's files."""

import json
import re
import sqlite3
import subprocess
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime

from reviewtui.core.prompts.live_messages import NUDGE
from tests.support.project import BIN, TOOL_PATHS, until

APPROVED = "REVIEW_RESULT: approved"
ONE_FINDING = "1. [critical] `calc.py:2` add subtracts\n\nREVIEW_RESULT: findings"


def rows(project, sql, *values):
    with closing(sqlite3.connect(project.root / ".git/reviewtui/ledger.db", timeout=30)) as db:
        return db.execute(sql, values).fetchall()


def progress(project):
    """What the user is shown about the calls that are under way."""
    return "\n".join(": ".join(row) for row in rows(project, "SELECT stage, text FROM activity"))


def header_of(message):
    return message.partition("\n")[0]


def ask_for_review(project, *flags, **options):
    """Start a review and return its id."""
    started = project.run("review", "--detach", *flags, **options)
    assert started.code == 0, started
    return started.json["id"]


class Session:
    def __init__(self, project, client, keeps_files=True):
        self.project, self.client, self.keeps_files = project, client, keeps_files
        self.process = subprocess.Popen([TOOL_PATHS["sleep"], "600"])
        self.turn, self.continued = "", False
        self.begin("startup")

    def begin(self, source):
        self.id = str(uuid.uuid4())
        self.transcript = self.project.home / f".{self.client}/projects/repo/{self.id}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        self.started = self.hook("SessionStart", source=source)

    @property
    def name(self):
        return f"{self.client}-live:{self.id}"

    @property
    def shell(self):
        """The environment of a command that the agent runs."""
        return {"CODEX_THREAD_ID" if self.client == "codex" else "CLAUDE_CODE_SESSION_ID": self.id}

    def event(self, name, **fields):
        return {
            "hook_event_name": name,
            "session_id": self.id,
            "transcript_path": str(self.transcript),
            "cwd": str(self.project.root),
            "turn_id" if self.client == "codex" else "prompt_id": self.turn,
            **fields,
        }

    def launch(self, env=None, **streams):
        pid = {"REVIEWTUI_PID" if self.client == "codex" else "CLAUDE_PID": str(self.process.pid)}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        argv = [BIN / "reviewtui-hook", self.client]
        return subprocess.Popen(argv, cwd="/", env=self.project.env | pid | (env or {}), **pipes)

    def run(self, event):
        """The hook's exit code, stdout and stderr."""
        hook = self.launch()
        out, err = hook.communicate(json.dumps(event).encode(), 60)
        return hook.returncode, out.decode(), err.decode()

    def hook(self, name, **fields):
        code, out, err = self.run(self.event(name, **fields))
        assert (code, err) == (0, "")
        return json.loads(out) if out else {}

    def prompt(self, text="Hello"):
        self.turn, self.continued = uuid.uuid4().hex, False
        self._record("task_started", "busy", {"type": "user"})
        self.hook("UserPromptSubmit", prompt=text)

    def stop_event(self, said):
        return self.event("Stop", last_assistant_message=said, stop_hook_active=self.continued)

    def stop(self, said):
        """End the turn with these words. Returns the message with which it goes on, if any."""
        output = self.hook("Stop", last_assistant_message=said, stop_hook_active=self.continued)
        self.delivered = output.get("reason") or output.get("hookSpecificOutput", {}).get(
            "additionalContext"
        )
        self.continued = bool(self.delivered)
        if not self.delivered:
            return self.end_turn()
        assert len(self.delivered) <= 1500
        if path := re.search(r"do what it says: (.+)", self.delivered):
            with open(path[1]) as file:
                return self.delivered.replace(path[0], file.read())
        return self.delivered

    def chat(self, said="ok"):
        self.prompt()
        return self.stop(said)

    def end_turn(self, **more):
        self._record("task_complete", "idle", {"subtype": "turn_duration"}, **more)

    def fail(self, why):
        if self.client == "claude":
            self.hook("StopFailure", last_assistant_message=why)
        self.end_turn(error={"message": why})

    def escape(self):
        if self.client == "codex":
            self.hook("Interrupt")
        self._record("turn_aborted", "idle", {"type": "user"})

    def _record(self, kind, status, entry, **more):
        if not self.keeps_files:
            return
        if self.client == "codex":
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            entry = {"timestamp": now, "type": "event_msg", "payload": {"type": kind, **more}}
        with self.transcript.open("a") as file:
            file.write(json.dumps(entry) + "\n")
        if self.client == "claude":
            about = self.project.home / f".claude/sessions/{self.process.pid}.json"
            about.parent.mkdir(exist_ok=True)
            about.write_text(json.dumps({"status": status, "statusUpdatedAt": time.time() * 1000}))

    def take_wake(self):
        """Whether the session has been woken since the last look."""
        bell = self.project.home / ".local/state/reviewtui/bells" / self.id
        path = self.project.base / f"woke--thread={self.id}" if self.client == "codex" else bell
        if not path.exists():
            return False
        path.unlink()
        return self.client == "codex" or self.ring(bell)

    def ring(self, path):
        return self.run(self.event("FileChanged", file_path=str(path))) == (2, "", NUDGE)

    def wake(self):
        until(self.take_wake, "a wake-up")
        self.prompt(NUDGE)

    def receive(self):
        """Sit idle, as a client does, until a wake-up brings a message."""
        while True:
            self.wake()
            if message := self.stop("ok"):
                return message

    def answer(self, said):
        """Reply, and take the next message, now or after a wake-up."""
        return self.stop(said) or self.receive()

    def close(self):
        self.process.kill()
        self.process.wait()
