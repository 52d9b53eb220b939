"""The life of a fix: begun, made, applied, checked, proved, and taken out again.

Each rule but `begin` takes the task that has just run, and ends it.
"""

from collections.abc import Sequence

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import Decision, Finding
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.message import NO_REASON, Message, quote, say
from reviewtui.core.review.model.patch import OF_EXTENT, Change, Check, Patch, Proof
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import steps
from reviewtui.core.review.rules.steps import Events

_BY_THE_AUTHOR = ("fix", "revise", "repair", "conflict", "keep")  # else a person chose the patch


def begin(
    review: Review, findings: Sequence[Finding], decision: Decision, kind: str = "fix"
) -> Events:
    """One fix for all of these. A preview that was made for them is that fix, with no new call."""
    numbers = tuple(sorted(each.n for each in findings))
    by_person, note = decision.by == ev.PERSON, decision.note
    preview = preview_for(review, numbers) if kind == "fix" and by_person else None
    fix = preview if preview and note in ("", preview.note) else None
    fix_id = fix.id if fix else len(review.fixes) + 1
    making = findings[0].waits_for("preview") if fix else None
    events = steps.stop(*findings, but=making)
    events += steps.once(e for each in findings for e in steps.drop_previews(each, but=fix_id))
    first = Task(kind, numbers, True, by_person, note, fix_id, cause=kind)
    if making:
        events.append(ev.TaskRequested(making.id, blocks=True))
    elif fix:
        events.append(ev.TaskAdded(first._replace(kind="apply", cause="preview")))
    else:
        events += [ev.FixBegun(numbers, note), ev.TaskAdded(first)]
    return [*events, *(ev.Decided(n, decision._replace(fix=fix_id)) for n in numbers)]


def begin_unattended(review: Review, decisions: dict[int, Decision]) -> Events:
    """Those of one group get one fix, if there is an author to make it."""
    together: dict[int, list[int]] = {}
    for n in decisions:
        group = review.finding(n).group if review.agents.author else 0
        together.setdefault(group or n, []).append(n)
    return steps.in_turn(
        review,
        together.values(),
        lambda now, numbers: begin(now, [*map(now.finding, numbers)], decisions[numbers[0]]),
    )


def preview_for(review: Review, numbers: tuple[int, ...]) -> Fix | None:
    """The preview that has been made, or is being made, for just these findings."""
    first = review.finding(numbers[0])
    making = first.waits_for("preview")
    for fix in first.fixes:
        if fix.is_preview and fix.findings == numbers:
            return fix if fix.attempts or (making and making.fix == fix.id) else None
    return None


def rework(review: Review, fix: Fix, decision: Decision, kind: str) -> Events:
    """A person has a fix that exists go through another task."""
    findings = review.settled_by(fix)
    numbers = tuple(each.n for each in findings)
    task = Task(kind, numbers, True, True, decision.note, fix.id, decision.act)
    decided = (ev.Decided(n, decision._replace(fix=fix.id)) for n in numbers)
    return [*steps.stop(*findings), ev.TaskAdded(task), *decided]


def proposed(review: Review, task: Task, patch: Patch) -> Events:
    """An attempt has been made and measured. One made in place is in the tree already."""
    if not patch.to_write:
        events = abandon_attempt(review, task, why_no_patch(patch))
        return with_reply(events, task, patch)
    patch = as_judged(patch, task.by_person)
    made = ev.PatchMade(task.fix, patch)
    if patch.in_place:
        return [made, *applied(review, task, patch.to_write)]
    return [made, *(_repair(review, task, patch) or _go_in(review, task, patch))]


def why_no_patch(patch: Patch) -> Message:
    if patch.faults:
        return say("dropped", faults_of(patch))
    said = patch.explanation[:300]
    return say("no_change_because", said) if said else say("no_change")


def with_reply(events: Events, task: Task, patch: Patch) -> Events:
    """Keep all that an author said in place of a fix. It may be a question for the person."""
    said = "" if patch.faults else patch.explanation
    return [
        each._replace(answer=said)
        if isinstance(each, ev.TaskEnded) and each.id == task.id
        else each
        for each in events
    ]


def as_judged(patch: Patch, by_person: bool) -> Patch:
    """A justification lets an unattended fix through; a person sees it and decides."""
    checks = (
        each._replace(result="failed", justified=True) if each.result == "justified" else each
        for each in patch.checks
    )
    return patch._replace(checks=tuple(checks)) if by_person else patch


def collected(review: Review, task: Task, patch: Patch) -> Events:
    """A person has said that they fixed it. Their word alone fixes nothing."""
    where = review.finding(task.findings[0]).claim.file or "the reviewed files"
    if patch.to_write:
        return proposed(review, task, patch)
    return abandon_attempt(review, task, say("no_own_change", where))


def interrupted(review: Review, fix: Fix, patch: Patch, cause: str) -> Events:
    """An edit in place was cut off. What it changed stays, flagged, whatever was decided since."""
    revised = review.settled_by(fix) if fix.in_tree else []  # the others have gone their own way
    findings = revised or [review.finding(n) for n in fix.findings]
    task = next((each for each in review.waiting if each.fix == fix.id), None)
    if not patch.to_write:  # a fix that was handed over to another author is still due
        if task and task.kind == "edit":
            return abandon_attempt(review, task, why_no_patch(patch))
        return []
    patch = patch._replace(checks=(*patch.checks, Check("finished", "failed", cause)))
    why = faults_of(patch)
    return [
        *steps.stop(*findings),
        ev.PatchMade(fix.id, patch),
        ev.FixApplied(fix.id, patch.to_write),
        ev.FixJudged(fix.id, False, why),
        *(
            ev.Decided(
                each.n, Decision("flagged", ev.ENGINE, "open", why, fix.id, each.decision.id)
            )
            for each in findings
        ),
    ]


def unmeasured(review: Review, fix: Fix, failure: ev.Failure) -> Events:
    stopped = (ev.TaskEnded(each.id) for each in review.tasks if each.fix == fix.id)
    why = say("unmeasured", failure.message)
    judged = _judged(fix, fix.findings, "dropped", why, accepted=False)
    return [ev.EditEnded(fix.id), *stopped, *judged]


def _go_in(review: Review, task: Task, patch: Patch) -> Events:
    if patch.faults and not task.by_person:
        return abandon_attempt(review, task, say("dropped", faults_of(patch)))
    return steps.next_task(task, "apply")


def _repair(review: Review, task: Task, patch: Patch) -> Events:
    """A fix that fails a check goes back to its author, as often as the settings allow."""
    authors_own = task.cause in _BY_THE_AUTHOR and patch.by == review.agents.author.label
    # No second try can clear these, and a person decides on a justified change of scope.
    hopeless = any(each.name in ("finished", "history", "whole") for each in patch.faults)
    mendable = not hopeless and any(not each.justified for each in patch.faults)
    if not (authors_own and mendable) or task.tries >= review.settings.repairs:
        return []
    noted = ev.Noted(task.findings, ev.ENGINE, "repair", faults_of(patch))
    return [*steps.next_task(task, "fix", "repair", tries=1), noted]


def author_failed(review: Review, task: Task, by: str, failure: ev.Failure) -> Events:
    """A repair is only a second try, so when its call fails the first attempt counts."""
    if task.cause != "repair" or failure.kind == "limit":
        return steps.failed(task, by, failure)
    if proposal := review.fix(task.fix).proposal:
        return _go_in(review, task._replace(tries=review.settings.repairs), proposal)
    return abandon_attempt(review, task, say("repair_failed", failure.message))


def applied(review: Review, task: Task, made: tuple[Change, ...]) -> Events:
    if not made:
        return abandon_attempt(review, task, say("already_there"))
    has_test = any(review.finding(n).failing_test for n in task.findings)
    following = "bring_tests" if has_test else "check"
    return [ev.FixApplied(task.fix, made), *steps.next_task(task, following)]


def conflicted(review: Review, task: Task, path: str) -> Events:
    """A patch that conflicts is made once more, by the author."""
    if not task.blocks:
        why = ev.Failure("conflict", "Its replacement does not fit. Fix it with a note.")
        return steps.failed(task, ev.ENGINE, why)
    if task.cause == "preview":
        return abandon_attempt(review, task, say("stale_preview", path))
    if task.cause == "redo":
        return abandon_attempt(review, task, say("conflict", path, "Fix it anew."))
    if not review.agents.author:
        remedy = "Edit it, or submit for a new review."
        return abandon_attempt(review, task, say("conflict", path, remedy))
    if task.cause == "conflict":
        return abandon_attempt(review, task, say("conflict", path, "Fix it again."))
    noted = ev.Noted(task.findings, ev.ENGINE, "conflict", say("conflict", path, ""))
    return [*steps.next_task(task, "fix", "conflict"), noted]


def checked(review: Review, task: Task, check: Check) -> Events:
    """The last check is in, and the fix stands, is repaired, is flagged, or is taken out."""
    before = review.fix(task.fix)
    fix = before.with_checks(check)
    if not set(fix.patch.faults) <= set(before.patch.faults):  # it was kept, and is redone
        fix = fix._replace(kept=NO_REASON)
    return [ev.CheckRan(check, fix.id), *_after_checks(review, task, fix)]


def proved(review: Review, task: Task, proof: Proof) -> Events:
    """A test that proves nothing is no fault of the fix. One that fails with it is."""
    recorded = ev.FixProved(task.fix, proof)
    if proof.failing:
        fix = after(review, [recorded]).fix(task.fix)._replace(kept=NO_REASON)
        return [recorded, *_after_checks(review, task, fix)]
    act = "proven" if proof.proven else "unproven"
    noted = ev.Noted(task.findings, ev.ENGINE, act, quote(proof.reason))
    return [recorded, ev.TaskEnded(task.id), noted]


def _after_checks(review: Review, task: Task, fix: Fix) -> Events:
    if not fix.kept and (repair := _repair(review, task, fix.patch)):
        return [ev.FixJudged(fix.id, False, faults_of(fix.patch)), *repair]
    return _verdict(review, task, fix)


def _verdict(review: Review, task: Task, fix: Fix, unrevised: Message = NO_REASON) -> Events:
    objection = NO_REASON if fix.kept else objection_to(review, fix, task.by_person)
    if not objection:
        act, why = "fixed", fix.kept or _caveats(fix)
        then = "prove" if awaits_proof(review, fix) else ""
    elif fix.patch.faults and not (task.by_person or fix.patch.in_place):
        act, why, then = "rejected", objection, "undo"
    else:
        act, why, then = "flagged", objection, ""
    why = say("not_revised", unrevised, why) if unrevised else why
    onward = steps.next_task(task, then) if then else [ev.TaskEnded(task.id)]
    return [*onward, *_judged(fix, task.findings, act, why, accepted=not objection)]


def objection_to(review: Review, fix: Fix, by_person: bool) -> Message:
    """Why a fix in the tree cannot be accepted without a person's word, if it cannot."""
    if fix.patch.faults:
        return faults_of(fix.patch)
    if fix.project_check is None:
        return say("unchecked")
    excused = fix.project_check.result == "preexisting"
    strict = review.workflow.strict_check and not by_person
    return say("strict_check") if excused and strict else NO_REASON


def _caveats(fix: Fix) -> Message:
    said = " ".join(each.detail for each in fix.patch.checks if each.result == "justified")
    excused = fix.project_check and fix.project_check.result == "preexisting"
    return say("failed_before", said) if excused else quote(said)


def _judged(fix: Fix, findings: tuple[int, ...], act: str, why: Message, accepted: bool) -> Events:
    return [ev.FixJudged(fix.id, accepted, why, fix.kept), ev.Noted(findings, ev.ENGINE, act, why)]


def awaits_proof(review: Review, fix: Fix) -> bool:
    sound = all(each.name in OF_EXTENT for each in fix.patch.faults)
    return bool(fix.patch.tests) and sound and fix.proof is None and not review.abandoned


def abandon_attempt(review: Review, task: Task, why: Message) -> Events:
    """The findings are open again, or stand as the attempt that is in the tree left them."""
    fix = review.fix(task.fix)
    if fix.in_tree:
        return _verdict(review, task, fix, unrevised=why)
    return [ev.TaskEnded(task.id), *_judged(fix, task.findings, "dropped", why, accepted=False)]


def undone(review: Review, task: Task, made: tuple[Change, ...]) -> Events:
    fix = review.fix(task.fix)
    act, why = "undone", say("undone")
    if not task.by_person:
        act, why = "dropped", say("dropped", faults_of(fix.patch))
    judged = _judged(fix, task.findings, act, why, accepted=False)
    return [ev.FixUndone(fix.id, made), ev.TaskEnded(task.id), *judged]


def undo_conflicted(review: Review, task: Task, path: str) -> Events:
    fix, why = review.fix(task.fix), say("undo_conflict", path)
    events = [ev.TaskEnded(task.id), *_judged(fix, task.findings, "undo failed", why, fix.accepted)]
    came_back = (n for n in task.findings if review.finding(n).decision.fix != fix.id)
    return [*events, *(ev.Decided(n, Decision("left", ev.ENGINE, "open", why)) for n in came_back)]


def reverted(review: Review, fix: Fix, wholly: bool) -> Events:
    """Someone took it out by hand. Where a part is left, an undo still removes that part."""
    findings, why = review.settled_by(fix), say("reverted")
    decision = Decision("reverted", ev.ENGINE, "open", why, fix.id if wholly else 0)
    return [
        *steps.stop(*findings),
        ev.FixUndone(fix.id, ()) if wholly else ev.FixDoubted(fix.id, gone=True),
        ev.FixJudged(fix.id, False, why),
        *(ev.Decided(each.n, decision) for each in findings),
    ]


def faults_of(patch: Patch) -> Message:
    lines = (f"{each.name}: {each.detail.partition(chr(10))[0]}" for each in patch.faults)
    return say("faults", "; ".join(lines))
