"""What the tests of the workflows share."""

from tests.support.project import (
    ADD,
    FIX_ADD,
    FIX_DIVIDE,
    FIX_MEAN,
    finding,
    findings,
)

FIXES = {"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE, "fix/#3": FIX_MEAN}
APPEND = {"shell": 'echo "x$REVIEWTUI_ROUND = 1" >> calc.py'}
PLAUSIBLE = {**ADD, "confidence": "plausible"}


def run(project, workflow, script, *flags):
    project.script(script)
    return project.run("review", "--workflow", workflow, *flags)


def verdict(word):
    return {"reply": {"verdict": word, "reason": f"it is {word}"}}


def tasks(project):
    return [call["task"] for call in project.calls()]


def new_each_round(role=""):
    topics = ("cache", "socket", "parser", "cookie", "thread")
    return {
        f"review/{role}{n}": findings(finding(line=n, title=t, body=t))
        for n, t in enumerate(topics, 1)
    }
