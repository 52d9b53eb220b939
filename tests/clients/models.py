"""Scripted models: each answers by what it is asked, whichever client asks."""

import json
import re

from tests.support.project import ADD, DIVIDE, MEAN

PATCH = """\
*** Begin Patch
*** Update File: calc.py
@@
-    return a - b
+    return a + b
*** End Patch"""
EDIT = [
    {"tool": "Read", "input": {"file_path": "calc.py"}},
    {
        "tool": "Edit",
        "input": {"file_path": "calc.py", "old_string": "a - b", "new_string": "a + b"},
    },
]


def structured_reply(text, found):
    """The JSON for a review, ruling, judgement or verification; None for a fix."""
    numbers = [int(n) for n in re.findall(r"(?m)^Finding (\d+) \[", text)]
    if "Fix the finding at the end" in text:
        return None
    if "You are a skeptic" in text:
        return {"verdict": "confirmed", "reason": "traced"}
    if "has drawn a rebuttal" in text:
        return {"rulings": [{"n": n, "ruling": "withdraw", "reason": "true"} for n in numbers]}
    if "You are the author" in text:
        return {"decisions": [{"n": n, "decision": "agree", "reason": "true"} for n in numbers]}
    items = list(found) if "Round 1;" in text else []
    return {"verdict": "findings" if items else "approved", "findings": items}


def headless(client, found=(ADD, DIVIDE, MEAN), fix=None):
    def respond(request):
        reply = structured_reply(request.text, found)
        if client == "codex":
            steps = [{"text": json.dumps(reply)}] if reply else fix or [{"patch": PATCH}]
        else:
            steps = [{"tool": "StructuredOutput", "input": reply}] if reply else fix or EDIT
        return steps[request.turns] if request.turns < len(steps) else {"text": "It adds now."}

    return respond


def after(first_steps, then):
    """Take these steps first, whatever is asked."""

    def respond(request):
        if request.turns < len(first_steps):
            return first_steps[request.turns]
        request.turns -= len(first_steps)
        return then(request)

    return respond


class Session:
    """The model of an open session. It reads messages that come by file with a real tool call."""

    def __init__(self, client, command=None):
        self.client, self.command = client, command
        self.header, self.plan, self.tasks = "", [], []

    def shell(self, command):
        if self.client == "codex":
            return {"shell": command}
        return {"tool": "Bash", "input": {"command": command}}

    def __call__(self, request):
        text = request.new
        if self.plan:
            return self.plan.pop(0)
        if header := re.search(r"\[msg-review\] \w+ review_id=\w+ round=\d+", text):
            self.header = header[0]
        if path := re.search(r"do what it says: (\S+\.md)", text):
            if self.client == "codex":
                return self.shell(f"cat {path[1]}")
            return {"tool": "Read", "input": {"file_path": path[1]}}
        if line := re.search(r"(?m)^REVIEWTUI_REQUEST: \{.*\}$", text):
            return {"text": f"Requested.\n{line[0]}"}
        if "please get a review" in text:
            return self.shell(self.command)
        if "has stopped. Tell the user" in text:
            self.tasks.append("outcome")
            return {"text": "Outcome: " + re.search(r"(Approved|Held|Not an approval)", text)[1]}
        if "BEGIN DATA" not in text:
            return {"text": "ok"}
        return self.work(re.sub(r"(?m)^ *\d+\t", "", text))

    def work(self, text):
        reply = structured_reply(text, [ADD])
        self.tasks.append("fix" if reply is None else next(iter(reply)))
        if reply is None:
            edits = [{"patch": PATCH}] if self.client == "codex" else EDIT
            self.plan = [*edits, {"text": f"{self.header}\nIt adds now."}]
            return self.plan.pop(0)
        if "findings" not in reply:
            return {"text": f"{self.header}\n{json.dumps(reply)}"}
        items = "".join(
            f"1. [critical] `calc.py:2` {each['title']}\n" for each in reply["findings"]
        )
        return {"text": f"{items}\nREVIEW_RESULT: {reply['verdict']}"}  # with no header
