"""The demo's command agent. It is no model: it says and does what `story.toml` gives it.

The tests and fixes that it writes are run and checked like any others.
"""

import json
import os
import time
import tomllib
from pathlib import Path
from typing import Any

Scripted = dict[str, Any]
_SHOWN = ("severity", "file", "line", "title", "body", "suggestion", "confidence")


def _is_there(finding: Scripted) -> bool:
    return bool(finding["fix"][0] in Path(finding["file"]).read_text())


def _review(findings: dict[int, Scripted]) -> object:
    is_first = os.environ["REVIEWTUI_ROUND"] == "1"
    left = [f for f in findings.values() if is_first or (f.get("is_fault") and _is_there(f))]
    return {
        "findings": [{key: each[key] for key in _SHOWN} for each in left],
        "resolved": [n for n, each in findings.items() if not _is_there(each)],
        "summary": "This review is scripted. Its tests and checks really run.",
        "verdict": "findings" if left else "approved",
    }


def _verify(finding: Scripted) -> object:
    if test := finding.get("test"):
        Path(test[0]).write_text(test[1])
    return {
        "verdict": "confirmed" if finding.get("is_fault") else "refuted",
        "reason": finding["why"],
    }


def _fix(finding: Scripted) -> str:
    path = Path(finding["file"])
    path.write_text(path.read_text().replace(*finding["fix"]))
    return str(finding["suggestion"])


def reply(task: str, everything: dict[int, Scripted], asked: dict[int, Scripted]) -> object:
    if task == "review":
        return _review(everything)
    if not asked:
        return "This agent is scripted, and knows only the demo's own findings."
    if task == "judge":
        return {
            "decisions": [
                {"n": n, "decision": f["advice"], "reason": f["why"]} for n, f in asked.items()
            ]
        }
    if task == "rule":
        words = {n: "restate" if each.get("is_fault") else "withdraw" for n, each in asked.items()}
        return {"rulings": [{"n": n, "ruling": words[n], "reason": asked[n]["why"]} for n in asked]}
    first = next(iter(asked.values()))
    if task == "verify":
        return _verify(first)
    return " ".join(map(_fix, asked.values())) if task == "fix" else f"Scripted: {first['why']}"


if __name__ == "__main__":
    story = tomllib.loads(Path(__file__).with_name("story.toml").read_text())
    scripted = dict(enumerate(story["findings"], 1))
    numbers = map(int, filter(None, os.environ["REVIEWTUI_FINDINGS"].split(",")))
    time.sleep(0.5)  # so that the wait for a reply can be seen
    said = reply(
        os.environ["REVIEWTUI_TASK"], scripted, {n: scripted[n] for n in numbers if n in scripted}
    )
    print(said if isinstance(said, str) else json.dumps(said))
