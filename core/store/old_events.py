"""The events of ledger formats 1 and 2, recorded in today's model as they are read.

Then a finding held its one task and its own fixes, and `Moved` gave the state that it came to.
Each old event keeps its number, because the ids of tasks and of writes are those numbers.
"""

from functools import reduce

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import fold
from reviewtui.core.review.model.claim import Claim, at_least
from reviewtui.core.review.model.finding import (
    RULINGS,
    SETTLED,
    VERDICTS,
    Decision,
    Finding,
    HistoryEntry,
    Opinion,
    State,
)
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.fold_findings import with_task
from reviewtui.core.review.model.fold_fixes import with_fix
from reviewtui.core.review.model.message import NO_REASON, quote
from reviewtui.core.review.model.patch import COPY_CHECK, Change, Check, Patch, Proof
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import steps
from reviewtui.core.review.rules.fixing import as_judged
from reviewtui.core.review.rules.intake import report_by
from reviewtui.core.review.rules.remembering import is_adopted
from reviewtui.core.review.rules.steps import Events
from reviewtui.core.store.codec import decode
from reviewtui.core.store.old_fields import Data

_BEGINNING_A_FIX = ("fix", "admitted", "agree", "compromise", "done", "edit")
_ON_A_FIX = ("fix", "collect", "edit", "apply", "check", "prove", "undo")
_BY_A_PERSON = ("fix", "revise", "done", "edit", "skip", "refute", "overrule", "keep", "redo")
_ANSWERING_A_PERSON = ("disagree", "no rebuttal", *RULINGS)
_DECIDING = (
    *_BY_A_PERSON, *_ANSWERING_A_PERSON, *VERDICTS, "undo", "remembered", "reopened", "excluded",
    "duplicate", "admitted", "agree", "proposes", "ignore", "reported", "closed there", "split",
)  # fmt: skip
_BOOKKEEPING = ("queued", "patched", "applied", "lifted", "asked again")
_CAUSES = {"previewed": "preview", "asked again": "unread", "admitted": "fix", "agree": "fix"}


def record(review: Review, name: str, data: Data) -> Review:
    """`review` has the event's number and time already."""
    if name == "Moved":
        return _moved(review, review.finding(data["n"]), data)
    if name == "Proposed":
        return _proposed(review, review.finding(data["n"]), decode(Patch, data["patch"]))
    if name == "Previewed":
        return _previewed(review, review.finding(data["n"]), data["preview"])
    return _with(review, *_translated(review, name, data))


def _with(review: Review, *events: ev.Event) -> Review:
    return reduce(fold.record, events, review)


def _changes(data: Data) -> tuple[Change, ...]:
    return decode(tuple[Change, ...], data["changes"])


def _translated(review: Review, name: str, data: Data) -> Events:
    if name == "Sealed":
        return [ev.CodeUnchanged()]
    if name == "Checked":
        check, fixes = (
            decode(Check, data["check"]),
            (review.finding(n).fix for n in data["findings"]),
        )
        return [ev.CheckRan(check, fix.id) for fix in fixes if fix] or [ev.CheckRan(check)]
    if name == "Raised":
        return _raised(review, data)
    finding = review.finding(data["n"])
    n, chosen = finding.n, finding.decision.fix
    in_tree = finding.applied[-1].id if finding.applied else 0
    match name:
        case "Refreshed":
            claim = decode(Claim, data["claim"])
            outdated = steps.drop_previews(finding) if claim.edits != finding.claim.edits else []
            return [ev.Reworded(n, claim, decode(ev.Anchor, data["anchor"])), *outdated]
        case "Wished":
            kind, note = data["task"], data.get("note", "")
            task = steps.task(kind, finding, data["by"] == ev.PERSON, note)
            events: Events = [ev.TaskEnded(each.id) for each in finding.tasks if each.kind == kind]
            if kind == "preview":
                events += [*steps.drop_previews(finding), ev.FixBegun((n,), note)]
                task = task._replace(fix=len(review.fixes) + 1, cause=kind)
            return [*events, ev.TaskAdded(task)]
        case "WishEnded":
            failure = decode(ev.Failure, data["failure"]) if data.get("failure") else None
            return [ev.TaskEnded(t.id, failure) for t in finding.tasks if t.kind == data["task"]]
        case "Watching" if data.get("snapshot"):
            return [ev.EditStarted(chosen, data["snapshot"])]
        case "Watching":
            return [ev.EditEnded(each.id) for each in finding.fixes if each.snapshot]
        case "Written" if data.get("undo"):
            return [ev.FixUndone(in_tree, _changes(data))]
        case "Written":
            return [ev.FixApplied(chosen, _changes(data))]
        case "Proved":
            return [ev.FixProved(in_tree, decode(Proof, data["proof"]))]
        case "Reformatted":
            return [ev.FixFormatted(in_tree, decode(Change, data["change"]), "apart" in data)]
    (owner,) = (each for each in finding.fixes if data["patch"] in each.formatting)
    return [ev.FormattingUndone(owner.id, data["patch"], _changes(data))]


def _raised(review: Review, data: Data) -> Events:
    n, claim, anchor = data["n"], decode(Claim, data["claim"]), decode(ev.Anchor, data["anchor"])
    told = {key: data[key] for key in ("words", "partial", "remembered") if key in data}
    report = report_by(review, data["role"])._replace(**told)
    if n > len(review.findings):
        return [ev.Reported(n, report, claim, anchor)]
    old = review.finding(n)
    events: Events = [ev.FixDoubted(each.id) for each in old.fixes if each.findings[0] == n]
    events += steps.outdate(old) if review.number not in old.rounds else ()
    if review.number not in old.rounds and old.state in ("skipped", "refuted"):
        claim, anchor = old.claim, old.anchor
    elif at_least(old.severity, claim.severity):
        claim = claim._replace(severity=old.severity)
    return [*events, ev.Reported(n, report, claim, anchor)]


def _proposed(review: Review, finding: Finding, patch: Patch) -> Review:
    """Only a patch with a `step` revised the one in the tree. Any other was a fix of its own."""
    fix = finding.chosen_fix
    if not (fix and (fix.stage == "pending" or (fix.in_tree and patch.step))):
        fix = Fix(len(review.fixes) + 1, (finding.n,), apply_when_ready=True)
        review = review.with_finding(
            finding._replace(decision=finding.decision._replace(fix=fix.id))
        )
    return with_fix(review, fix._replace(attempts=(*fix.attempts, patch)))


def _previewed(review: Review, finding: Finding, data: Data) -> Review:
    """It came twice: once as it was made, and once with the result of its check."""
    patch = decode(Patch, data["patch"])
    trial = next((each for each in patch.checks if each.name == COPY_CHECK), None)
    patch = patch._replace(checks=tuple(each for each in patch.checks if each is not trial))
    ended = (ev.TaskEnded(each.id) for each in finding.tasks if each.kind == "preview")
    review = _with(review, *ended, *steps.drop_previews(finding))
    fix = Fix(len(review.fixes) + 1, tuple(sorted(data["covers"])), data.get("note", ""))
    return with_fix(review, fix._replace(attempts=(as_judged(patch, True),), trial=trial))


def _moved(review: Review, finding: Finding, data: Data) -> Review:
    n, act, state, todo = finding.n, data["act"], data["state"], data.get("todo")
    note, reason = data.get("note", ""), data.get("reason", "")
    text = note if note and reason in ("", finding.reason) else reason
    before = next((t for t in finding.tasks if t.blocks and t.findings[0] == n), None)
    review = _without_its_task(review, before, data)
    if act == "follows":
        review = _sharing(review, review.finding(n), review.finding(data["follows"]), state)
    else:
        review = _decided(review, review.finding(n), data)
    if todo:
        review = _with(review, ev.TaskAdded(_task(review, review.finding(n), before, data)))
    if act in (*VERDICTS, *RULINGS):
        review = _with(review, ev.Heard(n, Opinion(act, quote(reason), data.get("suggestion", ""))))
    if act in ("restate", "compromise"):
        review = _with(review, *steps.outdate(review.finding(n)))
    if todo in ("apply", "check"):
        review = _with(review, *steps.drop_previews(review.finding(n)))
    entry = HistoryEntry(review.updated, review.number, data["by"], act, state, text)
    history = finding.history if act in _BOOKKEEPING else (*finding.history, entry)
    return review.with_finding(review.finding(n)._replace(history=history))


def _without_its_task(review: Review, task: Task | None, data: Data) -> Review:
    if task is None:
        return review
    failure = decode(ev.Failure, data["failure"]) if data.get("failure") else None
    answer = data.get("note", "") if data["act"] == "answer" else ""
    return _with(review, ev.TaskEnded(task.id, failure, answer))


def _task(review: Review, finding: Finding, before: Task | None, data: Data) -> Task:
    kind, act = data["todo"], str(data["act"])
    goes_on = before if before and (not before.failure or act == "retry") else None
    by_person = data["by"] == ev.PERSON or bool(goes_on and goes_on.by_person)
    cause = _CAUSES.get(act, act)
    if goes_on and cause not in (*_BY_A_PERSON, "repair", "conflict", "preview", "unread"):
        cause = goes_on.cause
    tries = (goes_on.tries if goes_on and act not in _BY_A_PERSON else 0) + (act == "repair")
    task = Task(kind, (finding.n,), True, by_person, data.get("note", ""), 0, cause, tries)
    if kind not in _ON_A_FIX:
        return task
    fix = finding.applied[-1] if kind == "undo" else review.fix(finding.decision.fix)
    return task._replace(findings=goes_on.findings if goes_on else task.findings, fix=fix.id)


def _decided(review: Review, finding: Finding, data: Data) -> Review:
    """Gives the finding the decision, and its fix the standing, from which the state follows."""
    act, state, why = data["act"], data["state"], quote(data.get("reason", ""))
    decision = _decision(review, finding, data)
    fix = finding.chosen_fix
    if act in _BEGINNING_A_FIX and state == "fixing" and not finding.standing_fix:
        fix = Fix(len(review.fixes) + 1, (finding.n,), data.get("note", ""), True)
    elif act == "redo" and state == "fixing":
        fix = max((f for f in finding.fixes if f.stage == "undone"), key=lambda f: f.undone_at)
    elif state in ("fixed", "flagged") and finding.applied and not finding.standing_fix:
        fix = finding.applied[-1]
    elif fix and fix.in_tree and state not in ("fixed", "flagged", "fixing"):
        fix = None
    if fix and fix.findings[0] == finding.n:
        if state in ("fixed", "flagged"):
            was_flagged = finding.history[-1].state == "flagged" or act == "keep"
            kept = why if was_flagged or fix.kept else NO_REASON
            fix = fix._replace(
                accepted=state == "fixed", kept=kept if state == "fixed" else NO_REASON
            )
        review = with_fix(review, fix._replace(reason=why))
    elif fix and state not in ("fixed", "flagged", "fixing") and act != "answer":
        fix = None  # the fix is another finding's, and so is its reason
    has_own_state = not (fix and fix.in_tree) and state not in ("fixing", "disputed")
    decision = decision._replace(
        state=state if has_own_state else "open", reason=why, fix=fix.id if fix else 0
    )
    previous = finding.decision if act in _DECIDING else finding.previous
    finding = review.finding(finding.n)._replace(decision=decision, previous=previous)
    return review.with_finding(finding)


def _decision(review: Review, finding: Finding, data: Data) -> Decision:
    act, by, was = data["act"], data["by"], finding.decision
    if act not in _DECIDING or data.get("todo") == "split":
        return was
    if by != ev.PERSON:
        asked = was if act in _ANSWERING_A_PERSON else Decision()
        return Decision(act, by, id=asked.id, note=asked.note, adopted=asked.adopted)
    if act == "undo":
        return Decision(act, by, id=was.replaces if data["state"] == "flagged" else 0)
    # All that one key press decided has one time.
    at_once = (f.decision.id for f in review.findings if f.history[-1].at == review.updated)
    action_id = max(at_once, default=0) or review.seq
    if act == "redo" and data["state"] in SETTLED:
        return finding.previous._replace(id=action_id)
    note = data.get("note") or data.get("reason", "")
    if act in ("overrule", "keep"):
        note = note.partition("): " if act == "keep" else ": ")[2] or finding.own_rebuttal
    adopted = is_adopted(finding, note)
    return Decision(act, by, id=action_id, note=note, replaces=was.id, adopted=adopted)


def _sharing(review: Review, finding: Finding, leader: Finding, state: State) -> Review:
    """The finding took the state of the one that held their fix."""
    fix = leader.chosen_fix or leader.fix
    if state == "open" or fix is None:
        shared = finding.chosen_fix
        kept = shared.id if shared and not shared.in_tree else 0
        decision = finding.decision._replace(state="open", fix=kept, reason=leader.why)
        for led in (each for each in finding.tasks if each.findings[0] != finding.n):
            rest = tuple(n for n in led.findings if n != finding.n)
            review = with_task(with_task(review, led, is_open=False), led._replace(findings=rest))
        return review.with_finding(review.finding(finding.n)._replace(decision=decision))
    review = review.with_finding(finding._replace(decision=finding.decision._replace(fix=fix.id)))
    if finding.n not in fix.findings:
        review = with_fix(review, fix._replace(findings=(*fix.findings, finding.n)))
    if (task := leader.task) and task.fix and finding.n not in task.findings:
        review = with_task(review, task._replace(findings=(*task.findings, finding.n)))
    return review
