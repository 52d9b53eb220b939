"""A repository with a review in every state, made by the real engine and a scripted agent.

Ids and times are then replaced by fixed ones, so that the screens come out the same every time.
"""

import itertools
import json
import os
import shutil
import sys
from typing import NamedTuple

from reviewtui.core.engine.api import catalog
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model import events as ev
from reviewtui.core.store import codec
from reviewtui.core.store.locks import lock_path, try_lock
from reviewtui.tui.app import ReviewApp
from tests.support.project import AGENT, finding, findings, until
from tests.tui import sources

NOW = 1_700_000_000.0
CALL_SECONDS = 34
USAGE = {"usage": {"input_tokens": 11_200, "output_tokens": 900, "cost_usd": 0.06}}


ALL = ("approved", "sweep", "hostile", "incomplete", "held", "waiting", "advice", "triage")


class Screen(NamedTuple):
    review: str | None
    keys: tuple[str, ...] = ()


SCREENS = {
    "triage": Screen("triage"),
    "fixed": Screen("triage", ("G", "k", "k")),
    "flagged": Screen("triage", ("j", "j")),
    "note": Screen("triage", ("S", *"意図的な仕様です", "backspace")),
    "thread": Screen("triage", ("3", "g", "j", "j")),
    "raw": Screen("triage", ("3", "g", "j", "j", "enter")),
    "reviews": Screen("triage", ("b",)),
    "help": Screen("triage", ("question_mark",)),
    "all-keys": Screen("triage", ("question_mark", "question_mark")),
    "follow": Screen("advice", ("greater_than_sign",)),
    "start": Screen("triage", ("N",)),
    "light": Screen("triage", ("T",)),
    "changes": Screen("triage", ("4", "tab")),
    "submit": Screen("advice", ("n",)),
    "advice": Screen("advice"),
    "held": Screen("held"),
    "approved": Screen("approved"),
    "incomplete": Screen("incomplete"),
    "sweep": Screen("sweep", ("2",)),
    "waiting": Screen("waiting"),
    "hostile": Screen("hostile", ("j", "k")),
    "refusal": Screen("hostile", ("j", "y")),
}


def reply(*items, verdict="findings"):
    step = findings(*items, verdict=verdict)
    return {"reply": {**step["reply"], **USAGE}}


def replace(path, old, new):
    return {"replace": [[path, old, new]], "reply": "Changed the one line."}


class Scenes:
    def __init__(self, project, *names):
        self.project, self.ids = project, {}
        command = json.dumps([sys.executable, "-IS", str(AGENT), str(project.agent)])
        agents = "".join(f"[agents.{n}]\ncommand = {command}\n" for n in ("codex", "claude"))
        self._settings = f'reviewer = "codex"\nauthor = "claude"\nnotify = false\n{{}}\n{agents}'
        for name in names or ALL:
            getattr(self, f"_{name}")()
            self._freeze(name)

    def app(self, review, clock=lambda: NOW):
        checkout = Checkout.open(str(self.project.root))
        checkout.ledger.query("DELETE FROM drafts")
        return ReviewApp(checkout, self.ids[review], clock)

    def close(self):
        os.close(self._lock)

    def _begin(self, branch, files, script, *flags, settings="parallel = 1"):
        project = self.project
        project.configure(self._settings.format(settings), agents=False)
        project.commit()
        project.git("checkout", "-qb", branch)
        project.write(files)
        project.script(script)
        (project.agent / "calls.jsonl").unlink(missing_ok=True)
        project.run("review", "--diff", *flags)

    def _approved(self):
        script = {
            "review/1": reply(finding("major", "docs/auth.md", 1, "Expiry is not specified")),
            "review/2": reply(verdict="approved"),
            "fix": replace("docs/auth.md", "rotate.", "rotate every hour."),
        }
        self._begin("docs/auth", {"docs/auth.md": "Tokens rotate.\n"}, script, "design", "--auto")

    def _sweep(self):
        fault = finding("major", "cache.py", 1, "Entries never expire", confidence="confirmed")
        clean = {"verdict": "approved", "findings": [], "examined": "cache.py", **USAGE}
        script = {"review": [{"reply": clean}, reply(fault), {"reply": clean}]}
        self._begin("feat/cache", {"cache.py": "CACHE = {}\n"}, script, "--workflow", "sweep")

    def _hostile(self):
        files = {sources.HOSTILE_NAME: sources.HOSTILE_CODE}
        self._begin("機能/設定", files, {"review": reply(*sources.HOSTILE)})

    def _incomplete(self):
        script = {"review": {"reply": "Sorry, I could not open the diff."}}
        self._begin("fix/login", {"login.py": "ATTEMPTS = 3\n"}, script)

    def _held(self):
        rounds = {1: [1, 2, 3], 2: [4, 5], 3: [6]}
        script = {
            f"review/{number}": reply(*(sources.in_worker("major", n) for n in faults))
            for number, faults in rounds.items()
        }
        for n in range(1, 7):
            script[f"fix/#{n}"] = replace("jobs/worker.py", f"step_{n}(", f"safe_step_{n}(")
        script["fix/#5"] = {"reply": "It needs a change to the schema."}
        files = {"jobs/worker.py": sources.WORKER}
        self._begin("feat/jobs", files, script, "--auto", "--max-rounds", "3")

    def _waiting(self):
        script = {"review": {"until": "never"}, "review/standards": reply(verdict="approved")}
        flags = ("--workflow", "adversarial", "--detach")
        self._begin(
            "feat/billing",
            {"billing.py": "RATE = 0.2\n"},
            script,
            *flags,
            settings="stall = 999_999_999",
        )
        checkout = Checkout.open(str(self.project.root))
        ledger, newest = checkout.ledger, catalog.resolve(checkout, None)
        until(lambda: len((now := ledger.load(newest)).calls) == 3 and now.round.answers)
        self.project.close()

    def _triage(self):
        upload, restated = "src/upload.ts", "`withRetry` has no counter, and no caller passes one."
        script = {
            "review/1": reply(*sources.FIRST_ROUND),
            "fix/#1": replace(upload, "chunks.length - 1", "chunks.length"),
            "fix/#5": {
                **replace(upload, "Math.floor", "Math.ceil"),
                "write": {"package.json": '{"name": "uploader" "x"}\n'},
            },
            "rule/#3": {"reply": {"rulings": [{"n": 3, "ruling": "withdraw", "reason": "True."}]}},
            "rule/#4": {"reply": {"rulings": [{"n": 4, "ruling": "restate", "reason": restated}]}},
        }
        self._begin("feat/upload", {upload: sources.UPLOAD}, script)
        self.project.run("fix", 1)
        self.project.run("refute", 3, "--note", "`send` never throws; it returns an error.")
        self.project.run("refute", 4, "--note", "The caller sets the limit.")
        self.project.run("fix", 5)
        self.project.run("skip", 6)

    def _advice(self):
        script = {"review/1": reply(*sources.CART_FINDINGS), "review/2": reply(verdict="approved")}
        script["review/1"]["reply"]["summary"] = "Not fit to merge: any coupon breaks the total."
        script |= {"judge": {"reply": {"decisions": sources.CART_ADVICE}}, "fix": sources.CART_FIX}
        test = json.dumps([sys.executable, "-B", "{files}"])
        self.project.commit({"cart.py": sources.CART_BEFORE})
        self._begin("feat/coupons", {"cart.py": sources.CART}, script, settings=f"test = {test}")
        self.project.run("advise")
        self.project.run("fix", 1, "--preview")

    def _freeze(self, name):
        until(lambda: not self.project.workers())
        checkout = Checkout.open(str(self.project.root))
        ledger, old = checkout.ledger, catalog.resolve(checkout, None)
        rows = ledger.query("SELECT * FROM events WHERE review = ? ORDER BY seq", old)
        timeline, at = [], 0.0
        for _, group in itertools.groupby(rows, lambda row: row["at"]):
            events = [
                codec.decode(codec.event_type(r["type"]), json.loads(r["data"])) for r in group
            ]
            at += CALL_SECONDS if isinstance(events[0], ev.CallEnded) else 2**-10
            timeline += [(at, event) for event in events]
        if name == "waiting":  # parallel calls start in any order
            calls = (e for _, e in timeline if isinstance(e, ev.CallStarted))
            first = [(0, e) for _, e in timeline[:2]] + [(0, e) for e in sorted(calls)]
            timeline = first + [
                (at, e) for _, e in timeline[2:] if not isinstance(e, ev.CallStarted)
            ]
        index = len(self.ids)
        end = NOW - (90_000, 30_000, 8000, 4000, 900, 68, 40, 20)[index]
        self.ids[name] = new = f"{(index + 3) * 0x1D3F9A7B % 2**32:08x}".ljust(32, "0")
        if name == "waiting":
            self._lock = try_lock(lock_path(checkout.home, new))  # as its worker would
        ledger.query("DELETE FROM events WHERE review = ?", old)
        ledger.query("DELETE FROM reviews WHERE id = ?", old)
        review = ledger.create(new, [(end - at + when, event) for when, event in timeline])
        ledger.query("UPDATE reviews SET busy = 0")
        doing = {"finder-1": ("rg -n RATE billing.py", 1), "finder-2": ("reading invoice.py", 12)}
        for call in (each.request for each in review.calls if not each.result):
            text, ago = doing[call.role]
            row = (new, call.key, "working", text, NOW - ago)
            ledger.query("INSERT INTO activity VALUES (?, ?, ?, ?, ?)", *row)
        shutil.rmtree(self.project.home / ".cache", ignore_errors=True)
        ledger.close()
