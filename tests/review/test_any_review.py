"""Decisions, undos, answers, failures, kills and rounds in any order, against the promises."""

import contextlib
import json
import os
import random
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from reviewtui.core.errors import UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import fold
from reviewtui.core.review.model.claim import SEVERITIES, Claim, Reading
from reviewtui.core.review.model.finding import RULINGS, VERDICTS
from reviewtui.core.review.model.patch import (
    COPY_CHECK,
    PROJECT_CHECK,
    Change,
    Check,
    Entry,
    Patch,
    Proof,
)
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.model.settings import Limits, Settings, Target
from reviewtui.core.review.model.task import KINDS
from reviewtui.core.review.model.workflows import BUILT_IN, Reviewer, gate_for
from reviewtui.core.review.rules import (
    advising,
    answers,
    decisions,
    fixing,
    groups,
    intake,
    reproducing,
    review_actions,
    scheduler,
    status,
    undoing,
)
from reviewtui.core.review.rules.advance import settle
from reviewtui.core.review.rules.steps import in_turn
from reviewtui.core.store import codec

FILES = ("a.py", "b.py")
FAILURES = [ev.Failure(kind, kind) for kind in ("bad_reply", "limit", "timeout")]
MOST_MOVES = 3000
WORDS = {
    "verify": VERDICTS,
    "judge": ("agree", "agree", "disagree", "compromise", "ignore"),
    "rule": RULINGS,
}
ON_REVIEW = {
    review_actions.submit: 12,
    review_actions.retry: 6,
    lambda review: review_actions.resume(review, None): 4,
    lambda review: advising.prefetch(review, True, True): 3,
    lambda review: groups.join(review, [each.n for each in review.findings[-2:]]): 4,
    lambda review: decisions.take(review, "take_back", undoing.last_decided(review))[0]: 6,
    lambda review: reproducing.prefetch(review, 2): 3,
    review_actions.end: 0.5,
    review_actions.cancel: 0.1,
}
seeds = st.integers(0, 2**16)


class World(RuleBasedStateMachine):
    """Stands in for the worker's effects. It knows what the tree holds and who saw it."""

    def __init__(self, workflow, rests):
        super().__init__()
        if workflow.per_class:
            workflow = workflow._replace(reviewers=tuple(Reviewer(r, "sweep") for r in "xyz"))
        self.workflow, self.rests, self.review = workflow, rests, None

    @initialize(seed=seeds)
    def start(self, seed):
        workflow, rng = self.workflow, random.Random(seed)
        asked = rng.choice([None, None, "interactive", "interactive", "auto", "auto-critical"])
        limits = Limits(rng.choice([workflow.rounds, 1, 2]), None, rng.choice([None, None, 4]))
        self.started = ev.Started(Settings(
            "code", workflow, asked or workflow.mode, gate_for(workflow, asked), Target("diff"),
            "/", "main", limits, 60, rng.choice([1, 8]), 5, "bot", "bot", "bot",
            repairs=rng.choice([0, 1, 2]),
        ))  # fmt: skip
        self.review, self.rng = fold.begin("id", self.started, 0), rng
        self.log, self.running, self.raised, self.tree = [], [], set(), set()
        self.trouble = rng.choice([0, 0.05, 0.3])
        self.counts = rng.choice([(0, 1, 2, 4), (0, 0, 0, 0, 1)])
        self.record([self.opened(1)])

    def record(self, events):
        """The clock stands still, since no rule may go by it."""
        before, (self.review, recorded) = self.review, settle(self.review, list(events), 0)
        self.log += recorded
        for event in recorded:
            if isinstance(event, ev.FixApplied):
                self.tree |= {event.fix}
            elif isinstance(event, ev.FixUndone):
                self.tree -= {event.fix}
        self.no_finding_vanishes(before, self.review)
        self.no_false_pass(self.review)

    def opened(self, number):
        self.sent, self.answered = (self.tree, len(self.review.writes)), set()
        return ev.RoundOpened(number, "snapshot", FILES)

    def is_as_sent(self):
        return self.tree == self.sent[0] and not any(
            self.review.fix(fix).write == write.patch
            for write in self.review.writes[self.sent[1] :]
            for fix in self.tree
        )

    def no_finding_vanishes(self, before, now):
        assert [each.n for each in now.findings] == list(range(1, len(now.findings) + 1))
        assert len(now.findings) >= len(before.findings)
        for old, new in zip(before.findings, now.findings, strict=False):
            assert new.claim.title == old.claim.title
            assert new.history[: len(old.history)] == old.history
            assert new.remains or old.state == new.state or len(new.history) > len(old.history)

    def no_false_pass(self, now):
        assert now.number <= now.limits.rounds
        if status.status(now) in ("approved", "converged"):
            assert self.answered == {each.role for each in now.round.workflow.reviewers}
            assert self.is_as_sent()
            assert all(each.severity == "minor" for each in now.findings if each.remains)

    @invariant()
    def no_fix_is_taken_on_trust(self):
        assert {each.id for each in self.review.fixes if each.in_tree} == self.tree
        for each in (f for f in self.review.findings if f.state == "fixed"):
            fix = each.standing_fix
            assert fix.kept or (fix.project_check and not fix.patch.faults)
            assert fix.evidence != "proven" or fix.proof.proven

    @invariant()
    def findings_hold_what_the_review_holds(self):
        for each in self.review.findings:
            assert each.tasks == tuple(t for t in self.review.tasks if each.n in t.findings)
            assert each.fixes == tuple(f for f in self.review.fixes if each.n in f.findings)
            assert sum(task.blocks for task in each.tasks) <= 1

    @rule(seed=seeds, times=st.integers(1, 4))
    def work(self, seed, times):
        self.rng.seed(seed)
        for _ in range(times):
            self.finish_one()

    def finish_one(self):
        """Start what is due, and finish one running batch. False when only a person can go on."""
        for batch in scheduler.to_start(self.review, self.running):
            self.running.append(batch)
            if batch.calls_agent:
                self.record([ev.CallStarted(str(batch), batch.kind, batch.role, "bot")])
        if not self.running:
            return False
        batch = self.running.pop(self.rng.randrange(len(self.running)))
        ended = [ev.CallEnded(str(batch), usage=ev.Usage(cost=1))] if batch.calls_agent else []
        wanted = scheduler.still_wanted(self.review, batch)
        self.record([*ended, *(self.result(batch) if wanted else ())])
        return True

    def result(self, batch):
        now, fails, pick = self.review, self.rng.random() < self.trouble, self.rng.choice
        tasks, shape = scheduler.current(now, batch), KINDS[batch.kind].reply or batch.kind
        if batch.kind == "review":
            return (
                [answers.missed(now, batch.role, pick(FAILURES))]
                if fails
                else self.reply(batch.role)
            )
        if fails:
            return review_actions.batch_failed(now, batch, FAILURES[1])
        if batch.kind == "verify" and pick([True, False]):
            test = Reproduction((), ("test_a.py",), "bot", pick(VERDICTS), "why")
            return reproducing.written(now, tasks[0], test)
        if shape in WORDS:
            heard = (n for n in batch.findings if self.rng.random() > self.trouble)
            words = {
                n: answers.Word(pick(WORDS[shape]), "why", same_as=pick([0, 1, 2])) for n in heard
            }
            return answers.with_words(now, tasks, "bot", words, FAILURES[0])
        if batch.kind == "measure":
            fix = now.fix(batch.tasks[0].fix)
            return [
                ev.EditEnded(fix.id),
                *fixing.interrupted(now, fix, self.patch(fix, True), "cut"),
            ]
        if batch.tasks:
            return in_turn(now, tasks, self.task_result)
        if batch not in scheduler.pending(now):
            return [ev.Baselined(0)] if batch == scheduler.BASELINE else []
        if batch.kind == "open":
            return [self.opened(now.number + (now.round.closed is not None))]
        if batch.kind == "seal":
            return [ev.CodeUnchanged()]
        return [ev.RoundClosed(not self.is_as_sent(), FILES)]

    def arrivals(self, now, role, count):
        def claim(k):
            confidence = self.rng.choice(["confirmed", "plausible"])
            severity = self.rng.choice(SEVERITIES)
            return Claim(severity, f"fault_{k}_", "", FILES[k % 2], k + 1, confidence=confidence)

        claims = [claim(k) for k in self.rng.sample(range(6), count)]
        self.raised |= {each.title for each in claims}
        located = [intake.Located(each, ev.Anchor("source", each.title)) for each in claims]
        return intake.admit(now, role, located, lambda each: each.claim.line)

    def reply(self, role):
        count = self.rng.choice(self.counts)
        outcome = self.rng.choice(["findings"] * 5 + ["approved_with_findings"])
        self.answered.add(role)
        reading = Reading(
            outcome if count else "clean", "findings" if count else "approved", resolved=(1, 2)
        )
        arrived = self.arrivals(self.review, role, count)
        return [*arrived, answers.reviewed(fold.after(self.review, arrived), role, reading)]

    def patch(self, fix, in_place):
        pick = self.rng.choice
        made = pick([(Change("a.py", None, Entry(0o100644, str(len(self.log)))),)] * 7 + [()])
        check = Check("scope", pick(["passed"] * 5 + ["failed", "justified"]))
        tests = pick([(), ("test_a.py",)])
        return Patch(made, "bot", "", (check,), in_place, made if fix.in_tree else (), tests)

    def task_result(self, now, task):
        outcome = self.rng.choice(["passed"] * 5 + ["failed", "preexisting"])
        fix = now.fix(task.fix) if task.fix else None
        match task.kind:
            case "ask":
                return answers.answered(now, task, "bot", "so")
            case "reproduce":
                result = self.rng.choice(["reproduced", "reproduced", "passes", "inconclusive"])
                return reproducing.ran(
                    now, task, now.finding(task.findings[0]).test._replace(result=result)
                )
            case "bring_tests":
                patch = fix.patch._replace(tests=("test_a.py",))
                return reproducing.brought(now, task, (), patch, {})
            case "split":
                role = now.finding(task.findings[0]).roles[0]
                return answers.split_up(now, task, "bot", self.arrivals(now, role, 2))
            case "fix" if outcome == "failed":
                return fixing.author_failed(now, task, "bot", self.rng.choice(FAILURES))
            case "fix":
                return fixing.proposed(now, task, self.patch(fix, False))
            case "collect":
                return fixing.collected(now, task, self.patch(fix, True))
            case "preview":
                return advising.previewed(now, task, self.patch(fix, False), has_check=True)
            case "trial":
                return advising.preview_checked(now, task, Check(COPY_CHECK, outcome))
            case "prove":
                return fixing.proved(
                    now, task, Proof(outcome == "passed", "why", failing=outcome == "failed")
                )
            case "check":
                return fixing.checked(now, task, Check(PROJECT_CHECK, outcome))
            case "apply" if outcome == "failed":
                return fixing.conflicted(now, task, "a.py")
            case "apply":
                return fixing.applied(now, task, fix.to_write)
            case "undo" if outcome == "failed":
                return fixing.undo_conflicted(now, task, "a.py")
            case "undo":
                return fixing.undone(now, task, fix.patch.changes)

    @rule(seed=seeds, times=st.integers(1, 4))
    def decide(self, seed, times):
        self.rng.seed(seed)
        for _ in range(times if self.review.findings else 0):
            now, pick = self.review, self.rng.choice
            action = pick(["fix", "fix", "fix", "undo", "edit", *decisions.ON_FINDINGS])
            numbers = [pick(now.findings).n for _ in range(pick([1, 1, 3]))]
            with contextlib.suppress(UserError):
                decisions.require_active(now, action)
                if action == "edit":  # and the editor's process is killed
                    begun = decisions.edit(now, now.finding(numbers[0]), "")
                    self.record([*begun, ev.EditStarted(len(now.fixes) + 1, "snapshot")])
                else:
                    self.record(decisions.take(now, action, numbers, pick(["", "note"]))[0])

    @rule(seed=seeds)
    def steer(self, seed):
        (action,) = random.Random(seed).choices(list(ON_REVIEW), list(ON_REVIEW.values()))
        with contextlib.suppress(UserError):
            decisions.require_active(self.review)
            self.record(action(self.review))

    @rule()
    def kill(self):
        killed, self.running = ev.Failure("killed", ""), []
        calls = [each.request.key for each in self.review.calls if not each.result]
        self.record(ev.CallEnded(key, failure=killed) for key in calls)

    @rule()
    def come_to_rest(self):
        assert not all(self.finish_one() for _ in range(MOST_MOVES)), "it never stops"
        now, standing = self.review, status.status(self.review)
        assert standing not in status.WORKING
        assert standing == "triage" or status.reason(now)
        kept = " ".join(f"{f.claim.title} {f.claim.body} {f.wordings}" for f in now.findings)
        assert all(title in kept for title in self.raised)
        if standing not in ("held", "incomplete"):
            assert not any(each.state in ("fixing", "disputed") for each in now.findings)
        self.rests[standing] += 1

    def teardown(self):
        """The stored record alone gives the same review."""
        if self.review:
            stored = (
                codec.decode(type(e), json.loads(json.dumps(codec.encode(e)))) for e in self.log
            )
            assert fold.after(fold.begin("id", self.started, 0), stored) == self.review


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_promises_hold_whatever_happens(name):
    rests = Counter()
    quick = settings(
        max_examples=int(os.environ.get("EXAMPLES", 40)), stateful_step_count=50, derandomize=True,
        deadline=None, database=None, suppress_health_check=list(HealthCheck),
    )  # fmt: skip
    run_state_machine_as_test(lambda: World(BUILT_IN[name], rests), settings=quick)
    passed = "converged" if name == "converge" else "approved"
    assert passed in rests and len(rests) >= 3  # or the runs have shown little
