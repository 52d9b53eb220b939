"""`learn`: a rule is proposed, goes into REVIEW.md exactly once, and may come out again."""

import json

from tests.soak.episode import Episode
from tests.support.project import CALC, DIVIDE

OURS = "# Ours\n\nBe brief.\n"
HEADING = "\n## Rules from earlier decisions\n\n"


class Learning(Episode):
    def begin(self):
        project, self.number = self.project, 0
        project.commit({"calc.py": ""})
        project.write({"calc.py": CALC, "REVIEW.md": OURS})
        project.review(DIVIDE)
        project.run("skip", 1, "--note", "callers never pass zero")
        project.run("cancel")
        self.idle()
        self.git_state = project.git_state()

    def step(self):
        self.number += 1
        rule, before = f"Rule {self.number}.", self.accepted()
        self.propose(rule)
        self.write(["learn", "--yes"], [*before, rule])
        if self.rng.random() < 0.5:
            self.write(["learn", "--undo"], before)

    def propose(self, rule):
        project, asking = self.project, ["learn", "--agent", "bot"]
        project.script({"learn": {"reply": {"rules": [{"text": rule}]}, "sleep": 0.1}})
        victim = self.rng.choice(self.VICTIMS)
        if victim == "command":
            self.kill_command(asking)
        else:
            self.kill_under(asking, victim)
        self.check_file()
        if self.rules("proposed") != [rule]:
            assert victim != "worker", "the request was lost with its worker"
            project.run(*asking)
        calls = len(project.calls())
        assert [each["text"] for each in project.run("learn").json["rules"]] == [rule]
        assert len(project.calls()) == calls, "the agent was asked again after it had answered"

    def write(self, arguments, wanted):
        """The command gets further each time, until the record says that it is done."""
        before, effect = self.accepted(), 0
        while self.accepted() != wanted:
            assert self.accepted() == before
            effect += self.rng.randint(1, 4)
            killed = self.kill_at_effect(arguments, effect, label="learn")
            assert killed or self.accepted() == wanted
            self.check_file()

    def check_file(self):
        """After any next command, the file holds just the rules that are on record."""
        self.project.run("list")
        self.idle()
        rules = "".join(f"- {each}\n" for each in self.accepted())
        self.check_files({"calc.py": CALC, "REVIEW.md": OURS + (rules and HEADING + rules)})
        assert self.project.git_state() == self.git_state

    def accepted(self):
        return self.rules("accepted")

    def rules(self, state):
        rows = self.project.ledger_rows("SELECT data FROM lessons")
        rules = json.loads(rows[0][0]).get("rules", []) if rows else []
        return [each["text"] for each in rules if each.get("state", "proposed") == state]

    def end(self):
        """A worker that is killed just after the answer leaves its copy to the next call."""
        self.project.run("learn", "--agent", "bot")
        self.check_nothing_is_left()
