"""Taking a person's decisions back, and bringing them back again."""

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import SETTLED, Decision, Finding
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.message import say
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import fixing, steps
from reviewtui.core.review.rules.steps import Events

_UNDO = Decision("undo", ev.PERSON)


def undo(review: Review, finding: Finding, note: str) -> Events:
    """Take its fix out of the tree, or stop the work on it, or else open it again."""
    task = finding.task
    if finding.waits_for("undo"):
        return []
    if fix := fix_to_undo(finding):
        # A finding that has come back is not settled by the fix, and may be undoing it already.
        busy = (review.finding(n) for t in review.tasks if t.fix == fix.id for n in t.findings)
        findings = {each.n: each for each in (*review.settled_by(fix), *busy, finding)}
        removal = Task("undo", tuple(sorted(findings)), True, True, fix=fix.id, cause="undo")
        # Until the fix is out, and for good if that conflicts, it settles what it settled.
        decided = (ev.Decided(n, _UNDO._replace(fix=f.decision.fix)) for n, f in findings.items())
        stopped = steps.stop(*findings.values())
        return [*steps.reopen(review), *stopped, ev.TaskAdded(removal), *decided]
    if finding.undecided and not (task and task.by_person):
        raise Refused(f"Finding {finding.n} is {finding.state}; there is nothing to undo.")
    decided = (ev.Decided(n, _UNDO) for n in (task.findings if task else (finding.n,)))
    return [*steps.reopen(review), *steps.stop(finding), *decided]


def fix_to_undo(finding: Finding) -> Fix | None:
    """A finding that has come back is open, and the fix that did not help is still there."""
    came_back = finding.undecided and not finding.task
    return finding.standing_fix or (finding.applied[-1] if came_back and finding.applied else None)


def kept(review: Review, finding: Finding, note: str) -> Events:
    fix = finding.standing_fix
    assert fix is not None
    findings, why = review.settled_by(fix), say("kept", finding.why, note)
    events = [*steps.stop(*findings), ev.FixJudged(fix.id, True, why, kept=why)]
    if fixing.awaits_proof(review, fix):
        numbers = tuple(each.n for each in findings)
        events.append(ev.TaskAdded(Task("prove", numbers, True, True, fix=fix.id, cause="keep")))
    decision = Decision("keep", ev.PERSON, "open", why, fix.id, 0, note, finding.decision.id)
    return [*events, *(ev.Decided(each.n, decision) for each in findings)]


def take_back(review: Review, finding: Finding, note: str) -> Events:
    """Undo the last decision only: a kept fix is flagged again, and stays in the tree."""
    fix = finding.standing_fix
    if not (fix and fix.kept and finding.decision.act == "keep" and finding.state == "fixed"):
        return undo(review, finding, note)
    findings, why = review.settled_by(fix), fixing.objection_to(review, fix, by_person=False)
    decision = _UNDO._replace(reason=why, fix=fix.id, id=finding.decision.replaces)
    return [
        *steps.reopen(review),
        *steps.stop(*findings),
        ev.FixJudged(fix.id, False, why),
        *(ev.Decided(each.n, decision) for each in findings),
    ]


def redo(review: Review, finding: Finding, note: str, earliest: bool = False) -> Events:
    """Bring back the decision that was just undone, or else the fix that came out last.

    With `earliest`, it is the fix that has been out longest, so each can be had in turn.
    """
    steps.require_idle(finding)
    was = finding.previous if finding.decision.act == "undo" and not earliest else Decision()
    if was.act == "keep" and finding.state == "flagged":
        return kept(review, finding, was.note)
    if was.state in SETTLED and finding.undecided:
        return [*steps.stop(finding), ev.Decided(finding.n, was, redone=True)]
    undone = sorted((f for f in finding.fixes if f.stage == "undone"), key=lambda f: f.undone_at)
    if not undone:
        raise Refused(f"Finding {finding.n} is {finding.state}; no undo has removed anything.")
    if finding.standing_fix:
        raise Refused(
            f"Finding {finding.n} has another fix in the tree. Undo that, and then "
            f"`reviewtui redo {finding.n} --earlier` brings back the one before it."
        )
    fix = undone[0 if earliest else -1]
    if any(each.fix == fix.id for each in review.waiting) or fix.snapshot:
        raise Refused(f"The fix of finding {finding.n} is in use. Try again in a moment.")
    mates = (each for each in review.settled_by(fix) if each.undecided and not each.task)
    findings = {each.n: each for each in (*mates, finding)}
    again = Task("apply", tuple(sorted(findings)), True, True, fix=fix.id, cause="redo")
    decided = (ev.Decided(n, Decision("redo", ev.PERSON, fix=fix.id)) for n in again.findings)
    return [*steps.reopen(review), *steps.stop(*findings.values()), ev.TaskAdded(again), *decided]


def last_decided(review: Review) -> list[int]:
    """The findings of a person's latest decision that still stands."""
    standing = {f.n: f.decision.id for f in review.findings if f.decision.id and not f.undecided}
    newest = max(standing.values(), default=None)
    return [n for n, action_id in standing.items() if action_id == newest]


def last_undone(review: Review) -> list[int]:
    """A finding whose fix came out last, if any has."""
    undone = [(each.undone_at, each.findings[0]) for each in review.fixes if each.stage == "undone"]
    return [max(undone)[1]] if undone else []
