"""The small steps that rules are made of: deciding, refusing, starting and stopping tasks."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import Decision, Finding
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.message import quote
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import KINDS, Task

Events = list[ev.Event]
T = TypeVar("T")


def in_turn(review: Review, items: Iterable[T], rule: Callable[[Review, T], Events]) -> Events:
    """Each item's rule sees the review as the earlier ones leave it."""
    events: Events = []
    for item in items:
        made = rule(review, item)
        review = after(review, made)
        events += made
    return events


def once(events: Iterable[ev.Event]) -> Events:
    """Without the repeats that come from a task or a fix which several findings share."""
    return list({(type(each), each): each for each in events}.values())


def stop(*findings: Finding, but: Task | None = None) -> Events:
    """End the tasks that a new decision or task takes the place of. Questions and advice go on."""
    ids = {t.id for each in findings for t in each.tasks if (t.blocks or t.fix) and t != but}
    return [ev.TaskEnded(each) for each in sorted(ids)]


def decide(finding: Finding, decision: Decision, then: Task | None = None) -> Events:
    added = [ev.TaskAdded(then)] if then else []
    return [*stop(finding), *added, ev.Decided(finding.n, decision)]


def task(kind: str, finding: Finding, by_person: bool = False, note: str = "") -> Task:
    return Task(kind, (finding.n,), KINDS[kind].blocks_round, by_person, note)


def next_task(done: Task, kind: str, cause: str = "", tries: int = 0) -> Events:
    """The same request goes on to another stage. `tries` are added to those so far."""
    following = done._replace(kind=kind, cause=cause or done.cause, tries=done.tries + tries)
    following = following._replace(id=0, round=0, answer="", failure=None)
    return [ev.TaskEnded(done.id), ev.TaskAdded(following)]


def failed(failing: Task, by: str, failure: ev.Failure) -> Events:
    """The task stays open with its failure, and `retry` takes it up again."""
    noted = [ev.Noted(failing.findings, by, "failed", quote(failure.message))]
    return [ev.TaskEnded(failing.id, failure), *(noted if failing.blocks else ())]


def drop_previews(finding: Finding, but: int = 0) -> Events:
    return [ev.PreviewOutdated(f.id) for f in finding.fixes if f.is_preview and f.id != but]


def outdate(finding: Finding) -> Events:
    """Advice and previews were for the finding as it stood before."""
    ended = [ev.TaskEnded(t.id) for t in finding.tasks if KINDS[t.kind].for_triage and not t.blocks]
    unadvised = [ev.Advised(finding.n, None)] if finding.advice else []
    return [*ended, *unadvised, *drop_previews(finding)]


def reopen(review: Review) -> Events:
    """What must come before work on a finding, once the round's triage is over."""
    if review.abandoned:
        return []
    if review.outcome:
        return [ev.TakenOver(), ev.Entered("deciding")]
    # A held request, or one on its way, is built again from the tree as it will be.
    return [ev.Entered("closing")] if review.phase == "closing" else []


def require_idle(finding: Finding, *but: str, busy: Task | None = None) -> None:
    if (task := busy or finding.task) and task.kind not in but:
        raise Refused(f"Finding {finding.n} is busy ({task.kind}). Try again when that is done.")


def require_undecided(finding: Finding) -> None:
    if not finding.undecided:
        raise Refused(f"Finding {finding.n} is {finding.state}. Undo that first.")
