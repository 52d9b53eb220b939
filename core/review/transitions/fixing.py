"""The life of a fix: made, applied, checked, and taken out again."""

from reviewtui.core.review import events as ev
from reviewtui.core.review.claims import Claim
from reviewtui.core.review.patches import PROJECT_CHECK, Change, Check, Patch
from reviewtui.core.review.settings import CHECK
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.transitions.moves import move
from reviewtui.core.review.transitions.table import State


def proposed(finding: Finding, patch: Patch, interrupted: str = "") -> list[ev.Event]:
    """A fix has been made and measured. One made in place is in the tree already."""
    n = finding.n
    if not patch.changes and patch.faults:
        return [dropped(finding, describe_faults(patch))]
    if not patch.changes:
        said = f" The author said: {patch.explanation[:300]}" if patch.explanation else ""
        return [move(finding, "dropped", f"No fix: nothing was changed.{said}")]
    if interrupted:
        patch = patch._replace(checks=(*patch.checks, Check("finished", "failed", interrupted)))
    if finding.requested:
        # A justification lets an unattended fix through; a person sees it and decides.
        checks = (
            c._replace(result="failed") if c.result == "justified" else c for c in patch.checks
        )
        patch = patch._replace(checks=tuple(checks))
    if patch.in_place:
        onward = move(finding, "edited")
        if interrupted:
            onward = move(finding, "flagged", describe_faults(patch))
        return [ev.Proposed(n, patch), ev.Written(n, patch.changes), onward]
    if patch.faults and not finding.requested:
        return [ev.Proposed(n, patch), dropped(finding, describe_faults(patch))]
    return [ev.Proposed(n, patch), move(finding, "patched", by=patch.by, note=finding.note)]


def applied(finding: Finding, made: tuple[Change, ...]) -> list[ev.Event]:
    if not made:
        return [dropped(finding, "the files already hold this change.")]
    return [ev.Written(finding.n, made), move(finding, "applied")]


def lifted(finding: Finding, made: tuple[Change, ...]) -> list[ev.Event]:
    """It is out for a moment. On record it is due to be applied, so a kill does not lose it."""
    return [ev.Written(finding.n, made, undo=True), move(finding, "lifted")]


def conflicted(review: Review, finding: Finding, path: str) -> ev.Moved:
    """A patch that conflicts is redone once, by the author."""
    tries = finding.latest("conflict", "fix", "admitted", "retry", "redo")
    why = f"The fix conflicts with later changes to {path}; nothing was changed."
    if tries and tries.act == "redo":
        return move(finding, "dropped", f"{why} Fix it anew.")
    if (tries and tries.act == "conflict") or not review.agents.author:
        remedy = "Fix it again" if review.agents.author else "Edit it, or submit for a new review"
        return move(finding, "dropped", f"{why} {remedy}.")
    return move(finding, "conflict", why, note=finding.note)


def checked(review: Review, finding: Finding, check: Check) -> list[ev.Event]:
    """The last check is in, and the fix stands, is flagged, or is to be taken out."""
    assert finding.patch is not None
    n, patch = finding.n, finding.patch
    patch = patch._replace(checks=(*(c for c in patch.checks if c.name != PROJECT_CHECK), check))
    strict = review.workflow.strict_check and not finding.requested
    if finding.fix and finding.fix.kept and set(patch.faults) <= set(finding.patch.faults):
        onward = move(finding, "fixed", finding.fix.kept)  # it is redone
    elif patch.faults and not finding.requested and not patch.in_place:
        onward = move(finding, "rejected", describe_faults(patch))
    elif patch.faults:
        onward = move(finding, "flagged", describe_faults(patch))
    elif strict and check.result == "preexisting":
        why = "Needs a person: the project's check fails, as it did before the fix."
        onward = move(finding, "flagged", why)
    else:
        said = [each.detail for each in patch.checks if each.result == "justified"]
        said += ["The project's check fails, as it did before."] * (check.result == "preexisting")
        onward = move(finding, "fixed", " ".join(said))
    return [ev.Checked((n,), check), onward]


def undone(finding: Finding, made: tuple[Change, ...]) -> list[ev.Event]:
    onward = move(finding, "undone", "Its fix was undone.")
    if finding.patch and not finding.requested:
        onward = dropped(finding, describe_faults(finding.patch))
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


def dropped(finding: Finding, cause: str) -> ev.Moved:
    return move(finding, "dropped", f"The fix was dropped: {cause}")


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
