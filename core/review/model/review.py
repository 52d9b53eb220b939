"""A review as its events leave it. Every value is immutable, so threads can share them."""

from bisect import bisect_left
from typing import NamedTuple

from reviewtui.core.errors import UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.agent_names import NOBODY, AgentName, Agents, named
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.message import NO_REASON, Message
from reviewtui.core.review.model.patch import Check, Write
from reviewtui.core.review.model.settings import CHECK, IMPORTED, Limits, Settings
from reviewtui.core.review.model.task import KINDS, Task
from reviewtui.core.review.model.workflows import Mode, Workflow


class Call(NamedTuple):
    request: ev.CallStarted
    round: int
    started: float
    ended: float | None = None
    result: ev.CallEnded | None = None

    @property
    def agent(self) -> AgentName:
        return named(self.request.agent)


class Round(NamedTuple):
    opened: ev.RoundOpened
    workflow: Workflow
    at: float
    writes_before: int = 0  # how many of the review's writes its snapshot holds
    answers: tuple[ev.Reviewed, ...] = ()
    misses: tuple[ev.Missed, ...] = ()
    failed: tuple[ev.Missed, ...] = ()  # final misses that no retry has cleared
    checks: tuple[Check, ...] = ()  # runs of the project's check
    checked_writes: int = 0  # how many of the review's writes the last of those runs saw
    sealed: bool = False  # a frozen round's code is proven unchanged
    closed: ev.RoundClosed | None = None
    note: str = ""  # the person's word to the next round's reviewers

    @property
    def number(self) -> int:
        return self.opened.number

    @property
    def approved(self) -> bool:
        return bool(self.answers) and all(each.verdict == "approved" for each in self.answers)

    @property
    def edited(self) -> list[str]:
        return sorted({path for each in self.answers for path in each.edited})


class Review(NamedTuple):
    id: str
    settings: Settings
    created: float
    updated: float
    workflow: Workflow  # the stages in force; `settings.workflow` is how it began
    mode: Mode
    limits: Limits
    agents: Agents
    seq: int = 1
    phase: ev.Phase = "opening"
    reason: Message = NO_REASON
    rounds: tuple[Round, ...] = ()
    findings: tuple[Finding, ...] = ()
    fixes: tuple[Fix, ...] = ()
    tasks: tuple[Task, ...] = ()  # those that wait or have failed, by id
    calls: tuple[Call, ...] = ()
    writes: tuple[Write, ...] = ()
    baselines: tuple[ev.Baselined, ...] = ()  # the first, then those since the last undo
    scope: tuple[str, ...] = ()  # the changed files at the start, or as last accepted
    hold: ev.Held | None = None
    stall: ev.Failure | None = None
    outcome: ev.Outcome | None = None
    assigned: tuple[ev.Assigned, ...] = ()
    limited: tuple[tuple[str, ev.Failure], ...] = ()  # the agents that have hit a usage limit
    retry_at: float = 0

    @property
    def short_id(self) -> str:
        return self.id[:8]

    @property
    def round(self) -> Round:
        return self.rounds[-1]

    @property
    def number(self) -> int:
        return self.rounds[-1].number if self.rounds else 0

    @property
    def files(self) -> tuple[str, ...]:
        files = self.round.opened.files if self.rounds else ()
        if self.settings.target.kind != "import":
            return files
        named = (
            each.claim.file
            for each in self.findings
            if each.anchor.source and IMPORTED in each.roles
        )
        return tuple(sorted({*files, *filter(None, named)}))

    @property
    def base(self) -> str | None:
        return (self.rounds and self.round.opened.base) or self.settings.target.base

    @property
    def automatic(self) -> bool:
        return self.mode in ("auto", "auto-critical")

    @property
    def abandoned(self) -> bool:
        return self.outcome in ("stale", "cancelled")

    @property
    def shown_findings(self) -> tuple[Finding, ...]:
        """A stale review's findings describe code that is gone."""
        return () if self.outcome == "stale" else self.findings

    @property
    def fails_unfixed(self) -> bool:
        """Whether the project's check fails without any fix, and has never passed since."""
        return bool(self.baselines) and self.baselines[-1].code != 0

    @property
    def round_writes(self) -> tuple[Write, ...]:
        return self.writes[self.round.writes_before :]

    @property
    def is_frozen(self) -> bool:
        """Whether agents are reading code that must stay as it is."""
        return self.phase == "reviewing" and self.round.workflow.frozen

    @property
    def is_being_sent(self) -> bool:
        """Whether triage is over for this round, and the next is on its way to the reviewer."""
        return self.phase in ("opening", "closing") and not self.hold

    @property
    def applied(self) -> set[int]:
        """The ids of the writes of all fixes that are in the tree."""
        return {each.write for each in self.fixes if each.in_tree}

    @property
    def patched_files(self) -> set[str]:
        """The files of the fixes that are in the tree, but for those not yet accepted."""
        accepted = {each.write for each in self.fixes if each.in_tree and each.accepted}
        return {c.path for write in self.writes if write.patch in accepted for c in write.changes}

    @property
    def waiting(self) -> list[Task]:
        """The tasks that the round waits for."""
        return [each for each in self.tasks if each.blocks and not each.failure]

    @property
    def failed(self) -> list[Task]:
        """The failed tasks that keep the review from going on."""
        return [each for each in self.tasks if each.blocks and each.failure]

    def task(self, task_id: int) -> Task | None:
        at = bisect_left(self.tasks, task_id, key=lambda each: each.id)
        return next((each for each in self.tasks[at : at + 1] if each.id == task_id), None)

    def fix(self, fix_id: int) -> Fix:
        return self.fixes[fix_id - 1]

    def settled_by(self, fix: Fix) -> list[Finding]:
        """Those of a fix's findings that have not been decided otherwise since."""
        return [each for each in map(self.finding, fix.findings) if each.decision.fix == fix.id]

    def finding(self, n: int) -> Finding:
        if not 1 <= n <= len(self.findings):
            have = len(self.findings) or "none"
            raise UserError(
                "unknown_finding",
                f"Review {self.short_id} has no finding {n} (it has {have}). "
                f"`reviewtui show {self.short_id}` lists them.",
            )
        return self.findings[n - 1]

    def with_finding(self, finding: Finding) -> "Review":
        findings = list(self.findings)
        findings[finding.n - 1 : finding.n] = [finding]
        return self._replace(findings=tuple(findings))

    def agent_of(self, role: str) -> AgentName:
        reviewers = (*self.workflow.reviewers, *self.settings.workflow.reviewers)
        chosen = next((each.agent for each in reviewers if each.role == role), None)
        if role in (CHECK, ev.PERSON):
            return NOBODY
        return self.successor("reviewer", chosen) if chosen else self.agents.reviewer

    def successor(self, part: str, agent: str | None) -> AgentName:
        """Who has by now the part that this agent began with."""
        for each in self.assigned:
            agent = each.agent if (each.part, each.instead_of) == (part, agent) else agent
        return named(agent)

    @property
    def reviewers(self) -> tuple[AgentName, ...]:
        agents = (self.agent_of(each.role) for each in self.workflow.reviewers)
        return tuple(dict.fromkeys(agents))

    @property
    def asker(self) -> AgentName:
        """The session that learns the outcome. A new session of the author takes that over."""
        now = self.successor("author", self.settings.asker)
        return now if now.is_live else named(self.settings.asker)

    def limit_of(self, agent: str) -> ev.Failure | None:
        """The usage limit that stops an agent, unless the time that it gave has passed."""
        limit = dict(self.limited).get(agent)
        return None if limit and 0 < limit.resets <= self.updated else limit

    def group_of(self, finding: Finding) -> list[Finding]:
        if not finding.group:
            return [finding]
        return [each for each in self.findings if each.group == finding.group]

    def agent_for(self, kind: str, finding: Finding) -> AgentName:
        """Who does a task on a finding. The reviewer is the one that raised it, if it can talk."""
        part, raiser = KINDS[kind].agent, self.agent_of(finding.roles[0])
        if part == "reviewer":
            return NOBODY if raiser.is_tool else raiser
        return getattr(self.agents, part) if part else NOBODY
