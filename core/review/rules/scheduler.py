"""The work that a review's state calls for."""

from collections.abc import Collection
from typing import NamedTuple

from reviewtui.core.review.model.agent_names import NOBODY, AgentName
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import KINDS, Task
from reviewtui.core.review.rules.spending import spent_budget

_OUTLASTS_A_CANCEL = ("undo", "apply", "bring_tests", "check")  # the work of an undo or a redo
_ORDER = {kind: place for place, kind in enumerate(KINDS)}


class Batch(NamedTuple):
    """Tasks of one kind that run together. What a round calls for by its phase has none."""

    kind: str
    tasks: tuple[Task, ...] = ()
    role: str = ""  # the reviewer's, in a review

    @property
    def findings(self) -> tuple[int, ...]:
        return tuple(n for task in self.tasks for n in task.findings)

    @property
    def blocks(self) -> bool:
        """If not, it runs beside the review, whose status it does not change."""
        return self.tasks[0].blocks if self.tasks else KINDS[self.kind].blocks_round

    @property
    def by_person(self) -> bool:
        return bool(self.tasks) and all(each.by_person for each in self.tasks)

    @property
    def calls_agent(self) -> bool:
        return KINDS[self.kind].agent is not None

    @property
    def budgeted(self) -> bool:
        return self.calls_agent and not self.by_person


BASELINE = Batch("baseline")


def current(review: Review, batch: Batch) -> list[Task]:
    """Those of a batch's tasks that still wait. A result for any other has come too late."""
    if review.abandoned and batch.kind not in _OUTLASTS_A_CANCEL:
        return []
    return [now for each in batch.tasks if (now := review.task(each.id)) and not now.failure]


def still_due(began: Review, now: Review, batch: Batch) -> bool:
    """Whether a result for the round as it `began` still holds. If not, the work comes again."""
    is_same = (now.writes, len(now.findings)) == (began.writes, len(began.findings))
    return is_same and batch in pending(now)


def unanswered(review: Review) -> list[str]:
    """The roles whose reply this round still waits for."""
    if review.phase != "reviewing":
        return []
    done = {a.role for a in review.round.answers} | {miss.role for miss in review.round.failed}
    return [each.role for each in review.workflow.reviewers if each.role not in done]


def is_secondary(review: Review, role: str) -> bool:
    return any(each.role == role and each.secondary for each in review.workflow.reviewers)


def pending(review: Review) -> list[Batch]:
    """Everything that the review waits for, and that can be done now without a person."""
    # An edit in place is measured whatever else has happened, so that it can be undone.
    batches = [
        Batch("measure", (Task("measure", fix.findings, True, fix=fix.id),))
        for fix in review.fixes
        if fix.snapshot and not is_being_edited(review, fix)
    ]
    if review.outcome == "cancelled" or review.stall:
        return batches + [each for each in _awaited(review) if each.kind in _OUTLASTS_A_CANCEL]
    if review.abandoned:
        return batches
    if review.phase == "opening":
        return batches or [Batch("open")]
    if not review.hold and (roles := unanswered(review)):
        return batches + [Batch("review", role=role) for role in roles]
    this = review.round
    unsealed = review.is_frozen and not (this.sealed or this.failed)
    # A fix that was queued on a frozen review would make it stale, so it waits for the seal.
    batches += [
        each for each in _awaited(review) if each.kind in ("verify", "reproduce") or not unsealed
    ]
    if review.hold:
        return [each for each in batches if not each.budgeted]
    if batches or review.failed:
        return batches
    if review.phase == "closing" and review.round.closed is None:
        return [Batch("close")]
    return [Batch("seal")] if unsealed else []


def is_being_edited(review: Review, fix: Fix) -> bool:
    is_due = any(each.kind == "fix" and each.fix == fix.id for each in review.waiting)
    return is_due and review.agents.author.is_live and not review.abandoned


def extras(review: Review) -> list[Batch]:
    """The work that can be done now, and that the review does not wait for."""
    if review.abandoned:
        return []
    tasks = [t for t in review.tasks if not (t.blocks or t.failure) and _is_of_use(review, t)]
    if unasked := [each for each in tasks if not each.by_person]:
        spent = spent_budget(review)
        calls = (each for each in unasked if KINDS[each.kind].agent)
        stopped = {t.id for t in calls if spent or review.limit_of(_agent_for(review, t))}
        tasks = [each for each in tasks if each.id not in stopped]
    batches = sorted(_batches(review, tasks), key=lambda each: not each.by_person)
    return [Batch("pause"), *batches] if review.retry_at else batches


def _is_of_use(review: Review, task: Task) -> bool:
    if task.blocks or not KINDS[task.kind].for_triage:
        return True
    return not review.is_being_sent and review.finding(task.findings[0]).undecided


def _awaited(review: Review) -> list[Batch]:
    tasks = review.waiting
    kinds = {each.kind for each in tasks}
    rulings_due = review.workflow.rulings_first and not kinds.isdisjoint(("rule", "judge"))
    # The check runs once, for all the fixes that are on their way.
    more_fixes = not (
        kinds.isdisjoint(("fix", "preview", "apply", "bring_tests", "undo")) or review.hold
    )
    later = {each.id for each in _to_verify_later(review, tasks)}
    later |= {t.id for t in tasks if t.kind == "fix" and rulings_due and not t.by_person}
    later |= {t.id for t in tasks if t.kind == "check" and more_fixes}
    return _batches(review, [each for each in tasks if each.id not in later])


def _to_verify_later(review: Review, tasks: list[Task]) -> list[Task]:
    automatic = [each for each in tasks if each.kind == "verify" and not each.by_person]
    if unanswered(review) or (review.round.failed and not review.workflow.per_class):
        return automatic
    second = [t for t in automatic if is_secondary(review, review.finding(t.findings[0]).roles[0])]
    is_running = any(each.kind == "reproduce" for each in tasks)
    return second if is_running or len(second) < len(automatic) else []


def _batches(review: Review, tasks: list[Task]) -> list[Batch]:
    def place(task: Task) -> tuple[int, int]:
        # The newest fix comes out first: it may have changed the lines of an older one.
        within = -review.fix(task.fix).write if task.kind == "undo" else task.findings[0]
        return _ORDER[task.kind], within

    together: dict[tuple[str, object], list[Task]] = {}
    for task in sorted((each for each in tasks if KINDS[each.kind].batch), key=place):
        how = KINDS[task.kind].batch
        # A person's rebuttal goes at once; the author's go in one call for each reviewer.
        alone = how == "each" or (how == "by reviewer" and task.by_person)
        key = task.id if alone else _agent_for(review, task)
        together.setdefault((task.kind, key), []).append(task)
    return [Batch(kind, tuple(batch)) for (kind, _), batch in together.items()]


def _agent_for(review: Review, task: Task) -> AgentName:
    return review.agent_for(task.kind, review.finding(task.findings[0]))


def agent_of(review: Review, batch: Batch) -> AgentName:
    if batch.tasks:
        return _agent_for(review, batch.tasks[0])
    return review.agent_of(batch.role) if batch.calls_agent else NOBODY


def uses_replacement(review: Review, task: Task) -> bool:
    """Unless something else is asked for, or the replacement has been tried and did not do."""
    finding = review.finding(task.findings[0])
    objected = finding.advice and finding.advice.decision == "compromise"
    if review.agents.author and (objected or finding.suggestion or task.findings[1:]):
        return False
    return bool(finding.claim.edits) and task.cause in ("fix", "preview") and not task.note


def needs_agent(review: Review, batch: Batch) -> bool:
    is_ready = batch.kind in ("fix", "preview") and uses_replacement(review, batch.tasks[0])
    return batch.calls_agent and not is_ready


def edits_in_place(review: Review, batch: Batch) -> bool:
    return batch.kind == "fix" and review.agents.author.is_live and needs_agent(review, batch)


def is_called(review: Review, batch: Batch) -> bool:
    """Whether an agent is at work on the batch."""
    under_way = (each.request for each in review.calls if not each.result)
    return any(
        call.task == batch.kind
        and (call.role == batch.role or not set(batch.findings).isdisjoint(call.findings))
        for call in under_way
    )


def to_start(review: Review, running: Collection[Batch]) -> list[Batch]:
    """What to start now, beside what is running. Extras get only the room that is left."""
    chosen = _needed_now(review, running)
    taken = {(each.kind, n) for each in running for n in each.findings}
    for batch in extras(review):
        if batch in running or any((batch.kind, n) in taken for n in batch.findings):
            continue
        # What nobody asked for never keeps a person's work waiting.
        ahead = [b for b in (*running, *chosen) if b.blocks or b.by_person or not batch.by_person]
        if batch.calls_agent:
            has_room = sum(each.calls_agent for each in ahead) < review.settings.parallel
        else:
            is_unasked_run = batch.tasks and not batch.by_person
            has_room = not (
                is_unasked_run and any(b.by_person and not b.calls_agent for b in ahead)
            )
        if has_room:
            chosen.append(batch)
    # The baseline of the project's check is taken while the first fix is being made.
    fix_begins = any(each.kind in ("fix", "measure") for each in chosen)
    has_baseline = review.baselines or BASELINE in running or review.abandoned
    return [*chosen, BASELINE] if fix_begins and not has_baseline else chosen


def _needed_now(review: Review, running: Collection[Batch]) -> list[Batch]:
    def file_of(work: Task | Batch) -> str | None:
        return review.finding(work.findings[0]).claim.file

    def writes(batch: Batch) -> bool:
        return KINDS[batch.kind].writes or edits_in_place(review, batch)

    begun = {task.id for each in running for task in each.tasks if task.id}
    blocking = [each for each in running if each.blocks]
    taken = {n for each in blocking for n in each.findings}
    # Fixes to one file go in turn: each starts from the one before it.
    files = {file_of(each) for each in review.waiting if each.kind == "apply"}
    files |= {file_of(each) for each in blocking if each.kind == "fix"}
    calls, writing = sum(each.calls_agent for each in blocking), any(map(writes, blocking))
    edited = {n for fix in review.fixes if fix.snapshot for n in fix.findings}
    over_budget = spent_budget(review) is not None
    chosen = []
    for batch in pending(review):
        is_taken = taken.intersection(batch.findings) or any(t.id in begun for t in batch.tasks)
        is_new_fix = batch.kind == "fix" and edited.isdisjoint(batch.findings)
        must_wait = (
            (batch.kind == "check" and BASELINE in running)
            or (batch.calls_agent and calls >= review.settings.parallel)
            or (batch.budgeted and over_budget)
            or (writes(batch) and (writing or (edited and edited.isdisjoint(batch.findings))))
            or (is_new_fix and file_of(batch) in files)
        )
        if batch in running or is_taken or must_wait:
            continue
        if is_new_fix:
            files.add(file_of(batch))
        calls += batch.calls_agent
        writing = writing or writes(batch)
        chosen.append(batch)
    return chosen


def still_wanted(review: Review, batch: Batch) -> bool:
    """A running batch that is not is cancelled."""
    if batch.kind == "measure":
        return True
    if batch.kind == "check" and any(each.kind == "undo" for each in review.waiting):
        return False  # the undo need not wait, and the check begins again on what it leaves
    if batch.tasks or review.abandoned:
        return any(_is_of_use(review, each) for each in current(review, batch))
    if batch.kind == "review":
        return batch.role in unanswered(review)
    if batch == BASELINE:
        return any(each.fix and each.kind not in ("undo", "prove") for each in review.waiting)
    return batch.kind != "pause" or bool(review.retry_at)
