"""One review, with a SIGKILL in every step of it and the promises checked after each."""

import contextlib
import json
import os
import random
import re
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from tests.support.project import BIN, Project, alive, finding, findings, until
from tests.support.terminal import Terminal

NAMES = ("alpha", "bravo", "charlie", "delta")
FILES = [f"src/part{i}.{kind}" for i, kind in enumerate(("py", "py", "sh", "py", "txt"))]
STEPS = 8
KEYS = {"fix": "f", "skip": "s", "refute": "r", "undo": "U"}
ENDS_AS = {"fix": "fixed", "skip": "skipped", "refute": "refuted", "undo": "open"}
MARK = re.compile(rb"fix_(\d)=1\r?\n")


def touched(n):
    return [path for i, path in enumerate(FILES) if i != n]


def fix_step(n):
    """It adds a line to four files and creates one, so a second application would show."""
    marks = [[path, f"# slot {n}", f"fix_{n}=1\n# slot {n}"] for path in touched(n)]
    return {"replace": marks, "write": {f"src/tests/new{n}.py": f"fix_{n}=1\n"}, "sleep": 0.1}


class Episode:
    def __init__(self, folder, seed, gated=False):
        """If `gated`, an agent waits for the first kill, so that at least that one hits."""
        self.rng, self.kills, self.recorded = random.Random(seed), Counter(), []
        self.project = project = Project(folder, seed=False)
        self.wire = project.base / "tripwire"
        project.env |= {"TRIPWIRE": str(self.wire), "TRIPWIRE_TREE": f"{project.root}/src/"}
        project.env["PYTHONPATH"] = str(Path(__file__).with_name("tripwire"))
        self.doing = ""
        self.quietly = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        self.quietly |= {"cwd": project.root, "env": project.env}
        if not gated:
            project.release()
        self.prepare()

    def prepare(self):
        project = self.project
        project.configure('check = "sleep 0.05"')
        project.commit(dict.fromkeys(FILES, ""))
        slots = "".join(f"# slot {n}\r\n# 作業中\n" for n in range(1, len(NAMES) + 1))
        self.users = dict.fromkeys(FILES, slots.encode())  # the user's own, uncommitted bytes
        project.write(self.users)
        self.git_state = project.git_state()
        claims = [
            finding(file=touched(n)[0], line=2 * n, title=name) for n, name in enumerate(NAMES, 1)
        ]
        first = findings(*claims, sleep=0.1, until="go")
        rebuttals = [{"n": n, "decision": "disagree", "reason": "no"} for n in range(1, 5)]
        project.script(
            {
                "review/reviewer/1": first,
                "review/finder-1": first,
                "judge": {"reply": {"decisions": rebuttals}},
                **{f"fix/#{n}": fix_step(n) for n in range(1, len(NAMES) + 1)},
            }
        )

    def play(self):
        project, rng = self.project, self.rng
        workflow = rng.choice(["roundtrip", "roundtrip", "adversarial"])
        self.disturb(["review", "--workflow", workflow])
        project.release()
        if not project.run("list").json["reviews"]:
            project.run("review", "--workflow", workflow)
        states = self.recover()
        for _ in range(STEPS):
            n = rng.randint(1, len(NAMES))
            choices = ["fix"] * 4 + ["skip", "refute"] if states[n - 1] == "open" else ["undo"]
            self.decide(rng.choice(choices), n, states[n - 1])
            if rng.random() < 0.3:
                self.edit_as_the_user()
            states = self.recover()
        self.disturb(["submit"])
        self.recover()
        project.run("cancel")
        until(lambda: not project.workers(), "the worker to exit")
        work = project.ledger_file.with_name("work")
        left = [*project.scratch_copies(), *work.iterdir(), *(project.base / "tmp").iterdir()]
        assert not left, left

    def decide(self, action, n, state):
        roll = self.rng.random()
        if roll < 0.15:
            self.kill_dashboard(action, n)
        elif roll < 0.45 and (action == "fix" or state == "fixed"):
            self.kill_while_writing(action, n, self.rng.randint(1, 5))
        elif self.disturb([action, n]):
            assert self.decisions()[n] == action, "a decision that was acknowledged is lost"

    def disturb(self, arguments):
        """Run a command and kill someone. Returns whether the command had returned by then."""
        project, rng, known = self.project, self.rng, len(self.project.calls())
        victim = rng.choice(["CLI", "worker", "worker", "agent"])
        argv = [BIN / "reviewtui", *map(str, arguments), *["--detach"] * (victim != "CLI")]
        command = subprocess.Popen(argv, **self.quietly)
        if victim == "CLI":
            time.sleep(rng.uniform(0.05, 0.6))
            command.kill()
            self.kills[victim + self.doing] += command.wait() == -signal.SIGKILL
            return False
        assert command.wait() == 0
        if victim == "worker":
            time.sleep(rng.uniform(0, 0.6))
            self.kill(victim, project.workers())
        else:
            until(lambda: project.calls()[known:] or not project.workers())
            time.sleep(rng.uniform(0, 0.11))
            self.kill(victim, self.agents())
        return True

    def kill_while_writing(self, action, n, file):
        self.wire.write_text(str(file))
        self.project.run(action, n, "--detach")
        until(lambda: not (self.wire.exists() or self.project.workers()), "the tripwire")
        self.kills[f"worker, among the files of {'a patch' if action == 'fix' else 'an undo'}"] += 1

    def kill_dashboard(self, action, n):
        terminal = Terminal(self.project, BIN / "reviewtui")
        try:
            terminal.expect("help")
            terminal.send(f"1/{NAMES[n - 1]}")
            terminal.drain(0.4)
            terminal.send(f"\r{KEYS[action]}")
            terminal.drain(self.rng.uniform(0, 0.3))
        finally:
            terminal.kill()
        self.kills["dashboard"] += 1

    def kill(self, victim, pids):
        for pid in pids[:1]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
                self.kills[victim + self.doing] += 1

    def agents(self):
        return self.project.processes(f"agent.py {self.project.agent}")

    def edit_as_the_user(self):
        """While no worker runs, which may be with a patch half written."""
        if not self.project.workers():
            path, line = self.rng.choice(FILES), f"# mine {self.rng.random()}\n".encode()
            with open(self.project.root / path, "ab") as file:
                file.write(line)
            self.users[path] += line

    def events(self):
        return self.project.ledger_rows("SELECT type, data FROM events ORDER BY seq")

    def decided(self):
        """The person's decisions in order, each as a finding's number and an act."""
        made = (json.loads(data) for kind, data in self.events() if kind == "Decided")
        return [
            (each["n"], each["decision"]["act"])
            for each in made
            if each["decision"].get("by") == "you" or each.get("redone")
        ]

    def decisions(self):
        return dict(self.decided())

    def settled(self):
        """The next start, and what must hold of the record after it."""
        project, before = self.project, self.events()
        assert before[: len(self.recorded)] == self.recorded
        review = project.run("retry")
        if review.status == "incomplete":  # the killed agent's failure came in only now
            review = project.run("retry")
        until(lambda: not project.workers(), "the worker to exit")
        self.recorded = self.events()
        assert self.recorded[: len(before)] == before
        assert review.status in ("triage", "unresolved", "approved"), review
        ended = (json.loads(data) for kind, data in self.recorded if kind == "CallEnded")
        answered = Counter(each["key"] for each in ended if "failure" not in each)
        assert max(answered.values()) == 1, "a call was made again after its reply was recorded"
        return review

    def recover(self):
        """Returns the findings' states."""
        project, review, decided = self.project, self.settled(), self.decisions()
        assert review.states == [ENDS_AS.get(decided.get(n), "open") for n in range(1, 5)], review
        self.check_tree([n for n, state in enumerate(review.states, 1) if state == "fixed"])
        until(lambda: not any(map(alive, self.agents())), "the agents to end")
        assert not [each for each in project.scratch_copies() if each.name.startswith("once")]
        return review.states

    def check_tree(self, fixed):
        root = self.project.root
        found = {str(p.relative_to(root)) for p in (root / "src").rglob("*") if p.is_file()}
        assert found == {*FILES, *(f"src/tests/new{n}.py" for n in fixed)}
        for path in FILES:
            data = (root / path).read_bytes()
            assert [int(n) for n in MARK.findall(data)] == [n for n in fixed if path in touched(n)]
            assert MARK.sub(b"", data) == self.users[path]
        assert self.project.git_state() == self.git_state


def play(folder, seed, kind=Episode, gated=False):
    """The kills that hit a running process, by victim."""
    episode = kind(folder, seed, gated)
    try:
        episode.play()
        assert "Traceback" not in episode.project.worker_log(), episode.project.worker_log()
    except AssertionError as error:
        error.add_note(f"seed {seed}, in {folder}")
        raise
    finally:
        episode.project.close()
    return episode.kills
