"""A confined check that spoils its files and leaves a server behind, on a good and a bad fix."""

import json
import sys
from collections import Counter

from tests.soak.episode import WATCHER, Episode
from tests.support.project import finding, findings

FILES = {1: "good.txt", 2: "bad.txt"}
LINES = {1: "mended\n", 2: "BROKEN\n"}
MINE = {"good.txt": "mine\n", "bad.txt": "mine\n", "spoilt.txt": "mine\n", "removed.txt": "mine\n"}
SUPERVISOR = "runner/nono.py"


class Checks(Episode):
    VICTIMS = ("command", "worker", "worker", "check", "check", "agent")

    def prepare(self):
        project = self.project
        if self.rng.random() < 0.4:  # the `partial` level
            (project.bin / "bwrap").unlink(missing_ok=True)
        self.server = f"sleep 300.{int.from_bytes(bytes(project.base)) % 999_999_937}"
        own_group = "set -m;" if sys.platform == "linux" else ""  # only Linux can follow it there
        check = (
            f": {{signals}}; bash -c '{own_group} {self.server} >/dev/null 2>&1 &'; "
            "echo litter > litter.txt; echo spoilt > spoilt.txt; rm removed.txt; "
            "sleep 0.15; ! grep BROKEN good.txt bad.txt"
        )
        project.configure(f"check = {json.dumps(check)}")
        project.commit(dict.fromkeys(MINE, ""))
        project.write(MINE)
        self.git_state = project.git_state()
        claims = (finding(file=path, line=1, title=f"about {path}") for path in FILES.values())
        fixes = {
            f"fix/#{n}": {"write": {path: MINE[path] + LINES[n]}, "sleep": 0.1}
            for n, path in FILES.items()
        }
        project.script({"review/1": findings(*claims), **fixes})

    def begin(self):
        self.project.run("review")

    def step(self):
        if self.rng.random() < 0.3:
            self.check_by_itself()
        numbers = self.rng.choice([(1,), (2,), (1, 2)])
        self.carry_out(["fix", *numbers])
        review = self.settled()
        wanted = ["fixed" if 1 in numbers else "open", "flagged" if 2 in numbers else "open"]
        assert review.states == wanted, review
        if 1 in numbers:
            checked = review.finding(1)["fix"]["evidence"] == "checked"
            assert checked or (2 in numbers and self.good_fix_came_late()), review
        verdicts = Counter(each["fix"] for each in self.recorded_as("CheckRan"))
        assert max(verdicts.values()) == 1, "a fix got two verdicts"
        self.check_tree(numbers)
        self.project.run("undo", *numbers)
        self.check_tree(())

    def good_fix_came_late(self):
        """After the bad one was checked and left in the tree, so that its check failed before."""
        steps = [kind for kind, _ in self.events() if kind in ("FixApplied", "CheckRan")]
        (last,) = self.recorded_as("FixApplied")[-1]["changes"]
        return steps[-4:] == ["FixApplied", "CheckRan"] * 2 and last["path"] == FILES[1]

    def check_by_itself(self):
        if self.rng.random() < 0.5:
            done = self.kill_under(["check"], "check")
            assert done.json["result"] == "passed", done
        else:
            self.kill_command(["check"])
        self.check_tree(())

    def check_tree(self, fixed):
        self.idle()
        self.check_files(MINE | {FILES[n]: MINE[FILES[n]] + LINES[n] for n in fixed})
        assert self.project.git_state() == self.git_state

    def confined(self):
        """At `partial`, nothing but the supervisor can end a server that has left its group."""
        return self.project.processes(str(self.project.signals), but=[WATCHER, SUPERVISOR])

    def running(self):
        return super().running() + self.project.processes(self.server)
