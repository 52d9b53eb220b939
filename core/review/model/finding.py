"""A finding: a claim, and what has been said and decided about it. Its state follows from those."""

from typing import Literal, NamedTuple

from reviewtui.core.review.model.claim import Advice, Claim, Severity
from reviewtui.core.review.model.fix import Evidence, Fix
from reviewtui.core.review.model.message import NO_REASON, Message, quote, say
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.model.task import KINDS, Task

State = Literal["open", "fixing", "disputed", "flagged", "fixed", "skipped", "refuted", "excluded"]
UNDECIDED: tuple[State, ...] = ("open", "excluded")
SETTLED: tuple[State, ...] = ("fixed", "skipped", "refuted")
VERDICTS = ("confirmed", "refuted", "uncertain")  # a skeptic's
RULINGS = ("withdraw", "restate", "compromise", "intended")  # a reviewer's, on a rebuttal


class Anchor(NamedTuple):
    """The code that a finding pointed at when it was raised."""

    source: str = ""  # the blob of the whole file
    code: str = ""


class Report(NamedTuple):
    """One time that a finding was raised."""

    role: str
    agent: str
    round: int
    words: str = ""  # for a repeat, how it was put this time
    partial: bool = False  # in a reply that broke off
    remembered: str = ""  # the decision of an earlier review that carries over
    put_off: str = ""  # the decision of an earlier review by which it comes back


class Sighting(NamedTuple):
    """A finding's code at a person's decision, where its file had changed since it was raised."""

    source: str  # the blob of the whole file
    line: int | None


class Decision(NamedTuple):
    """The latest word on a finding, from a person, an agent or a rule."""

    act: str = "raised"
    by: str = ""
    state: State = "open"  # unless its fix is in the tree, or a task is under way
    reason: Message = NO_REASON
    fix: int = 0  # the fix that is to settle the finding
    id: int = 0  # of the person's action that it goes back to; `u` takes back the highest
    note: str = ""  # what the person gave with that action
    replaces: int = 0  # the id of the decision that stands again when this one is taken back
    adopted: bool = False  # the note is a model's words, which the person has let stand
    seen: Sighting | None = None


class Opinion(NamedTuple):
    word: str  # one of VERDICTS or RULINGS
    reason: Message
    suggestion: str = ""


class HistoryEntry(NamedTuple):
    """It is only shown. No rule reads it."""

    at: float
    round: int
    by: str
    act: str
    state: State
    text: str
    reason: Message = NO_REASON  # if `text` is its words

    @property
    def detail(self) -> str:
        """What there is to say after `by` and `act`."""
        return self.reason.beside_its_act if self.reason else self.text


class Finding(NamedTuple):
    n: int
    claim: Claim
    anchor: Anchor
    reports: tuple[Report, ...] = ()
    decision: Decision = Decision()
    previous: Decision = Decision()  # the one before it, for a redo
    opinions: tuple[Opinion, ...] = ()
    test: Reproduction | None = None
    advice: Advice | None = None
    group: int = 0  # the lowest number among those about the same cause; 0 when alone
    grouped_by_person: bool = False
    history: tuple[HistoryEntry, ...] = ()
    # The fold keeps these in step with the review's own fixes and tasks.
    fixes: tuple[Fix, ...] = ()
    tasks: tuple[Task, ...] = ()  # those that wait or have failed
    past_tasks: tuple[Task, ...] = ()

    @property
    def state(self) -> State:
        for task in self.tasks:
            if task.blocks and not task.failure and (state := KINDS[task.kind].state):
                return state
        if self.decision.fix and (fix := self.standing_fix):
            return "fixed" if fix.accepted else "flagged"
        return self.decision.state

    @property
    def why(self) -> Message:
        fix, failed = self.chosen_fix, self.failed
        why = fix.reason if fix and (fix.reason or fix.attempts) else self.decision.reason
        if failed and failed.failure and (self.undecided or not (why or self.state in SETTLED)):
            return quote(failed.failure.message)
        return why

    @property
    def reason(self) -> str:
        """`why` in words, for whatever is shown or sent."""
        fix = self.chosen_fix
        if fix and fix.findings[0] != self.n and not self.undecided:
            return str(say("shared", fix.findings[0], self.why))
        return str(self.why)

    @property
    def undecided(self) -> bool:
        return self.state in UNDECIDED

    @property
    def remains(self) -> bool:
        return self.state not in SETTLED

    @property
    def dismissed(self) -> bool:
        return self.state in ("skipped", "refuted") and not self.deferred

    @property
    def deferred(self) -> bool:
        return self.state == "skipped" and self.decision.act == "defer"

    @property
    def severity(self) -> Severity:
        return self.claim.severity

    # Who raised it

    @property
    def roles(self) -> tuple[str, ...]:
        return tuple({each.role: None for each in self.reports})

    @property
    def raisers(self) -> tuple[str, ...]:
        """The agent that last raised it in each role."""
        return tuple(dict.fromkeys({each.role: each.agent for each in self.reports}.values()))

    @property
    def rounds(self) -> tuple[int, ...]:
        return tuple({each.round: None for each in self.reports})

    @property
    def wordings(self) -> tuple[str, ...]:
        return tuple({each.words: None for each in self.reports if each.words})

    @property
    def partial(self) -> bool:
        return all(each.partial for each in self.reports)

    @property
    def remembered(self) -> str:
        return self.reports[0].remembered

    @property
    def put_off(self) -> tuple[str, ...]:
        """The earlier reviews' decisions by which it has come back."""
        return tuple(each.put_off for each in self.reports if each.put_off)

    @property
    def is_repeat(self) -> bool:
        return len(self.rounds) > 1 or bool(self.remembered or self.put_off)

    # What others think of it

    @property
    def verdict(self) -> Opinion | None:
        return next((each for each in self.opinions[::-1] if each.word in VERDICTS), None)

    @property
    def confirmed(self) -> bool:
        """By any skeptic. A later one's doubt does not take that back."""
        return any(each.word == "confirmed" for each in self.opinions)

    @property
    def reproduction(self) -> Reproduction | None:
        """Its test, once that has a result and unless a person has dropped it."""
        return self.test if self.test and self.test.result not in ("pending", "dropped") else None

    @property
    def failing_test(self) -> Reproduction | None:
        """The test that its fix is held to."""
        return self.test if self.test and self.test.result == "reproduced" else None

    @property
    def outlived_its_test(self) -> bool:
        """It has come back, although a fix in the tree has made its failing test pass."""
        if not (test := self.failing_test) or self.standing_fix:
            return False
        return any(fix.write > test.seq and fix.evidence == "proven" for fix in self.applied)

    @property
    def ruling(self) -> Opinion | None:
        return next((each for each in self.opinions[::-1] if each.word in RULINGS), None)

    @property
    def suggestion(self) -> str:
        """The reviewer's latest compromise."""
        return next((each.suggestion for each in self.opinions[::-1] if each.suggestion), "")

    @property
    def withdrawn(self) -> bool:
        """Taken back by the reviewer or a skeptic, rather than on a person's word."""
        return self.state == "refuted" and self.decision.act in ("withdraw", "refuted")

    @property
    def intended(self) -> bool:
        """True, but the person says that it is meant so, and the reviewer accepts that."""
        return self.state == "skipped" and self.decision.act == "intended"

    @property
    def advised_rebuttal(self) -> str:
        return self.advice.reason if self.advice and self.advice.action == "refute" else ""

    @property
    def own_rebuttal(self) -> str:
        """What the person said against it, unless they have decided otherwise since."""
        return self.decision.note if self.decision.act in ("refute", *RULINGS) else ""

    # Its tasks

    @property
    def task(self) -> Task | None:
        """The one that the round waits for."""
        return next((each for each in self.tasks if each.blocks and not each.failure), None)

    @property
    def failed(self) -> Task | None:
        """The one that the round waited for, and that `retry` takes up again."""
        return next((each for each in self.tasks if each.blocks and each.failure), None)

    def waits_for(self, *kinds: str) -> Task | None:
        return next((t for t in self.tasks if t.kind in kinds and not t.failure), None)

    def asked_for(self, kind: str) -> list[Task]:
        """The tasks of this kind, ended or not, since the round in which it was last raised."""
        tasks = (*self.past_tasks, *self.tasks)
        return [
            each for each in tasks if each.kind == kind and each.round >= self.reports[-1].round
        ]

    def answered(self, *kinds: str) -> list[Task]:
        """The tasks of these kinds to which an agent replied in prose, oldest first."""
        tasks = (each for each in (*self.past_tasks, *self.tasks) if each.kind in kinds)
        return sorted((each for each in tasks if each.answer), key=lambda task: task.id)

    @property
    def question(self) -> str:
        """What the author said in place of a fix, until the finding is decided again."""
        fix = self.chosen_fix
        if not (self.undecided and fix and fix.reason.kind == "no_change_because"):
            return ""
        replies = [each.answer for each in self.answered("fix", "preview") if each.fix == fix.id]
        return replies[-1] if replies else fix.reason.values[0]

    # Its fixes

    @property
    def chosen_fix(self) -> Fix | None:
        return next((each for each in self.fixes if each.id == self.decision.fix), None)

    @property
    def standing_fix(self) -> Fix | None:
        """The fix in the tree that settles it. A finding that has come back has none."""
        fix = self.chosen_fix
        return fix if fix and fix.in_tree else None

    @property
    def fix(self) -> Fix | None:
        """The one to show, in the tree or not."""
        candidates = (self.chosen_fix, *self.fixes[::-1])
        return next((f for f in candidates if f and f.attempts and f.apply_when_ready), None)

    @property
    def evidence(self) -> Evidence | None:
        return self.fix.evidence if self.fix else None

    @property
    def applied(self) -> list[Fix]:
        """Its fixes that are in the tree, in the order in which they went in."""
        return sorted((each for each in self.fixes if each.in_tree), key=lambda fix: fix.write)

    @property
    def writes(self) -> set[int]:
        return {each.write for each in self.applied}

    @property
    def preview(self) -> Fix | None:
        return next((each for each in self.fixes if each.is_preview and each.attempts), None)

    @property
    def is_edited_in_place(self) -> bool:
        return any(each.snapshot for each in self.fixes)
