"""One review whose previews, repairs, proofs, groups, `done` and `redo` each meet a SIGKILL."""

from tests.soak.episode import Episode
from tests.support.project import finding, findings, until

FILES = {1: "one.sh", 2: "two.sh", 3: "own.sh", 4: "pair.sh"}
TITLES = ("alpha", "bravo", "charlie", "delta", "echo")
STEPS = 12
PLAIN = "echo echo fix_{n} >> {file}; echo fix_{n} > test_{n}.py"
# The first attempt fails the check, and the next one mends that.
BROKEN_FIRST = (
    "if grep -q BROKEN {file}; then grep -v BROKEN {file} > kept; mv kept {file}; "
    f"else {PLAIN}; echo echo BROKEN >> {{file}}; fi"
)


class SecondTries(Episode):
    """Finding 2 needs a repair, the person fixes 3, and 4 and 5 share a fix."""

    def prepare(self):
        project = self.project
        check = "sleep 0.05; ! grep BROKEN *.sh"
        test = "sleep 0.05; cat *.sh | sh | grep -qFf {files}"
        project.configure(f'check = "{check}"\ntest = "{test}"\nrepairs = 1')
        project.commit(dict.fromkeys(FILES.values(), ""))
        project.write(dict.fromkeys(FILES.values(), "echo mine\n"))
        self.git_state = project.git_state()
        claims = (finding(file=FILES[min(n, 4)], line=1, title=t) for n, t in enumerate(TITLES, 1))
        script = {"review/1": findings(*claims)}
        for key, n, shell in (("1", 1, PLAIN), ("2", 2, BROKEN_FIRST), ("4,5", 4, PLAIN)):
            script[f"fix/#{key}"] = {
                "shell": shell.format(n=n, file=FILES[n]),
                "sleep": 0.1,
                "until": "go",
            }
        project.script(script)

    def play(self):
        project, rng = self.project, self.rng
        project.run("review")
        project.run("group", 4, 5)
        until(lambda: not project.workers(), "the worker to exit")
        fixed, undone = set(), set()
        for _ in range(STEPS):
            n = rng.choice(list(FILES))
            choices = ["done"] if n == 3 else ["fix", "fix", "preview"]
            action = "undo" if n in fixed else rng.choice(choices + ["redo"] * 2 * (n in undone))
            if action == "done":
                project.write({FILES[3]: "echo mine\necho fix_3\n"})
            known, self.doing = len(self.decided()), f", in {action}"
            arguments = ["fix", n, "--preview"] if action == "preview" else [action, n]
            acknowledged = self.disturb(arguments)
            if n != 3:
                project.release()
            if action != "preview" and len(self.decided()) == known:
                assert not acknowledged, "a decision that was acknowledged is lost"
                project.run(*arguments)
            if action == "undo":
                fixed, undone = fixed - {n}, undone | {n}
            elif action != "preview":
                fixed.add(n)
            self.recover_to(fixed)

    def recover_to(self, fixed):
        project, review = self.project, self.settled()
        if review.states[1] == "flagged":  # its repair was killed, or it came from a preview
            review = project.run("fix", 2)
        wanted = ["fixed" if min(n, 4) in fixed else "open" for n in range(1, 6)]
        assert review.states == wanted, review
        for n, path in FILES.items():
            assert project.read(path) == "echo mine\n" + f"echo fix_{n}\n" * (n in fixed)
            assert (project.root / f"test_{n}.py").exists() == (n in fixed and n != 3)
            if n in fixed:
                assert review.finding(n)["fix"]["evidence"] == ("checked" if n == 3 else "proven")
        assert project.git_state() == self.git_state
        until(lambda: not project.workers(), "the worker to exit")
