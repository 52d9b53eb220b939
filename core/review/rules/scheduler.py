"""The work that a review's state calls for."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple, get_args

from reviewtui.core.review.model.agent_names import NOBODY, AgentName
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.model.spending import spent_budget
from reviewtui.core.review.model.task import TASKS, Extra

_UNDOING = ("undo", "apply", "check")  # the work of an undo or a redo, which outlasts a cancel


class Step(NamedTuple):
    task: str
    tickets: tuple[tuple[int, int], ...] = ()  # each finding's number and ticket
    role: str = ""
    requested: bool = False  # by a person; budgets stop only automatic work

    @property
    def findings(self) -> tuple[int, ...]:
        return tuple(n for n, _ in self.tickets)

    @property
    def budgeted(self) -> bool:
        return self.calls_agent and not self.requested

    @property
    def is_extra(self) -> bool:
        """It runs beside the review, whose status it does not change."""
        return self.task in (*get_args(Extra), "baseline", "pause")

    @property
    def calls_agent(self) -> bool:
        return TASKS[self.task].agent is not None


BASELINE = Step("baseline")


def step_for(task: str, findings: Iterable[Finding]) -> Step:
    group = list(findings)
    tickets = tuple((each.n, each.ticket) for each in group)
    return Step(task, tickets, requested=all(each.requested for each in group))


def current(review: Review, step: Step) -> list[Finding]:
    """The step's findings that have not moved since it began."""
    if review.abandoned and step.task not in _UNDOING:
        return []
    if step.is_extra:
        wishes = (
            (review.finding(n), review.finding(n).wish(step.task), t) for n, t in step.tickets
        )
        return [
            f for f, wish, ticket in wishes if wish and wish.ticket == ticket and not wish.ended
        ]
    return [review.finding(n) for n, ticket in step.tickets if review.finding(n).ticket == ticket]


def unanswered(review: Review) -> list[str]:
    """The roles whose reply this round still waits for."""
    if review.phase != "reviewing":
        return []
    done = {a.role for a in review.round.answers} | {miss.role for miss in review.round.failed}
    return [each.role for each in review.workflow.reviewers if each.role not in done]


def is_secondary(review: Review, role: str) -> bool:
    return any(each.role == role and each.secondary for each in review.workflow.reviewers)


def pending(review: Review) -> list[Step]:
    """Everything that can be done now without a person."""
    # An edit in place is measured whatever else has happened, so that it can be undone.
    watched = [each for each in review.findings if each.watching]
    steps = [step_for("measure", [each]) for each in watched if not is_being_edited(review, each)]
    if review.outcome == "cancelled" or review.stall:
        return steps + [step for step in _finding_steps(review) if step.task in _UNDOING]
    if review.abandoned:
        return steps
    if review.phase == "opening":
        return steps or [Step("open")]
    if roles := unanswered(review):
        reviews = [Step("review", role=role) for role in roles]
        if not review.hold:
            return steps + reviews
    this = review.round
    unsealed = (
        review.phase == "reviewing" and this.workflow.frozen and not (this.sealed or this.failed)
    )
    # A fix that was queued on a frozen review would make it stale, so it waits for the seal.
    steps += [step for step in _finding_steps(review) if step.task == "verify" or not unsealed]
    if review.hold:
        return [step for step in steps if not step.budgeted]
    if steps or any(each.failure for each in review.findings):
        return steps
    if review.phase == "closing" and review.round.closed is None:
        return [Step("close")]
    return [Step("seal")] if unsealed else []


def is_being_edited(review: Review, finding: Finding) -> bool:
    return finding.todo == "fix" and review.agents.author.is_live and not review.abandoned


def extras(review: Review) -> list[Step]:
    """The work that can be done now, and that nothing waits for."""
    if review.abandoned:
        return []
    steps = [Step("pause")] if review.retry_at else []
    sending = review.phase in ("opening", "closing") and not review.hold
    wishing = [f for f in review.findings if f.wishes and f.undecided]
    if sending or not wishing or review.limit_of(review.agents.author):
        return steps
    affordable = spent_budget(review) is None
    for task in get_args(Extra):
        wishes = [
            (each.n, wish)
            for each in wishing
            if (wish := each.wish(task)) and not wish.ended and (wish.requested or affordable)
        ]
        for batch in [wishes] if TASKS[task].batch == "together" else ([w] for w in wishes):
            tickets = tuple((n, wish.ticket) for n, wish in batch)
            steps += [Step(task, tickets, requested=True)] if batch else []
    return steps


def _finding_steps(review: Review) -> list[Step]:
    waiting: dict[str, list[Finding]] = {}
    for finding in review.findings:
        if finding.todo:
            waiting.setdefault(finding.todo, []).append(finding)

    rulings_due = review.workflow.rulings_first and ("rule" in waiting or "judge" in waiting)
    waiting["fix"] = [each for each in waiting.get("fix", []) if each.requested or not rulings_due]
    waiting["verify"] = _to_verify(review, waiting)
    # The newest patch comes out first: it may have changed the lines of an older one.
    waiting.get("undo", []).sort(key=lambda finding: finding.applied, reverse=True)
    if any(map(waiting.get, ("fix", "apply", "undo"))) and not review.hold:
        waiting["check"] = []  # it runs once, for all the fixes that are on their way
    return [step for task in TASKS for step in _batches(review, task, waiting.get(task, []))]


def _batches(review: Review, task: str, findings: list[Finding]) -> list[Step]:
    how, batches = TASKS[task].batch, defaultdict[object, list[Finding]](list)
    for each in findings if how else ():
        # A person's rebuttal goes at once; the author's go in one call for each reviewer.
        alone = how == "each" or (how == "by reviewer" and each.requested)
        batches[each.n if alone else review.agent_for(task, each)].append(each)
    return [step_for(task, batch) for batch in batches.values()]


def _to_verify(review: Review, waiting: dict[str, list[Finding]]) -> list[Finding]:
    candidates = waiting.get("verify", [])
    asked = [each for each in candidates if each.requested]
    if unanswered(review) or (review.round.failed and not review.workflow.per_class):
        return asked
    automatic = [each for each in candidates if not each.requested]
    first = [each for each in automatic if not is_secondary(review, each.roles[0])]
    return asked + (first or automatic)


def edits_in_place(review: Review, finding: Finding) -> bool:
    return review.agents.author.is_live and not uses_replacement(review, finding)


def uses_replacement(review: Review, finding: Finding) -> bool:
    """Unless something else is asked for, or the replacement has been tried and did not do."""
    wish = finding.wish("preview") if finding.wants("preview") else None
    objected = finding.advice and finding.advice.decision == "compromise"
    if review.agents.author and (objected or covered(review, finding)[1:]):
        return False
    tried = finding.reworks or finding.history[-1].act == "conflict"
    return bool(finding.claim.edits) and not (finding.note or (wish and wish.note) or tried)


def covered(review: Review, finding: Finding) -> list[Finding]:
    """The findings that a fix of this one is for, itself first."""
    if finding.state == "fixing":
        return [finding, *review.followers(finding)]
    mates = (each for each in review.group_of(finding) if each.n != finding.n)
    return [finding, *(each for each in mates if each.undecided and each.todo in (None, "gate"))]


def needs_agent(review: Review, step: Step) -> bool:
    ready = step.task == "fix" and uses_replacement(review, review.finding(step.findings[0]))
    return step.calls_agent and not ready


def is_called(review: Review, step: Step) -> bool:
    """Whether an agent is at work on the step."""
    return any(
        call.request.task == step.task
        and (
            call.request.role == step.role
            or not set(step.findings).isdisjoint(call.request.findings)
        )
        for call in review.calls
        if not call.result
    )


def next_steps(review: Review, running: Collection[Step]) -> list[Step]:
    """What to start now, beside what is running. Extras get only the room that is left."""
    chosen = _next_needed(review, running)
    calls = sum(step.calls_agent for step in (*running, *chosen))
    taken = {(step.task, n) for step in running for n in step.findings}
    for step in extras(review):
        if step in running or any((step.task, n) in taken for n in step.findings):
            continue
        if not step.calls_agent or calls < review.settings.parallel:
            calls += step.calls_agent
            chosen.append(step)
    return chosen


def beside(review: Review, starting: Collection[Step], running: Collection[Step]) -> list[Step]:
    """The baseline of the project's check is taken while the first fix is being made."""
    fix_begins = any(step.task in ("fix", "measure") for step in starting)
    known = review.baselines or BASELINE in running
    return [BASELINE] if fix_begins and not (known or review.abandoned) else []


def _next_needed(review: Review, running: Collection[Step]) -> list[Step]:
    previewing = {n for step in running if step.task == "preview" for n in step.findings}
    awaits_baseline = BASELINE in running
    running = [step for step in running if not step.is_extra]
    taken = {n for step in running for n in step.findings}
    # Fixes to one file go in turn: each starts from the one before it.
    files = {each.claim.file for each in review.findings if each.todo == "apply"}
    files |= {review.finding(step.findings[0]).claim.file for step in running if step.task == "fix"}
    calls = sum(step.calls_agent for step in running)
    writing = any(_writes(review, step) for step in running)
    watched = {each.n for each in review.findings if each.watching}
    over_budget = spent_budget(review) is not None
    chosen = []
    for step in pending(review):
        if step in running or taken.intersection(step.findings):
            continue
        if step.task == "fix" and step.findings[0] in previewing:
            continue
        if step.task == "check" and awaits_baseline:
            continue
        if step.calls_agent and calls >= review.settings.parallel:
            continue
        if step.budgeted and over_budget:
            continue
        writes = _writes(review, step)
        if writes and (writing or (watched and watched.isdisjoint(step.findings))):
            continue
        if step.task == "fix" and step.findings[0] not in watched:
            file = review.finding(step.findings[0]).claim.file
            if file in files:
                continue
            files.add(file)
        calls += step.calls_agent
        writing = writing or writes
        chosen.append(step)
    return chosen


def _writes(review: Review, step: Step) -> bool:
    """Whether the step needs the user's tree to itself."""
    if step.task == "fix":
        return edits_in_place(review, review.finding(step.findings[0]))
    return TASKS[step.task].writes


def still_wanted(review: Review, step: Step) -> bool:
    """A running step that is not is cancelled."""
    if review.abandoned:
        return step.task == "measure" or bool(current(review, step))
    if step.task == "review":
        return step.role in unanswered(review)
    if step.task == "pause":
        return bool(review.retry_at)
    if step == BASELINE:
        return any(each.state == "fixing" and each.todo != "undo" for each in review.findings)
    if step.is_extra and review.phase in ("opening", "closing") and not review.hold:
        return any(each.todo == "fix" for each in current(review, step) if step.task == "preview")
    if step.task == "advise":
        return any(each.undecided for each in current(review, step))
    if step.task == "check" and any(each.todo == "undo" for each in review.findings):
        return False  # the undo need not wait, and the check begins again on what it leaves
    if step.task in ("check", "prove"):
        return bool(current(review, step))
    return not step.calls_agent or bool(current(review, step))


def agent_of(review: Review, step: Step) -> AgentName:
    if step.findings:
        return review.agent_for(step.task, review.finding(step.findings[0]))
    return review.agent_of(step.role) if step.calls_agent else NOBODY
