"""A review as its events leave it. Every value is immutable, so threads can share them."""

from typing import NamedTuple

from reviewtui.core.errors import UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.agent_names import NOBODY, AgentName, Agents, named
from reviewtui.core.review.model.claim import Advice, Claim, Severity
from reviewtui.core.review.model.fix import Evidence, Fix
from reviewtui.core.review.model.patch import Check, Patch, Preview, Write
from reviewtui.core.review.model.settings import CHECK, IMPORTED, Limits, Settings
from reviewtui.core.review.model.task import TASKS, Extra, Todo
from reviewtui.core.review.model.workflows import Mode, Workflow
from reviewtui.core.review.rules.table import UNDECIDED, Phase, State

SETTLED: tuple[State, ...] = ("fixed", "skipped", "refuted")
SKEPTIC_VERDICTS = ("confirmed", "refuted", "uncertain")
RULINGS = ("withdraw", "restate", "compromise")
_BOOKKEEPING = ("queued", "patched", "applied", "lifted", "asked again")


class HistoryEntry(NamedTuple):
    at: float
    round: int
    by: str
    act: str
    state: State
    text: str
    reason: str = ""  # the finding's, from then on


class Wish(NamedTuple):
    """The latest request for advice on a finding, or for its preview."""

    task: Extra
    ticket: int
    round: int
    requested: bool  # by a person, and not by the dashboard
    note: str = ""
    ended: bool = False
    failure: ev.Failure | None = None


class Finding(NamedTuple):
    n: int
    claim: Claim
    anchor: ev.Anchor
    roles: tuple[str, ...]  # who raised it
    rounds: tuple[int, ...]  # when
    state: State = "open"
    reason: str = ""
    todo: Todo | None = None
    ticket: int = 0  # changes with each move, so that a late result can tell that it is late
    requested: bool = False  # a person asked for the work under way
    note: str = ""
    suggestion: str = ""
    failure: ev.Failure | None = None
    failed_todo: Todo | None = None
    fixes: tuple[Fix, ...] = ()  # every attempt; the one that was handled last comes last
    wordings: tuple[str, ...] = ()  # how it was put when it was raised again
    remembered: str = ""
    history: tuple[HistoryEntry, ...] = ()
    partial: bool = False  # it came in a reply that broke off
    advice: Advice | None = None
    preview: Preview | None = None
    wishes: tuple[Wish, ...] = ()
    reworks: bool = False  # the fix under way starts from the last attempt
    group: int = 0  # the lowest number among those about the same cause; 0 when alone
    placed: bool = False  # a person has said which group it is in
    follows: int = 0  # the finding whose fix is this one's too
    shared: Fix | None = None  # that fix
    leads: bool = False  # some finding has followed it

    @property
    def severity(self) -> Severity:
        return self.claim.severity

    @property
    def fix(self) -> Fix | None:
        """The latest attempt that has been made, in the tree or not."""
        if self.follows:
            return self.shared
        return next((each for each in reversed(self.fixes) if each.stage != "editing"), None)

    @property
    def in_tree(self) -> Fix | None:
        return next((each for each in reversed(self.fixes) if each.stage == "applied"), None)

    @property
    def revised(self) -> Fix | None:
        """The attempt in the tree that the work under way builds on, if there is one."""
        last = self.fix if self.reworks else None
        return self.in_tree if last and (last.stage == "applied" or last.patch.step) else None

    @property
    def undecided(self) -> bool:
        return self.state in UNDECIDED

    @property
    def advised_rebuttal(self) -> str:
        return self.advice.reason if self.advice and self.advice.action == "refute" else ""

    def wish(self, task: str) -> Wish | None:
        return next((each for each in self.wishes if each.task == task), None)

    def wants(self, task: str) -> bool:
        return any(each.task == task and not each.ended for each in self.wishes)

    @property
    def patch(self) -> Patch | None:
        return self.fix.patch if self.fix else None

    @property
    def evidence(self) -> Evidence | None:
        return self.fix.evidence if self.fix else None

    @property
    def applied(self) -> tuple[int, ...]:
        """The ids of its fixes that are in the tree, oldest first."""
        return tuple(each.id for each in self.fixes if each.stage == "applied")

    @property
    def watching(self) -> str:
        return self.fixes[-1].snapshot if self.fixes else ""

    @property
    def remains(self) -> bool:
        return self.state not in SETTLED

    @property
    def state_at_rest(self) -> State:
        """Its state if the work under way stops now."""
        if self.todo in ("check", "undo"):
            return "flagged"  # its patch is still in the tree
        if base := self.revised:
            return (
                "fixed" if base.kept or (base.is_checked and not base.patch.faults) else "flagged"
            )
        return "open" if self.state in ("fixing", "disputed") else self.state

    def reason_at_rest(self, cause: str) -> str:
        """A question that goes unanswered takes nothing from the reason for a decision."""
        return self.reason if self.state in (*SETTLED, "flagged") else cause

    @property
    def is_repeat(self) -> bool:
        return len(self.rounds) > 1 or bool(self.remembered)

    @property
    def withdrawn(self) -> bool:
        """Taken back by the reviewer or a skeptic, rather than on a person's word."""
        last = self.latest("withdraw", "refuted", "refute", "overrule", "remembered")
        return self.state == "refuted" and last is not None and last.act in ("withdraw", "refuted")

    @property
    def story(self) -> tuple[HistoryEntry, ...]:
        """The history without the engine's bookkeeping."""
        return tuple(each for each in self.history if each.act not in _BOOKKEEPING)

    def latest(self, *acts: str) -> HistoryEntry | None:
        return next((entry for entry in reversed(self.history) if entry.act in acts), None)

    def before(self, act: str) -> HistoryEntry | None:
        """How it stood just before the latest such act."""
        pairs = zip(self.history[-2::-1], self.history[:0:-1], strict=True)
        return next((earlier for earlier, entry in pairs if entry.act == act), None)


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
    sealed: bool = False
    closed: ev.RoundClosed | None = None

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
    phase: Phase = "opening"
    reason: str = ""
    rounds: tuple[Round, ...] = ()
    findings: tuple[Finding, ...] = ()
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
    def patched_files(self) -> set[str]:
        """The files of the fixes that are in the tree, but for those not yet accepted."""
        accepted = (f for f in self.findings if f.state not in ("flagged", "fixing"))
        applied = {patch for finding in accepted for patch in finding.applied}
        return {c.path for write in self.writes if write.patch in applied for c in write.changes}

    def finding(self, n: int) -> Finding:
        if not 1 <= n <= len(self.findings):
            have = len(self.findings) or "none"
            raise UserError(
                "unknown_finding",
                f"Review {self.short_id} has no finding {n} (it has {have}). "
                f"`reviewtui show {self.short_id}` lists them.",
            )
        return self.findings[n - 1]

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

    def raisers(self, finding: Finding) -> tuple[str, ...]:
        """Who raised a finding: the agents that had its roles then, or else the roles."""
        asked = {
            call.request.role: call.agent.label
            for call in self.calls
            if call.request.task == "review" and call.round in finding.rounds
            if call.started <= (finding.latest("raised again") or finding.history[0]).at
        }
        return tuple(dict.fromkeys(asked.get(role, role) for role in finding.roles))

    def limit_of(self, agent: str) -> ev.Failure | None:
        """The usage limit that stops an agent, unless the time that it gave has passed."""
        limit = dict(self.limited).get(agent)
        return None if limit and 0 < limit.resets <= self.updated else limit

    def group_of(self, finding: Finding) -> list[Finding]:
        if not finding.group:
            return [finding]
        return [each for each in self.findings if each.group == finding.group]

    def followers(self, finding: Finding) -> list[Finding]:
        return [f for f in self.findings if f.follows == finding.n] if finding.leads else []

    def agent_for(self, task: str, finding: Finding) -> AgentName:
        """Who does a task on a finding. The reviewer is the one that raised it, if it can talk."""
        part, raiser = TASKS[task].agent, self.agent_of(finding.roles[0])
        if part == "reviewer":
            return NOBODY if raiser.is_tool else raiser
        return getattr(self.agents, part) if part else NOBODY
