"""A skeptic's test: `verify` runs it, `fix` is proven by it, and `undo` takes it back out."""

import json
import sys

from tests.soak.episode import Episode
from tests.support.project import ADD, CALC, FIX_ADD, findings

TEST = "import time\nimport calc\ntime.sleep(0.1)\nassert calc.add(2, 3) == 5, 'it subtracts'\n"
FIXED = {"calc.py": CALC.replace("a - b", "a + b"), "test_calc.py": TEST}


class Reproductions(Episode):
    VICTIMS = ("command", "worker", "worker", "test", "test", "agent")

    def prepare(self):
        project = self.project
        test = [sys.executable, "-BS", "{files}", "{signals}"]
        project.configure(f'check = "true"\ntest = {json.dumps(test)}')
        project.commit({"calc.py": ""})
        project.write({"calc.py": CALC})
        self.git_state = project.git_state()
        verdict = {"verdict": "confirmed", "reason": "ran"}
        skeptic = {"write": {"test_calc.py": TEST}, "reply": verdict, "sleep": 0.1}
        project.script({"review/1": findings(ADD), "verify": skeptic, "fix": FIX_ADD})

    def begin(self):
        self.project.run("review")

    def step(self):
        self.reach("verify", "open", {"calc.py": CALC})
        results = [each["test"].get("result", "pending") for each in self.recorded_as("Tested")]
        assert set(results) == {"pending", "reproduced"}, results
        assert results.count("pending") == self.requests().count((1, "verify"))
        found = self.reach("fix", "fixed", FIXED)
        assert found["fix"]["evidence"] == "proven", found
        self.reach("undo", "open", {"calc.py": CALC})

    def reach(self, action, state, files):
        self.carry_out([action, 1])
        found = self.settled().finding(1)
        assert (found["state"], found["reproduction"]["result"]) == (state, "reproduced"), found
        self.check_files(files)
        assert self.project.git_state() == self.git_state
        return found
