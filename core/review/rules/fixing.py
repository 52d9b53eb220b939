"""The life of a fix: made, applied, checked, and taken out again."""

from collections.abc import Sequence

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.patch import (
    COPY_CHECK,
    JUSTIFIED,
    PROJECT_CHECK,
    Change,
    Check,
    Patch,
    Preview,
    Proof,
)
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.model.settings import CHECK
from reviewtui.core.review.model.task import Todo
from reviewtui.core.review.rules import answers
from reviewtui.core.review.rules.moves import move
from reviewtui.core.review.rules.table import Act, State

NOT_REVISED = "It was not revised."
_DROPPED = "The fix was dropped: "
_BY_THE_AUTHOR = ("fix", "revise", "agree", "admitted", "compromise")
_AS_IT_IS = ("redo", "edit", "done", "previewed")  # a person chose this very patch


def proposed(
    review: Review, finding: Finding, patch: Patch, interrupted: str = ""
) -> list[ev.Event]:
    """A fix has been made and measured. One made in place is in the tree already."""
    n = finding.n
    if not patch.to_write and patch.faults:
        return [dropped(review, finding, describe_faults(patch))]
    if not patch.to_write:
        said = f" The author said: {patch.explanation[:300]}" if patch.explanation else ""
        return [came_to_nothing(review, finding, f"No fix: nothing was changed.{said}")]
    if interrupted:
        patch = patch._replace(checks=(*patch.checks, Check("finished", "failed", interrupted)))
    patch = _for_whoever_asked(finding, patch)
    if patch.in_place:
        onward = move(finding, "edited")
        if interrupted:
            onward = move(finding, "flagged", describe_faults(patch))
        return [ev.Proposed(n, patch), ev.Written(n, patch.to_write), onward]
    return [
        ev.Proposed(n, patch),
        _repair(review, finding, patch) or _go_in(review, finding, patch),
    ]


def collected(review: Review, finding: Finding, patch: Patch) -> list[ev.Event]:
    """A person has said that they fixed it. Their word alone fixes nothing."""
    if patch.to_write:
        return proposed(review, finding, patch)
    where = finding.claim.file or "the reviewed files"
    why = (
        f"No fix: there is no new change for it in {where}. Save your edit, or skip it with a note."
    )
    return [came_to_nothing(review, finding, why)]


def _for_whoever_asked(finding: Finding, patch: Patch) -> Patch:
    """A justification lets an unattended fix through; a person sees it and decides."""
    checks = (c._replace(result="failed") if c.result == "justified" else c for c in patch.checks)
    return patch._replace(checks=tuple(checks)) if finding.requested else patch


def _go_in(review: Review, finding: Finding, patch: Patch) -> ev.Moved:
    if patch.faults and not finding.requested:
        return dropped(review, finding, describe_faults(patch))
    return move(finding, "patched", by=patch.by, note=finding.note)


def _repair(review: Review, finding: Finding, patch: Patch) -> ev.Moved | None:
    """A fix that fails a check goes back to its author, as often as the settings allow."""
    began = finding.latest(*_BY_THE_AUTHOR, *_AS_IT_IS)
    if not began or began.act in _AS_IT_IS or patch.by != review.agents.author.label:
        return None
    used = sum(each.act == "repair" and each.at >= began.at for each in finding.history)
    if used >= review.settings.repairs or not _can_be_repaired(patch.faults):
        return None
    return move(finding, "repair", describe_faults(patch), note=finding.note)


def unmade(review: Review, finding: Finding, by: str, failure: ev.Failure) -> ev.Moved:
    """The author's call failed. A repair is only a second try, so the first one then counts."""
    is_repair = finding.history[-1].act == "repair"
    if not (is_repair and finding.fix) or failure.kind == "limit":
        return answers.failed(review, finding, by, failure)
    if finding.fix.stage == "made":
        return _go_in(review, finding, finding.fix.patch)
    return came_to_nothing(review, finding, f"Its repair failed: {failure.message}")


def from_preview(finding: Finding, preview: Preview) -> list[ev.Event]:
    checks = tuple(each for each in preview.patch.checks if each.name != COPY_CHECK)
    patch = _for_whoever_asked(finding, preview.patch._replace(checks=checks))
    return [ev.Proposed(finding.n, patch), move(finding, "previewed", by=patch.by)]


def applied(review: Review, finding: Finding, made: tuple[Change, ...]) -> list[ev.Event]:
    if not made:
        return [dropped(review, finding, "the files already hold this change.")]
    return [ev.Written(finding.n, made), move(finding, "applied")]


def conflicted(review: Review, finding: Finding, path: str) -> ev.Moved:
    """A patch that conflicts is redone once, by the author."""
    tries = finding.latest("conflict", "fix", "admitted", "retry", "redo", "revise", "previewed")
    why = f"The fix conflicts with later changes to {path}; nothing was changed."
    if tries and tries.act == "previewed":
        stale = f"The preview is stale: {path} has changed there since. Preview or fix it again."
        return came_to_nothing(review, finding, stale)
    if tries and tries.act == "redo":
        return came_to_nothing(review, finding, f"{why} Fix it anew.")
    if (tries and tries.act == "conflict") or not review.agents.author:
        remedy = "Fix it again" if review.agents.author else "Edit it, or submit for a new review"
        return came_to_nothing(review, finding, f"{why} {remedy}.")
    return move(finding, "conflict", why, note=finding.note)


def checked(review: Review, finding: Finding, check: Check) -> list[ev.Event]:
    """The last check is in, and the fix stands, is repaired, is flagged, or is taken out."""
    fix = finding.fix
    assert fix is not None
    others = (each for each in fix.patch.checks if each.name != PROJECT_CHECK)
    patch = fix.patch._replace(checks=(*others, check))
    still_kept = fix.kept if set(patch.faults) <= set(fix.patch.faults) else ""  # it is redone
    fix = fix._replace(patch=patch, kept=still_kept)
    onward = _repair(review, finding, patch) or _verdict(review, finding, fix)
    return [ev.Checked((finding.n,), check), onward]


def _verdict(review: Review, finding: Finding, fix: Fix) -> ev.Moved:
    patch = fix.patch
    excused = any(c.name == PROJECT_CHECK and c.result == "preexisting" for c in patch.checks)
    todo: Todo | None = "prove" if awaits_proof(fix) else None
    if fix.kept:
        return move(finding, "fixed", fix.kept, todo=todo)
    if patch.faults:
        unattended = not (finding.requested or patch.in_place)
        return move(finding, "rejected" if unattended else "flagged", describe_faults(patch))
    if not fix.is_checked:
        return move(finding, "flagged", "The project's check has not run on it.")
    if review.workflow.strict_check and excused and not finding.requested:
        why = "Needs a person: the project's check fails, as it did before the fix."
        return move(finding, "flagged", why)
    said = [each.detail for each in patch.checks if each.result == "justified"]
    said += ["The project's check fails, as it did before."] * excused
    return move(finding, "fixed", " ".join(said), todo=todo)


def awaits_proof(fix: Fix) -> bool:
    sound = all(each.name == "scope" for each in fix.patch.faults)
    return bool(fix.patch.tests) and sound and fix.proof is None


def proved(review: Review, finding: Finding, proof: Proof) -> list[ev.Event]:
    """A test that proves nothing is no fault of the fix. One that fails with it is."""
    if proof.failing and finding.in_tree:
        fix = finding.in_tree.with_proof(proof)
        onward = _repair(review, finding, fix.patch) or _verdict(review, finding, fix)
    else:
        act: Act = "proven" if proof.proven else "unproven"
        onward = move(finding, act, finding.reason, note=proof.reason)
    return [ev.Proved(finding.n, proof), onward]


def undone(finding: Finding, made: tuple[Change, ...]) -> list[ev.Event]:
    onward = move(finding, "undone", "Its fix was undone.")
    if finding.patch and not finding.requested:
        onward = move(finding, "dropped", _DROPPED + describe_faults(finding.patch))
    return [ev.Written(finding.n, made, undo=True), onward]


def reverted(finding: Finding) -> list[ev.Event]:
    """Someone took its fix out by hand, as an editor does that saves an older buffer."""
    why = "Its fix is no longer in the files."
    onward = move(finding, "reverted", why)
    return [ev.Written(finding.n, (), undo=True), onward]


def undo_conflicted(finding: Finding, path: str) -> ev.Moved:
    was = finding.before("undo") if finding.requested else None
    state: State = was.state if was and was.state != "fixing" else "flagged"
    why = (
        f"The undo conflicts with later changes to {path}; nothing was changed. Revert it by hand."
    )
    return move(finding, "undo failed", why, to=state)


def dropped(review: Review, finding: Finding, cause: str) -> ev.Moved:
    return came_to_nothing(review, finding, _DROPPED + cause)


def came_to_nothing(review: Review, finding: Finding, why: str) -> ev.Moved:
    """The finding is open again, or stands as the attempt that is in the tree left it."""
    if not (base := finding.revised):
        return move(finding, "dropped", why)
    back = _verdict(review, finding, base)
    return back._replace(reason=f"{NOT_REVISED} {why} {back.reason}".strip())


def describe_faults(patch: Patch) -> str:
    return "; ".join(f"{c.name}: {c.detail.partition(chr(10))[0]}" for c in patch.faults)


def checked_at_close(review: Review, check: Check, skipped_before: bool) -> list[ev.Event]:
    """A failure of the project's check that is not excused is a finding, like a reviewer's."""
    events: list[ev.Event] = [ev.Checked((), check)]
    known = [each for each in review.findings if CHECK in each.roles and each.remains]
    if check.result != "failed":
        why = "The project's check no longer fails in this way."
        return events + [move(each, "fixed", why) for each in known]
    if known or skipped_before:
        return events
    about, _, output = check.detail.partition("\n")
    title, why = "The project's check fails", f"At the close of round {review.number}, {about}."
    claim = Claim("major", title, why, confidence="confirmed", evidence=output)
    return [*events, ev.Raised(len(review.findings) + 1, CHECK, claim, ev.Anchor())]


def _can_be_repaired(faults: Sequence[Check]) -> bool:
    """No second try by the author can clear the first three."""
    if any(each.name in ("finished", "history", "whole") for each in faults):
        return False
    return any(each.name != "scope" or JUSTIFIED not in each.detail for each in faults)
