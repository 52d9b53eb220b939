"""A review that a test tells step by step. No agent, file or process takes part.

Every event goes through `settle`, as the ledger's do, so it is checked as theirs are.
"""

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import fold
from reviewtui.core.review.model.claim import Claim, Reading
from reviewtui.core.review.model.patch import PROJECT_CHECK, Change, Check, Entry, Patch
from reviewtui.core.review.model.settings import Limits, Settings, Target
from reviewtui.core.review.model.workflows import ROUNDTRIP, gate_for
from reviewtui.core.review.rules import (
    answers,
    decisions,
    fixing,
    intake,
    review_actions,
    scheduler,
)
from reviewtui.core.review.rules.advance import settle
from reviewtui.core.review.rules.status import status
from reviewtui.core.text.edit import Edit

FILES = ("a.py", "b.py")
CHANGES = (Change("a.py", Entry(0o100644, "before"), Entry(0o100644, "after")),)
REPLACEMENT = (Edit("a.py", 1, 1, 1, 2, "x"),)
TIMEOUT = ev.Failure("timeout", "It timed out.")
LIMIT = ev.Failure("limit", "Its limit is reached.", resets=5000)
BAD_REPLY = ev.Failure("bad_reply", "It is unreadable.")
BAD_SYNTAX = Check("syntax", "failed", "a.py does not parse")

CRASH = Claim("critical", "An empty list crashes mean", file="a.py", line=1)
LEAK = Claim("major", "The socket is never closed", file="b.py", line=20)
RACE = Claim("major", "Two threads share one counter", file="a.py", line=40)
TYPO = Claim("minor", "A comment misspells receive", file="a.py", line=60)
UNRATED = Claim("unclassified", "Something feels off here", file="b.py", line=80)


def located(claim):
    return intake.Located(claim, ev.Anchor("source", f"the code at line {claim.line}"))


class Story:
    """It begins with round 1 sent. The agents are called `critic`, `writer` and `skeptic`."""

    def __init__(self, workflow=ROUNDTRIP, mode=None, **settings):
        first = Settings(
            "code", workflow, mode or workflow.mode, gate_for(workflow, mode), Target("diff"),
            "/", "main", Limits(workflow.rounds), 60, 8, 5, "critic", "writer", "skeptic",
        )  # fmt: skip
        self.clock = 0
        self.review = fold.begin("id", ev.Started(first._replace(**settings)), 0)
        self.record(ev.RoundOpened(1, "snapshot", FILES))

    def __getitem__(self, n):
        return self.review.finding(n)

    @property
    def status(self):
        return status(self.review)

    @property
    def states(self):
        return [each.state for each in self.review.findings]

    @property
    def due(self):
        return names(scheduler.pending(self.review))

    def at(self, n):
        return self[n].state, self[n].task and self[n].task.kind

    def batch(self, kind):
        batches = (*scheduler.pending(self.review), *scheduler.extras(self.review))
        return next(each for each in batches if each.kind == kind)

    def task(self, n):
        """The one that the round waits for, or else the latest on the side."""
        return self[n].task or self[n].tasks[-1]

    def record(self, *events):
        self.clock += 1
        self.review, _ = settle(self.review, list(events), self.clock)
        return self

    def apply(self, rule, *arguments):
        """Record what a rule makes of the review."""
        made = rule(self.review, *arguments)
        return self.record(*(made if isinstance(made, list) else [made]))

    def on(self, n, rule, *arguments):
        """The same, for a rule that takes the result of a finding's task."""
        return self.apply(rule, self.task(n), *arguments)

    def says(self, n, word, reason="So.", by="agent", **more):
        """An agent answers the finding's task with one of the words of its reply's shape."""
        words = {n: answers.Word(word, reason, **more)}
        return self.apply(answers.with_words, [self.task(n)], by, words, BAD_REPLY)

    def edit(self, n):
        """The finding is opened in an editor."""
        return self.apply(decisions.edit, self[n], "").edited_in_place(n)

    def edited_in_place(self, n):
        return self.record(ev.EditStarted(self.task(n).fix, "snapshot"))

    def decide(self, action, *numbers, note=""):
        events, refusals = decisions.take(self.review, action, numbers, note)
        assert not refusals
        return self.record(*events)

    def refusal(self, action, n, note=""):
        events, refusals = decisions.take(self.review, action, [n], note)
        assert not events
        return refusals[n]

    def reply(self, *claims, role=None, approves=False, resolved=(), memories=()):
        """The next reviewer answers. With no claims, it approves."""
        role = role or scheduler.unanswered(self.review)[0]
        arrivals = [located(each) for each in claims]
        events = intake.admit(self.review, role, arrivals, lambda f: f.claim.line, memories)
        reading = Reading("findings", "findings", resolved=resolved)
        if approves or not claims:
            outcome = "approved_with_findings" if claims else "clean"
            reading = reading._replace(outcome=outcome, verdict="approved")
        verdict = answers.reviewed(fold.after(self.review, events), role, reading)
        return self.record(*events, verdict)

    def call(self, task, *numbers, agent="writer", **result):
        """An agent's call, which is still under way unless a result is given."""
        self.record(ev.CallStarted(key := f"call {self.clock}", task, agent, agent, numbers))
        return self.record(ev.CallEnded(key, **result)) if result else self

    def fail(self, task, failure=TIMEOUT):
        return self.apply(review_actions.batch_failed, self.batch(task), failure)

    def propose(self, n, *checks, changes=CHANGES, **more):
        step = changes if self[n].standing_fix else ()
        return self.on(n, fixing.proposed, Patch(changes, "writer", "", checks, step=step, **more))

    def write(self, n):
        return self.on(n, fixing.applied, CHANGES)

    def check(self, n, result="passed"):
        return self.on(n, fixing.checked, Check(PROJECT_CHECK, result, f"it {result}"))

    def land(self, n, *checks, result="passed", **more):
        """The fix that is due is made, written and checked."""
        return self.propose(n, *checks, **more).write(n).check(n, result)

    def fix(self, n, *checks, **more):
        return self.decide("fix", n).land(n, *checks, **more)

    def take_out(self, n):
        return self.on(n, fixing.undone, CHANGES)

    def close(self, changed=True, files=FILES, **more):
        return self.apply(review_actions.submit).record(ev.RoundClosed(changed, files, **more))

    def next_round(self):
        self.close()
        assert self.due == ["open"]
        return self.record(ev.RoundOpened(self.review.number + 1, "snapshot", FILES))


def triage(*claims, **settings):
    """A review whose first round has brought these findings."""
    return Story(**settings).reply(*claims)


def names(batches):
    """Such as `fix 1`, `judge 1 2` or `review design`."""
    return [" ".join(filter(None, (s.kind, s.role, *map(str, s.findings)))) for s in batches]
