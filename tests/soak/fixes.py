"""One review whose fixes each touch five files, with undos, rebuttals and the user's own edits."""

import re

from tests.soak.episode import Episode
from tests.support.project import finding, findings, until

NAMES = ("alpha", "bravo", "charlie", "delta")
FILES = [f"src/part{i}.{kind}" for i, kind in enumerate(("py", "py", "sh", "py", "txt"))]
KEYS = {"fix": "f", "skip": "s", "refute": "r", "undo": "U"}
ENDS_AS = {"fix": "fixed", "skip": "skipped", "refute": "refuted", "undo": "open"}
MARK = re.compile(rb"fix_(\d)=1\r?\n")


def touched(n):
    return [path for i, path in enumerate(FILES) if i != n]


def fix_step(n):
    """It adds a line to four files and creates one, so a second application would show."""
    marks = [[path, f"# slot {n}", f"fix_{n}=1\n# slot {n}"] for path in touched(n)]
    return {"replace": marks, "write": {f"src/tests/new{n}.py": f"fix_{n}=1\n"}, "sleep": 0.1}


class Fixes(Episode):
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
        first = findings(*claims, sleep=0.1)
        rebuttals = [{"n": n, "decision": "disagree", "reason": "no"} for n in range(1, 5)]
        project.script(
            {
                "review/reviewer/1": first,
                "review/finder-1": first,
                "judge": {"reply": {"decisions": rebuttals}},
                **{f"fix/#{n}": fix_step(n) for n in range(1, len(NAMES) + 1)},
            }
        )

    def begin(self):
        arguments = ["review", "--workflow", self.rng.choice(["roundtrip"] * 2 + ["adversarial"])]
        self.disturb(arguments)
        if not self.project.run("list").json["reviews"]:
            self.project.run(*arguments)
        self.states = self.recover()

    def step(self):
        rng, n = self.rng, self.rng.randint(1, len(NAMES))
        state, roll = self.states[n - 1], rng.random()
        action = rng.choice(["fix"] * 4 + ["skip", "refute"]) if state == "open" else "undo"
        if roll < 0.15:
            with self.dashboard() as terminal:
                terminal.expect("help")
                terminal.send(f"1/{NAMES[n - 1]}")
                terminal.drain(0.4)
                terminal.send(f"\r{KEYS[action]}")
        elif roll < 0.45 and (action == "fix" or state == "fixed"):
            self.kill_while_writing(action, n, rng.randint(1, 5))
        else:
            self.carry_out([action, n])
        if rng.random() < 0.3:
            self.edit_as_the_user()
        self.states = self.recover()

    def end(self):
        self.disturb(["submit"])
        self.recover()
        super().end()

    def kill_while_writing(self, action, n, file):
        project, wire = self.project, self.project.base / "tripwire"
        wire.write_text(str(file))
        watched = {"TRIPWIRE": str(wire), "TRIPWIRE_TREE": f"{project.root}/src/"}
        project.run(action, n, "--detach", env=self.wired | watched)
        until(lambda: not (wire.exists() and project.workers()), "the tripwire")
        assert not wire.exists(), "the worker never came to that file"
        self.kills["worker, among the files of a patch or an undo"] += 1

    def edit_as_the_user(self):
        """While no worker runs, which may be with a patch half written."""
        if not self.project.workers():
            path, line = self.rng.choice(FILES), f"# mine {self.rng.random()}\n".encode()
            with open(self.project.root / path, "ab") as file:
                file.write(line)
            self.users[path] += line

    def recover(self):
        """Returns the findings' states."""
        review, decided = self.settled(), dict(self.requests())
        assert review.states == [ENDS_AS.get(decided.get(n), "open") for n in range(1, 5)], review
        self.check_tree([n for n, state in enumerate(review.states, 1) if state == "fixed"])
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
