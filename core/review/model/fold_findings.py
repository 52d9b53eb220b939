"""The part of the fold that records what is said of findings, and their tasks."""

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import Finding, HistoryEntry
from reviewtui.core.review.model.fold_fixes import with_fix, with_id
from reviewtui.core.review.model.message import NO_REASON, Message, quote
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task


def on_finding(review: Review, event: ev.OnFinding) -> Review:
    match event:
        case ev.Reported(n, report, claim, anchor) if n > len(review.findings):
            return _noted(review, Finding(n, claim, anchor, (report,)), report.role, "raised")
        case ev.Reported(n, report, claim, anchor):
            reports = (*review.finding(n).reports, report)
            review = _changed(review, n, claim=claim, anchor=anchor, reports=reports)
            if report.put_off:  # nobody has raised it a second time
                return review
            words = quote(report.words or claim.title)
            return _noted(review, review.finding(n), report.role, "raised again", words)
        case ev.Reworded():
            return _changed(review, event.n, claim=event.claim, anchor=event.anchor)
        case ev.Decided(n, decision, redone):
            review = _changed(review, n, decision=decision, previous=review.finding(n).decision)
            if decision.fix:
                review = with_fix(review, review.fix(decision.fix)._replace(apply_when_ready=True))
            by, act = (ev.PERSON, "redo") if redone else (decision.by, decision.act)
            return _noted(
                review, review.finding(n), by, act, decision.reason or quote(decision.note)
            )
        case ev.Heard(n, opinion):
            return _changed(review, n, opinions=(*review.finding(n).opinions, opinion))
        case ev.Tested():
            return _changed(review, event.n, test=event.test)
        case ev.Advised():
            return _changed(review, event.n, advice=event.advice)
        case ev.Noted():
            for n in event.findings:
                review = _noted(review, review.finding(n), event.by, event.act, event.reason)
        case ev.Grouped():
            group = min(event.findings) if event.findings[1:] else 0
            for each in map(review.finding, event.findings):
                by_person = each.grouped_by_person or event.by == ev.PERSON
                review = _changed(review, each.n, group=group, grouped_by_person=by_person)
    return review


def _changed(review: Review, n: int, **fields: object) -> Review:
    return review.with_finding(review.finding(n)._replace(**fields))  # type: ignore[arg-type]


def _noted(review: Review, finding: Finding, by: str, act: str, why: Message = NO_REASON) -> Review:
    entry = HistoryEntry(review.updated, review.number, by, act, finding.state, str(why), why)
    return review.with_finding(finding._replace(history=(*finding.history, entry)))


def on_task(review: Review, event: ev.OnTask) -> Review:
    if isinstance(event, ev.TaskAdded):
        return with_task(review, event.task._replace(id=review.seq, round=review.number))
    task = review.task(event.id)
    assert task is not None
    if isinstance(event, ev.TaskRequested):
        return with_task(review, task._replace(blocks=event.blocks, by_person=True))
    task = task._replace(failure=event.failure, answer=event.answer or task.answer)
    return with_task(review, task, is_open=event.failure is not None)


def with_task(review: Review, task: Task, is_open: bool = True) -> Review:
    for finding in map(review.finding, task.findings):
        past = finding.past_tasks if is_open else (*finding.past_tasks, task)
        tasks = with_id(finding.tasks, task, is_open)
        review = review.with_finding(finding._replace(tasks=tasks, past_tasks=past))
    return review._replace(tasks=with_id(review.tasks, task, is_open))
