"""One review whose previews, repairs, proofs, groups, `done` and `redo` each meet a SIGKILL."""

from tests.soak.episode import Episode
from tests.support.project import finding, findings

FILES = {1: "one.sh", 2: "two.sh", 3: "own.sh", 4: "pair.sh"}
TITLES = ("alpha", "bravo", "charlie", "delta", "echo")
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
            }
        project.script(script)

    def begin(self):
        self.project.run("review")
        self.project.run("group", 4, 5)
        self.fixed, self.undone = set(), set()

    def step(self):
        n = self.rng.choice(list(FILES))
        choices = ["done"] if n == 3 else ["fix", "fix", "preview"]
        choices += ["redo", "redo"] if n in self.undone else []
        action = "undo" if n in self.fixed else self.rng.choice(choices)
        if action == "done":
            self.project.write({FILES[3]: "echo mine\necho fix_3\n"})
        if action == "preview":
            self.disturb(["fix", n, "--preview"])
        else:
            self.carry_out([action, n])
            self.fixed ^= {n}
        if action == "undo":
            self.undone.add(n)
        self.recover_to(self.fixed)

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
