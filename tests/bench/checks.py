"""What confinement costs, and how many runs of the check it takes to find a culprit."""

from functools import partial

from tests.bench.figures import Figure, fresh_project, medians, rest, timed
from tests.support.project import ADD, BIN, CALC, FIX_ADD, finding

COMMAND, SECONDS, RUNS = BIN / "reviewtui", 5, 3
PACKAGES = {f"node_modules/p{i % 800}/lib/f{i}.js": "x" * 2000 for i in range(20_000)}


def confinement(level):
    """The first run and a later one, each over the bare check."""
    with fresh_project() as project:
        project.write({**PACKAGES, ".gitignore": "node_modules\n"})
        check = f"test -f node_modules/p0/lib/f0.js && sleep {SECONDS}"
        project.configure(f'check = "{check}"')
        if level == "partial":
            (project.bin / "bwrap").unlink(missing_ok=True)
        confined = partial(timed, project, COMMAND, "check")
        first = confined()
        bare, later = medians(RUNS, partial(timed, project, "sh", "-c", check), confined)
        assert project.run("check").json["sandbox"] == level
        return first / bare, later / bare


def first_fix(author):
    """Over the longer of the author and the check, plus one check."""
    with fresh_project() as project:
        project.write({**PACKAGES, ".gitignore": "node_modules\n", "calc.py": CALC})
        project.configure(f'check = "sleep {SECONDS}"')
        project.review(ADD, script={"fix": {**FIX_ADD, "sleep": author}})
        rest(project)
        check, wait = (timed(project, "sleep", each) for each in (SECONDS, author))
        took = timed(project, COMMAND, "fix", 1)
        assert project.run("show").finding(1)["fix"]["evidence"] == "checked"
        return took / (max(wait, check) + check)


def search(trouble):
    """Good fixes blamed, and all runs of the check, when the third of eight fixes breaks it."""
    with fresh_project() as project:
        paths = {n: f"part{n}.py" for n in range(1, 9)}
        project.write(dict.fromkeys(paths.values(), "x = 1\n"))
        project.configure(f'check = "echo >> {{signals}}/runs; {trouble}"\ncheck_timeout = 2')
        texts = {n: "x='BAD'\n" if n == 3 else "x=2\n" for n in paths}
        fixes = {f"fix/#{n}": {"write": {path: texts[n]}} for n, path in paths.items()}
        project.review(*(finding(file=p, line=1, title=p) for p in paths.values()), script=fixes)
        states = project.run("fix", *paths).states
        assert states.pop(2) == "flagged"
        return 7 - states.count("fixed"), len((project.signals / "runs").read_text())


def measure():
    for level, first_target, target in (("full", 1.1, 1.1), ("partial", None, 1.3)):
        first, later = confinement(level)
        yield Figure(f"{level}, 20,000 ignored files: the first run", first, "x bare", first_target)
        yield Figure(f"{level}, 20,000 ignored files: a later run", later, "x bare", target)
    for author in (3, 7):
        yield Figure(
            f"the first fix, with an author of {author} s", first_fix(author), "x least", 1.2
        )
    bad = "grep -q BAD part3.py"
    for what, check in (
        ("fails", f"! {bad}"),
        ("reformats", f"{BIN}/ruff format -q --no-cache part?.py && ! {bad}"),
        ("hangs", f"if {bad}; then exec sleep 60; fi"),
        ("fails once more", f"! {bad} && ! (grep -q 2 part?.py && mkdir {{signals}}/failed-once)"),
    ):
        blamed, runs = search(check)
        yield Figure(f"good fixes blamed when the check {what}", blamed, "of 7", 0)
        yield Figure("  runs of the check", runs, "", 8)
