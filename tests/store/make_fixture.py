"""Writes data/format-N.db, and what it must read as: python -m tests.store.make_fixture."""

import json
import sys
import tempfile
import typing
from pathlib import Path

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.events import Event
from reviewtui.core.review.model.lessons import Lessons
from reviewtui.core.review.model.memory import Memory
from reviewtui.core.store import database, drafts
from tests.support.project import (
    ADD,
    DIVIDE,
    FIX_ADD,
    MEAN,
    Project,
    advice,
    finding,
    findings,
    until,
)

DATA = Path(__file__).with_name("data")
USAGE = {"usage": {"input_tokens": 900, "output_tokens": 40, "cost_usd": 0.02}}


def fill(project):
    project.configure('check = "true"')
    project.script({"review/finder-1": findings(finding(title="引き算している"))})
    project.run("review", "--workflow", "adversarial")
    project.script({"review": {"exit": 1, "stderr": "429 usage limit"}})
    project.run("review")
    project.run("retry")
    settings, _ = project.second_agent("two", {"review": findings(finding(title="a sign is off"))})
    project.configure(f'check = "true"\ntest = "grep a.+.b calc.py"\nrepairs = 1\n{settings}')
    steps = [{"replace": [["calc.py", "- b", "+ (b"]]}, {"replace": [["calc.py", "(b\n", "b\n"]]}]
    steps[1]["write"] = {"tests/test_calc.py": ""}
    project.script({"review": findings(ADD), "judge": advice("agree", "agree"), "fix": steps})
    project.run("review", "--reviewer", "bot,two")
    for command in ("group 1 2", "advise", "fix 1 --preview", "fix 1", "fix 1", "undo 1", "cancel"):
        project.run(*command.split())
    project.configure('check = "true"')
    project.script({"review/design": findings(MEAN)})
    project.run("review", "--workflow", "converge", "--diff")
    reply = {"verdict": "findings", "findings": [ADD, DIVIDE, MEAN], **USAGE}
    broken = {"replace": [["calc.py", "len(values)", "len(values"]]}
    project.script({"review/1": {"reply": reply}, "fix/#1": FIX_ADD, "fix/#3": broken})
    project.run("review", "--max-rounds", 1)
    for command in ("fix 1 3", "undo 3", "refute 2 --note checked", "submit"):
        held = project.run(*command.split())
    with project.environment():
        ledger = Checkout.open(str(project.root)).ledger
        drafts.save(ledger, held.json["id"], drafts.Draft("skip", (3,), "half a no"))
        ledger.close()
    until(lambda: not project.workers())


def stored_names(kind):
    """Every `Type.field` that a record of this kind can hold."""
    hints = getattr(kind, "__annotations__", {}) if hasattr(kind, "_fields") else {}
    names = {f"{kind.__name__}.{field}" for field in hints}
    return names.union(*map(stored_names, (*hints.values(), *typing.get_args(kind))))


def main():
    target = DATA / f"format-{database.FORMAT}.db"
    if target.exists():
        sys.exit(f"{target} exists, and a released fixture never changes.")
    DATA.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        fill(project)
        shown = [
            project.run("show", each["id"]).json for each in project.run("list").json["reviews"]
        ]
        kept = [
            {k: v for k, v in each.items() if k not in ("report", "warnings")} for each in shown
        ]
        expected = {"calc.py": project.read(), "reviews": kept}
        expected["names"] = sorted(stored_names(Event | Memory | Lessons))
        target.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")
        project.ledger_rows("VACUUM INTO ?", str(target))


if __name__ == "__main__":
    main()
