"""Several repositories and a worktree, with one list and one dashboard over them all."""

from tests.soak.episode import Episode
from tests.support.project import ADD, CALC, FIX_ADD, findings

FIXED = CALC.replace("a - b", "a + b")


class Repositories(Episode):
    """Each has the same fault in the same file, so a fix would fit any of them."""

    def begin(self):
        project, self.titles = self.project, {}
        project.commit({"calc.py": ""})
        project.write({"calc.py": CALC})
        self.first_review(project.root)
        self.first_review(project.another_worktree("topic"))
        self.add_repository()

    def step(self):
        rng = self.rng
        if len(self.titles) < 5 and rng.random() < 0.25:
            self.add_repository()
        if rng.random() < 0.4:
            root, acknowledged = self.fix_in_the_dashboard(), False
        else:
            root = rng.choice(list(self.titles))
            acknowledged = self.disturb(["fix", 1], root)
        self.kill_command(["list", "--all"], self.project.home)
        if self.recover(root) == "open":
            assert not acknowledged, "a fix that was acknowledged is lost"
            return
        acknowledged = self.disturb(["undo", 1], root)
        if self.recover(root) == "fixed":
            assert not acknowledged, "an undo that was acknowledged is lost"
            self.project.run("undo", 1, cwd=root)

    def end(self):
        for root in self.titles:
            self.project.run("cancel", cwd=root)
        self.check_nothing_is_left()

    def first_review(self, root):
        self.script(root)
        self.project.run("review", cwd=root)

    def script(self, root):
        self.titles[root] = title = f"fault{len(self.titles)}"
        fix = {**FIX_ADD, "sleep": 0.1}
        self.project.script({"review/1": findings({**ADD, "title": title}), "fix": fix})

    def add_repository(self):
        """Its first review makes its ledger and puts it on the list. Each try gets further."""
        known, effect = set(self.titles), 0
        self.script(root := self.project.another_repository(f"clone{len(known)}"))
        while root not in (listed := self.listed()):
            assert set(listed) == known
            effect += self.rng.randint(1, 12)
            self.kill_at_effect(["review", "--detach"], effect, root, "first command")
        assert self.recover(root) == "open"

    def fix_in_the_dashboard(self):
        """Returns the checkout whose finding was on the screen."""
        roots = {title: root for root, title in self.titles.items()}
        with self.dashboard("--all") as terminal:
            shown = terminal.expect_any(roots)
            for _ in range(self.rng.randint(0, 2)):
                terminal.send("\t")
                shown = terminal.expect_any(roots.keys() - {shown})
            terminal.send("f")
        return roots[shown]

    def listed(self):
        found = self.project.run("list", "--all", cwd=self.project.home).json
        assert not found["warnings"], found
        return sorted(self.project.base / each["checkout"] for each in found["reviews"])

    def recover(self, acted_in):
        """Returns the state of the finding there. No other checkout may have been touched."""
        (state,) = self.retried(acted_in).states
        assert state in ("open", "fixed")
        assert self.listed() == sorted(self.titles)
        for root, title in self.titles.items():
            is_fixed = root == acted_in and state == "fixed"
            self.check_files({"calc.py": FIXED if is_fixed else CALC}, root)
            (found,) = self.project.run("show", cwd=root).json["findings"]
            assert (found["title"], found["state"]) == (title, "fixed" if is_fixed else "open")
        return state
