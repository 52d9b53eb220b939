"""What all kinds of episode share: the ways to kill, and the promises that hold after any kill."""

import contextlib
import json
import os
import random
import signal
import subprocess
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.project import BIN, Project, until
from tests.support.terminal import Terminal

TRIPWIRE = str(Path(__file__).with_name("tripwire"))
WATCHER = "read -r _ <&3"  # the shell that ends a program's group has that program's arguments


class Episode:
    """A kind has `prepare`, `begin` and a `step`, which kills and then checks its own promises."""

    VICTIMS = ("command", "worker", "worker", "agent")

    def __init__(self, folder, seed):
        self.rng, self.kills, self.recorded = random.Random(seed), Counter(), []
        self.project = self.new_project(folder)
        paths = filter(None, (self.project.env.get("PYTHONPATH"), TRIPWIRE))
        self.wired = {"PYTHONPATH": os.pathsep.join(paths)}
        self.lifetimes = defaultdict(lambda: 0.4, agent=0.1)
        self.prepare()

    def new_project(self, folder):
        return Project(folder, seed=False)

    def prepare(self):
        pass

    def begin(self):
        pass

    def play(self, wanted):
        self.begin()
        for _ in range(20 * wanted):
            self.step()
            if self.kills.total() >= wanted:
                return self.end()
        raise AssertionError("too few kills hit a running process")

    def end(self):
        self.project.run("cancel")
        self.check_nothing_is_left()

    # Killing

    def start(self, arguments, cwd=None, env=None):
        return subprocess.Popen(
            [BIN / "reviewtui", *map(str, arguments)],
            cwd=cwd or self.project.root,
            env=self.project.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def disturb(self, arguments, cwd=None):
        """Run a command and kill someone. Returns whether the command has acknowledged it."""
        victim = self.rng.choice(self.VICTIMS)
        if victim == "command":
            if self.rng.random() < 0.5:
                return not self.kill_at_effect(arguments, self.rng.randint(1, 8), cwd)
            return not self.kill_command(arguments, cwd)
        if victim != "worker":
            self.kill_under(arguments, victim, cwd)
            return True
        started = self.project.run(*arguments, "--detach", cwd=cwd)
        assert started.code == 0, started
        label = "worker"
        while self.kill_soon(label, self.project.workers) and self.rng.random() < 0.75:
            self.project.run("list", cwd=cwd)  # any command starts the next worker
            label = "worker, as it recovers"
        return True

    def carry_out(self, arguments):
        """Disturb an action, and give it again only if a killed command never recorded it."""
        known = len(self.requests())
        acknowledged = self.disturb(arguments)
        if len(self.requests()) == known:
            assert not acknowledged, "an action that was acknowledged is lost"
            self.project.run(*arguments)

    def kill_command(self, arguments, cwd=None):
        command = self.start(arguments, cwd)
        self.kill_soon("command", lambda: [command.pid] if command.poll() is None else [])
        return command.wait() == -signal.SIGKILL

    def kill_at_effect(self, arguments, effect, cwd=None, label="command"):
        """Just before its Nth write to a file or a database. False: it ended before that."""
        code = self.start(arguments, cwd, self.wired | {"KILL_AT_EFFECT": str(effect)}).wait()
        assert code in (-signal.SIGKILL, 0, 1), (arguments, code)
        if code < 0:
            self.kills[f"{label}, before a write"] += 1
        return code < 0

    def kill_under(self, arguments, victim, cwd=None):
        """Kill one of the processes that a command waits for. Returns the command's result."""
        find = {"worker": self.project.workers, "agent": self.agents}.get(victim, self.confined)
        with ThreadPoolExecutor(1) as pool:
            command = pool.submit(self.project.run, *arguments, cwd=cwd)

            def next_ones():
                while not ((pids := find()) or command.done()):
                    time.sleep(0.03)
                return pids

            if next_ones():
                self.kill_soon(victim, next_ones)
            return command.result()

    def kill_soon(self, victim, find):
        """At a random moment of its life, whose length is learnt from the hits and the misses."""
        time.sleep(self.rng.uniform(0, self.lifetimes[victim]))
        if pids := find():
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.rng.choice(pids), signal.SIGKILL)
                self.kills[victim] += 1
                self.lifetimes[victim] *= 1.15
                return True
        self.lifetimes[victim] *= 0.7
        return False

    @contextlib.contextmanager
    def dashboard(self, *flags):
        """It is killed shortly after the body's last key."""
        terminal = Terminal(self.project, BIN / "reviewtui", *flags)
        try:
            yield terminal
            terminal.drain(self.rng.uniform(0, 0.4))
            assert terminal.process.poll() is None, "the dashboard has ended by itself"
        finally:
            terminal.kill()
        self.kills[" ".join(("dashboard", *flags))] += 1

    # Processes are known by this episode's folder, since other episodes run beside it.

    def agents(self):
        return self.project.processes(f"agent.py {self.project.agent}", but=[WATCHER])

    def confined(self):
        """A check or test that names the folder for signals, and the sandbox around it."""
        return self.project.processes(str(self.project.signals), but=[WATCHER])

    def running(self):
        return self.project.workers() + self.project.processes(f"{self.project.base}/")

    # Promises

    def events(self):
        return self.project.ledger_rows("SELECT type, data FROM events ORDER BY seq")

    def recorded_as(self, kind):
        return [json.loads(data) for each, data in self.events() if each == kind]

    def requests(self):
        """The person's actions, each as a finding's number and an act. Decisions are in order."""
        decided = ((each["n"], each["decision"]) for each in self.recorded_as("Decided"))
        tests = (each for each in self.recorded_as("Noted") if each["act"] == "verify")
        return [
            *((each["findings"][0], "verify") for each in tests if each["by"] == "you"),
            *((n, decision["act"]) for n, decision in decided if decision.get("by") == "you"),
        ]

    def idle(self):
        until(lambda: not self.running(), "all of the episode's processes to end", 60)

    def retried(self, cwd=None):
        """The review, once the next start has done what was left."""
        self.project.run("list", cwd=cwd)
        self.idle()
        review = self.project.run("retry", cwd=cwd)
        self.idle()
        assert review.status in ("triage", "unresolved", "approved"), review
        return self.project.run("show", cwd=cwd)

    def settled(self):
        """The next start, and what must hold of the record after it."""
        before = self.events()
        assert before[: len(self.recorded)] == self.recorded
        review, self.recorded = self.retried(), self.events()
        assert self.recorded[: len(before)] == before
        answered = Counter(e["key"] for e in self.recorded_as("CallEnded") if "failure" not in e)
        assert max(answered.values()) == 1, "a call was made again after its reply was recorded"
        assert not [each for each in self.project.scratch_copies() if each.name.startswith("once")]
        return review

    def check_nothing_is_left(self):
        self.idle()
        project = self.project
        work = project.base.glob("*/.git/reviewtui/work/*")
        left = [*project.scratch_copies(), *work, *(project.base / "tmp").iterdir()]
        assert not left, left

    def check_files(self, wanted, root=None):
        """Every byte of a checkout, outside git's own folder."""
        root = root or self.project.root
        found = (each.relative_to(root) for each in root.rglob("*") if each.is_file())
        files = {str(p): (root / p).read_bytes().decode() for p in found if p.parts[0] != ".git"}
        assert files == wanted, (root, files, wanted)

    def close(self):
        for pid in self.running():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def play(kind, folder, seed, wanted):
    """The kills that hit a running process, by victim. There are about `wanted` of them."""
    with contextlib.closing(kind(folder, seed)) as episode:
        episode.play(wanted)
    assert "Traceback" not in episode.project.worker_log(), episode.project.worker_log()
    return episode.kills
