"""A real git repository with a home, a PATH and a scripted agent of its own."""

import json
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from types import MappingProxyType
from unittest import mock

BIN = Path(sys.executable).parent
AGENT = Path(__file__).with_name("agent.py")
# Only these are on a test's PATH, so no client or notifier of the machine is ever found.
TOOLS = "git sh bash env cat rm sleep ps grep touch chmod ln mv mkdir true false test sed tr bwrap"
TOOL_PATHS = {name: path for name in TOOLS.split() if (path := shutil.which(name))}
MACHINE_PATH = os.environ["PATH"]

CALC = """\
def add(a, b):
    return a - b


def divide(a, b):
    return a / b


def mean(values):
    return sum(values) / len(values)
"""


def finding(severity="major", file="calc.py", line=2, title="add subtracts", **more):
    body = more.pop("body", f"About: {title}.")
    return {"severity": severity, "file": file, "line": line, "title": title, "body": body, **more}


def findings(*items, verdict="findings", **step):
    """A review step."""
    return {"reply": {"verdict": verdict, "findings": list(items)}, **step}


def advice(*decisions, **more):
    """A judge step: a decision for each finding, in order. `more` goes into the first."""
    items = [{"n": n, "decision": d, "reason": f"reason {n}"} for n, d in enumerate(decisions, 1)]
    return {"reply": {"decisions": [items[0] | more, *items[1:]]}}


PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + random.Random(1).randbytes(600)
USAGE_LIMIT = {"exit": 1, "stderr": "You've hit your usage limit. Try again in 2 hours."}
ADD = finding("critical")
DIVIDE = finding("major", line=6, title="divide fails on zero")
MEAN = finding("minor", line=10, title="mean of nothing crashes")
FIX_ADD = {"replace": [["calc.py", "a - b", "a + b"]]}
FIX_DIVIDE = {"replace": [["calc.py", "a / b", "a / b if b else 0"]]}
FIX_MEAN = {"replace": [["calc.py", "len(values)", "max(len(values), 1)"]]}


def until(check, what="a condition", seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.03)
    return value


def alive(pid):
    state = subprocess.run([TOOL_PATHS["ps"], "-o", "stat=", "-p", str(pid)], capture_output=True)
    return bool(state.stdout.strip()) and b"Z" not in state.stdout


class Result:
    def __init__(self, done):
        self.code, self.out, self.err = done.returncode, done.stdout, done.stderr
        assert "Traceback" not in self.err, self.err

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def status(self):
        return self.json.get("status") or self.json["error"]

    @property
    def states(self):
        return [each["state"] for each in self.json["findings"]]

    def finding(self, n):
        return self.json["findings"][n - 1]

    def __repr__(self):
        return f"exit {self.code}\n{self.out[:3000]}\n{self.err[-1500:]}"


class Project:
    """It starts with `calc.py`, which has three faults, as an uncommitted change."""

    more_env = MappingProxyType({})  # the tests share one scanner, and the benchmarks do not
    warm = None  # nor do the benchmarks have a WarmStart

    def __init__(self, base, seed=True):
        self.base = base = Path(base).resolve()
        self.root, self.home, self.bin = base / "repo", base / "home", base / "bin"
        self.agent, self.signals = base / "agent", base / "signals"
        for folder in (self.root, self.home, self.bin, self.agent, self.signals, base / "tmp"):
            folder.mkdir(parents=True, exist_ok=True)
        for name, path in TOOL_PATHS.items():
            (self.bin / name).symlink_to(path)
        for name in ("reviewtui", "reviewtui-hook"):
            (self.bin / name).symlink_to(BIN / name)
        self.env = {"PATH": str(self.bin), "HOME": str(self.home), "TMPDIR": str(base / "tmp")}
        self.env |= {"LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1", "REVIEWTUI_DEBUG": "1"}
        self.env |= self.more_env
        (self.home / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.invalid\n")
        self.script({})
        self.configure()
        self.git("init", "-q", "-b", "main")
        if seed:
            self.commit({"calc.py": "", "other.py": "LIMIT = 1\n"})
            self.write({"calc.py": CALC})

    def environment(self):
        """A context in which this process has the project's environment, and pytest's own."""
        kept = {k: v for k, v in os.environ.items() if k.startswith(("PYTEST", "TEXTUAL_SNAPSHOT"))}
        return mock.patch.dict(os.environ, {**kept, **self.env}, clear=True)

    def tool(self, name, script=None):
        """Put a program of the machine, or a shell script, on the PATH."""
        if script is None:
            (self.bin / name).symlink_to(shutil.which(name, path=MACHINE_PATH))
        else:
            (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.bin / name).chmod(0o755)

    def configure(self, text="", agents=True):
        """The user's configuration: `text`, with the scripted agent as reviewer and author.

        `{signals}` stands for a folder that the project's commands may write to.
        """
        if "{signals}" in text:
            text = 'sandbox.write = ["{signals}"]\n' + text
            text = text.replace("{signals}", str(self.signals))
        command = json.dumps([sys.executable, "-IS", str(AGENT), str(self.agent)])
        roles = 'reviewer = "bot"\nauthor = "bot"\n' if agents else ""
        # Both would make calls that a test's script does not expect.
        quiet = {"repairs": "0", "advice": "false"}
        roles += "".join(
            f"{key} = {value}\n"
            for key, value in quiet.items()
            if not re.search(rf"^{key} *=", text, re.MULTILINE)
        )
        path = self.home / ".config/reviewtui/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{roles}{text}\n[agents.bot]\ncommand = {command}\n")

    def second_agent(self, name, steps):
        """Returns the text that configures it, and a function that lists its tasks so far."""
        folder = self.base / name
        folder.mkdir(exist_ok=True)
        (folder / "script.json").write_text(json.dumps(steps))
        command = json.dumps([sys.executable, "-IS", str(AGENT), str(folder)])
        log = folder / "calls.jsonl"
        log.touch()

        def tasks():
            return [json.loads(line)["task"] for line in log.read_text().splitlines()]

        return f"[agents.{name}]\ncommand = {command}", tasks

    def script(self, steps):
        (self.agent / "draft.json").write_text(json.dumps(steps))
        (self.agent / "draft.json").replace(self.agent / "script.json")

    def release(self, name="go"):
        """Let the steps with `"until": name` go on."""
        (self.agent / name).touch()

    def calls(self, task=None):
        log = self.agent / "calls.jsonl"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [call for call in map(json.loads, lines) if task in (None, call["task"])]

    def git(self, *arguments, cwd=None, check=True):
        argv = [TOOL_PATHS["git"], *arguments]
        done = subprocess.run(argv, cwd=cwd or self.root, env=self.env, capture_output=True)
        assert not (check and done.returncode), done.stderr
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name="calc.py"):
        return (self.root / name).read_bytes().decode()

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def another_repository(self, name):
        """With the same uncommitted change. Commands run there with `cwd`."""
        self.git("clone", "-q", str(self.root), str(root := self.base / name))
        (root / "calc.py").write_text(CALC)
        return root

    def another_worktree(self, branch, of=None):
        self.git("worktree", "add", "-qb", branch, str(root := self.base / branch), cwd=of)
        (root / "calc.py").write_text(CALC)
        return root

    def git_state(self):
        """HEAD, the refs with the stash, and the index's very bytes."""
        index = (self.root / ".git/index").read_bytes()
        return (self.root / ".git/HEAD").read_text(), self.git("for-each-ref"), index

    def text(self, *arguments, stdin="", cwd=None, env=None):
        env = {**self.env, **(env or {})}
        done = (self.warm if self.warm and self.warm.suits(env) else subprocess).run(
            [BIN / "reviewtui", *map(str, arguments)],
            cwd=cwd or self.root,
            env=env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )
        return Result(done)

    def shell(self, command):
        argv = [TOOL_PATHS["bash"], "-c", command]
        return subprocess.check_output(argv, cwd=self.root, env=self.env, text=True)

    def run(self, *arguments, **options):
        return self.text(*arguments, "--json", **options)

    def review(self, *items, flags=(), script=None, cwd=None):
        """Start a review whose first round gives these findings."""
        self.script({"review/1": findings(*items), **(script or {})})
        return self.run("review", *flags, cwd=cwd)

    @property
    def ledger_file(self):
        return self.root / ".git/reviewtui/ledger.db"

    def ledger_rows(self, sql, *values):
        with closing(sqlite3.connect(self.ledger_file, timeout=30, isolation_level=None)) as db:
            return db.execute(sql, values).fetchall()

    def workers(self):
        found = self.processes(f"engine.worker {self.base}/")
        homes = self.warm.homes() if self.warm else {}
        if forks := {pid for pid, home in homes.items() if home.startswith(f"{self.base}/")}:
            found += forks.intersection(self.processes(" ".join(self.warm.argv[1:])))
        return found

    def processes(self, text, but=()):
        """Those with `text` in their command line, and none of `but`."""
        listing = subprocess.run(
            [TOOL_PATHS["ps"], "-Aww", "-o", "pid=,args="], capture_output=True
        )
        rows = listing.stdout.decode(errors="replace").splitlines()
        found = (row for row in rows if text in row and not any(each in row for each in but))
        return [int(row.split()[0]) for row in found]

    def scratch_copies(self):
        return sorted(self.home.glob(".cache/reviewtui/*/*"))

    def close(self):
        for pid in self.workers():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def worker_log(self):
        return "".join(log.read_text() for log in self.base.glob("*/.git/reviewtui/worker.log"))
