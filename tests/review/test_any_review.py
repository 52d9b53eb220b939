"""Random replies, failures, kills and decisions, through the rules of every workflow."""

import contextlib
import random
from collections import Counter

import pytest

from reviewtui.core.errors import UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import fold
from reviewtui.core.review.model.claim import SEVERITIES, Advice, Claim, Reading
from reviewtui.core.review.model.patch import PROJECT_CHECK, Change, Check, Entry, Patch, Proof
from reviewtui.core.review.model.settings import Limits, Settings, Target
from reviewtui.core.review.model.workflows import BUILT_IN, Reviewer, gate_for
from reviewtui.core.review.rules import (
    advising,
    answers,
    decisions,
    fixing,
    groups,
    intake,
    review_actions,
    scheduler,
    status,
)
from reviewtui.core.review.rules.advance import settle

FILES = ("a.py", "b.py")
FAILURES = [ev.Failure(kind, kind) for kind in ("bad_reply", "limit", "timeout")]
MOST_MOVES = 3000
ON_REVIEW = {
    review_actions.submit: 12,
    review_actions.retry: 6,
    lambda review: review_actions.resume(review, None): 4,
    lambda review: advising.prefetch(review, True, True): 3,
    lambda review: groups.join(review, [each.n for each in review.findings[-2:]]): 3,
    review_actions.end: 0.5,
    review_actions.cancel: 0.1,
}


class World:
    """Stands in for the worker's effects. It knows what the tree holds and who saw it."""

    def __init__(self, workflow, seed):
        self.rng = rng = random.Random(seed)
        if workflow.per_class:
            workflow = workflow._replace(reviewers=tuple(Reviewer(r, "sweep") for r in "xyz"))
        asked = rng.choice([None, None, "interactive", "auto", "auto-critical"])
        limits = Limits(rng.choice([workflow.rounds, 1, 2]), rng.choice([None, None, 0.2]))
        settings = Settings(
            "code", workflow, asked or workflow.mode, gate_for(workflow, asked), Target("diff"),
            "/", "main", limits, 60, rng.choice([1, 8]), 5, "bot", "bot", "bot",
            repairs=rng.choice([0, 1, 2]),
        )  # fmt: skip
        self.review = fold.begin("id", ev.Started(settings), 0)
        self.clock, self.running, self.raised = 0, [], set()
        self.trouble = rng.choice([0, 0.05, 0.3])
        self.record([self.opened(1)])

    def record(self, events):
        self.clock += 1
        before, (self.review, _) = self.review, settle(self.review, list(events), self.clock)
        self.check(before, self.review)

    def tree(self):
        return {patch for each in self.review.findings for patch in each.applied}

    def opened(self, number):
        self.sent, self.answered = self.tree(), set()
        return ev.RoundOpened(number, "snapshot", FILES)

    def check(self, before, now):
        assert [each.n for each in now.findings] == list(range(1, len(now.findings) + 1))
        assert len(now.findings) >= len(before.findings)
        for old, new in zip(before.findings, now.findings, strict=False):
            assert new.history[: len(old.history)] == old.history
            assert new.state == old.state or len(new.history) > len(old.history)
            assert new.state != "fixed" or now.finding(new.follows or new.n).applied
        assert now.number <= now.limits.rounds
        if status.exit_code(now) == 0 and status.status(now) not in status.WORKING:
            assert self.answered == {each.role for each in now.round.workflow.reviewers}
            assert self.tree() == self.sent
            assert all(each.severity == "minor" for each in now.findings if each.remains)

    def work(self):
        """Start what is due, and finish one running step. False when only a person can go on."""
        for step in scheduler.next_steps(self.review, self.running):
            self.running.append(step)
            if step.calls_agent:
                self.record([ev.CallStarted(str(step), step.task, step.role, "bot")])
        if not self.running:
            return False
        step = self.running.pop(self.rng.randrange(len(self.running)))
        ended = [ev.CallEnded(str(step))] if step.calls_agent else []
        wanted = scheduler.still_wanted(self.review, step)
        self.record([*ended, *(self.result(step) if wanted else ())])
        return True

    def kill(self):
        killed, self.running = ev.Failure("killed", ""), []
        calls = [each.request.key for each in self.review.calls if not each.result]
        self.record(ev.CallEnded(key, failure=killed) for key in calls)

    def result(self, step):
        now, fails = self.review, self.rng.random() < self.trouble
        if step.task == "review" and fails:
            return [answers.missed(now, step.role, self.rng.choice(FAILURES))]
        if step.task == "review":
            return self.reply(step.role)
        if fails:
            return review_actions.step_failed(now, step, FAILURES[1])
        if step.findings:
            return [e for each in scheduler.current(now, step) for e in self.move(step.task, each)]
        if step not in scheduler.pending(now):
            return []
        if step.task == "open":
            return [self.opened(now.number + (now.round.closed is not None))]
        changed = self.tree() != self.sent
        return [ev.Sealed() if step.task == "seal" else ev.RoundClosed(changed, FILES)]

    def arrivals(self, role, count):
        def claim(k):
            confidence = self.rng.choice(["confirmed", "plausible"])
            severity = self.rng.choice(SEVERITIES)
            return Claim(severity, f"fault_{k}_", "", FILES[k % 2], k + 1, confidence=confidence)

        claims = [claim(k) for k in self.rng.sample(range(8), count)]
        self.raised |= {each.title for each in claims}
        located = [intake.Located(each, ev.Anchor("source", each.title)) for each in claims]
        return intake.admit(self.review, role, located, lambda each: each.claim.line)

    def reply(self, role):
        count = self.rng.choice([0, 0, 0, 1, 2, 4])
        outcome = self.rng.choice(["findings"] * 5 + ["approved_with_findings"])
        self.answered.add(role)
        reading = Reading(outcome if count else "clean", "findings" if count else "approved")
        return [*self.arrivals(role, count), answers.reviewed(self.review, role, reading)]

    def move(self, task, finding):
        now, pick = self.review, self.rng.choice
        changes = (Change(finding.claim.file, None, Entry(0o100644, str(self.clock))),)
        outcome = pick(["passed"] * 5 + ["failed", "preexisting"])
        match task:
            case "verify":
                word = pick(["confirmed", "refuted", "uncertain"])
                return [answers.verified(now, finding, "bot", word, "why")]
            case "judge" | "draft":
                word = pick(["agree", "agree", "disagree", "compromise", "ignore"])
                return [answers.judged(now, finding, "bot", word, "why")]
            case "rule":
                word = pick(["withdraw", "restate", "compromise"])
                return [answers.ruled(finding, "bot", word, "why", "")]
            case "ask":
                return [answers.answered(finding, "bot", "so")]
            case "split":
                return answers.split_up(finding, "bot", self.arrivals(finding.roles[0], 2))
            case "fix" | "collect":
                made, tests = pick([changes] * 7 + [()]), pick([(), ("test_a.py",)])
                patch = Patch(made, "bot", "", (Check("s", outcome),), tests=tests)
                patch = patch._replace(step=made * bool(finding.revised), in_place=task != "fix")
                return (fixing.proposed if task == "fix" else fixing.collected)(now, finding, patch)
            case "advise":
                word = pick(["agree", "disagree", "compromise", "ignore"])
                return advising.advised(now, finding, Advice(word, "why"), pick([0, 0, 1, 2]))
            case "preview":
                made = advising.previewed(finding, Patch(changes, "bot"), (finding.n,))
                return [*made, *advising.preview_checked(finding, None)]
            case "prove":
                return fixing.proved(
                    now, finding, Proof(outcome == "passed", "why", failing=outcome == "failed")
                )
            case "apply" if outcome == "failed":
                return [fixing.conflicted(now, finding, "a.py")]
            case "apply":
                return fixing.applied(now, finding, changes)
            case "check":
                return fixing.checked(now, finding, Check(PROJECT_CHECK, outcome))
            case "undo" if outcome == "failed":
                return [fixing.undo_conflicted(finding, "a.py")]
            case "undo":
                return fixing.undone(finding, changes)

    def person(self):
        now, rng = self.review, self.rng
        with contextlib.suppress(UserError):
            if now.findings and rng.random() < 0.65:
                decisions.require_active(now)
                action = rng.choice(["fix", "fix", "fix", *decisions.ON_FINDINGS])
                n, note = rng.choice(now.findings).n, rng.choice(["", "note"])
                self.record(decisions.take(now, action, [n], note)[0])
            else:
                (action,) = rng.choices(list(ON_REVIEW), list(ON_REVIEW.values()))
                self.record(action(now))

    def come_to_rest(self):
        assert not all(self.work() for _ in range(MOST_MOVES)), "it never stops"
        now = self.review
        assert status.status(now) not in status.WORKING
        assert status.status(now) == "triage" or status.reason(now)
        kept = " ".join(f"{f.claim.title} {f.claim.body} {f.history}" for f in now.findings)
        assert all(title in kept for title in self.raised)
        if status.status(now) not in ("held", "incomplete"):
            assert not any(each.state in ("fixing", "disputed") for each in now.findings)
        return status.status(now)


@pytest.mark.parametrize("name", BUILT_IN)
def test_it_stops_loses_no_finding_and_passes_only_on_a_complete_review(name):
    rests = Counter()
    for seed in range(300):
        world = World(BUILT_IN[name], seed)
        try:
            for _ in range(4):
                for _ in range(world.rng.choice([0, 5, 25])):
                    world.rng.choices([world.work, world.person, world.kill], [10, 8, 1])[0]()
                rests[world.come_to_rest()] += 1
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    passed = "converged" if name == "converge" else "approved"
    assert {passed, "triage", "unresolved", "incomplete", "held"} <= set(rests)
