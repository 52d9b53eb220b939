"""What an agent's answer, or a check's, does to a review."""

from reviewtui.core.review import events as ev
from reviewtui.core.review.claims import Claim, Reading, Verdict
from reviewtui.core.review.patches import PROJECT_CHECK, Check, Patch
from reviewtui.core.review.scheduler import Step, current
from reviewtui.core.review.settings import CHECK
from reviewtui.core.review.state import Finding, Review


def missed(review: Review, role: str, failure: ev.Failure) -> ev.Missed:
    """A reply that cannot be read is asked for once more; other failures only where set."""
    mine = [each for each in review.round.misses if each.role == role]
    second = bool(mine) and not mine[-1].final
    again = failure.kind == "bad_reply" or review.workflow.retry_failed
    return ev.Missed(role, failure, final=second or not again)


def unusable(reading: Reading, asked_for_verdict_line: bool) -> str | None:
    """Why a reply is no review. Findings speak for themselves; an approval must be stated."""
    if not reading.complete:
        return None  # it is readable, and says itself that it is no whole review
    if reading.outcome == "cut_off":
        return "The reply was cut off."
    if reading.outcome == "unreadable":
        return "The reply holds no readable review."
    if reading.verdict is None and (asked_for_verdict_line or not reading.claims):
        return "The reply gives no verdict."
    return None


def reviewed(
    review: Review, role: str, reading: Reading, edited: tuple[str, ...] = ()
) -> ev.Reviewed | ev.Missed:
    """`review` holds this reply's findings already."""
    if not reading.complete:
        said = " ".join(filter(None, (reading.examined, reading.not_examined or reading.summary)))
        why = f"It did not complete the review. {said[:600]}".strip()
        return ev.Missed(role, ev.Failure("not_examined", why), final=True)
    approved = reading.outcome in ("clean", "approved_with_findings")
    verdict: Verdict = "approved" if approved else "findings"
    imported = review.settings.target.kind == "import" and review.number == 1
    sent = {write.patch for write in review.writes[: review.round.writes_before]}
    resolved = tuple(
        each.n
        for each in review.findings
        if each.n in reading.resolved and review.number not in each.rounds
        if each.state == "fixed" and each.applied and each.applied[-1] in sent
    )
    return ev.Reviewed(
        role,
        verdict,
        reading.summary,
        reading.examined,
        reading.not_examined,
        unstated=reading.verdict is None and not imported,
        edited=edited,
        resolved=resolved,
    )


def failed(review: Review, finding: Finding, by: str, failure: ev.Failure) -> ev.Moved:
    """The work on a finding could not be done. It rests, and `retry` takes it up again."""
    if finding.todo == "verify" and not finding.requested and not review.workflow.confirmed_only:
        why = f"Needs a person: the skeptic failed. {failure.message}"
        return ev.Moved(finding.n, "open", by, "uncertain", why)
    state, why = finding.state_at_rest, finding.reason_at_rest(failure.message)
    return ev.Moved(finding.n, state, by, "failed", why, note=finding.note, failure=failure)


def verified(review: Review, finding: Finding, by: str, verdict: str, why: str) -> ev.Moved:
    n = finding.n
    if verdict == "refuted":
        return ev.Moved(n, "refuted", by, verdict, f"Refuted by the skeptic: {why}")
    if verdict == "confirmed":
        todo: ev.Todo | None = None if finding.requested else "gate"
        return ev.Moved(n, finding.state, by, verdict, f"Confirmed by the skeptic: {why}", todo)
    if review.workflow.confirmed_only and not finding.requested:
        return ev.Moved(n, "skipped", by, "uncertain", f"The skeptic could not confirm it: {why}")
    return ev.Moved(n, "open", by, "uncertain", f"Needs a person: the skeptic is uncertain. {why}")


def judged(review: Review, finding: Finding, by: str, decision: str, why: str) -> ev.Moved:
    n = finding.n
    if decision == "disagree" or (decision == "compromise" and finding.todo == "judge"):
        act = "disagree" if decision == "disagree" else "proposes"
        if not review.agent_for("rule", finding):
            return ev.Moved(n, "open", by, act, f"Needs a person: the author objects. {why}")
        return ev.Moved(n, "disputed", by, act, "", "rule", why or "The author disagrees.")
    if finding.todo == "draft":
        return ev.Moved(n, "open", by, "no rebuttal", f"The author finds no rebuttal: {why}")
    if decision == "ignore":
        return ev.Moved(n, "skipped", by, decision, f"The author finds it unneeded: {why}")
    return ev.Moved(n, "fixing", by, "agree", why, "fix")


def ruled(finding: Finding, by: str, ruling: str, why: str, suggestion: str) -> ev.Moved:
    n = finding.n
    if ruling == "withdraw":
        return ev.Moved(n, "refuted", by, ruling, f"Withdrawn by the reviewer: {why}")
    if ruling == "restate":
        return ev.Moved(n, "open", by, ruling, f"Restated by the reviewer: {why}")
    why = f"The reviewer offers a compromise: {why}"
    if finding.requested:
        return ev.Moved(n, "open", by, ruling, why, suggestion=suggestion)
    return ev.Moved(n, "fixing", by, ruling, why, "fix", suggestion=suggestion)


def proposed(finding: Finding, patch: Patch, interrupted: str = "") -> list[ev.Event]:
    """A fix has been made and measured. One made in place is in the tree already."""
    n = finding.n
    if not patch.changes and patch.faults:
        return [dropped(finding, describe_faults(patch))]
    if not patch.changes:
        said = f" The author said: {patch.explanation[:300]}" if patch.explanation else ""
        return [ev.Moved(n, "open", ev.ENGINE, "dropped", f"No fix: nothing was changed.{said}")]
    if interrupted:
        patch = patch._replace(checks=(*patch.checks, Check("finished", "failed", interrupted)))
    if finding.requested:
        # A justification lets an unattended fix through; a person sees it and decides.
        checks = (
            c._replace(result="failed") if c.result == "justified" else c for c in patch.checks
        )
        patch = patch._replace(checks=tuple(checks))
    if patch.in_place:
        move = ev.Moved(n, "fixing", ev.ENGINE, "edited", "", "check")
        if interrupted:
            move = ev.Moved(n, "flagged", ev.ENGINE, "flagged", describe_faults(patch))
        return [ev.Proposed(n, patch), ev.Written(n, patch.changes), move]
    if patch.faults and not finding.requested:
        return [ev.Proposed(n, patch), dropped(finding, describe_faults(patch))]
    return [
        ev.Proposed(n, patch),
        ev.Moved(n, "fixing", patch.by, "patched", "", "apply", finding.note),
    ]


def conflicted(review: Review, finding: Finding, path: str) -> ev.Moved:
    """A patch that conflicts is redone once, by the author."""
    tries = finding.latest("conflict", "fix", "admitted", "retry", "redo")
    why = f"The fix conflicts with later changes to {path}; nothing was changed."
    if tries and tries.act == "redo":
        return ev.Moved(finding.n, "open", ev.ENGINE, "dropped", f"{why} Fix it anew.")
    if (tries and tries.act == "conflict") or not review.agents.author:
        remedy = "Fix it again" if review.agents.author else "Edit it, or submit for a new review"
        return ev.Moved(finding.n, "open", ev.ENGINE, "dropped", f"{why} {remedy}.")
    return ev.Moved(finding.n, "fixing", ev.ENGINE, "conflict", why, "fix", finding.note)


def checked(review: Review, finding: Finding, check: Check) -> list[ev.Event]:
    """The last check is in, and the fix stands, is flagged, or is to be taken out."""
    assert finding.patch is not None
    n, patch = finding.n, finding.patch
    patch = patch._replace(checks=(*(c for c in patch.checks if c.name != PROJECT_CHECK), check))
    strict = review.workflow.strict_check and not finding.requested
    if finding.fix and finding.fix.kept and set(patch.faults) <= set(finding.patch.faults):
        move = ev.Moved(n, "fixed", ev.ENGINE, "fixed", finding.fix.kept)  # it is redone
    elif patch.faults and not finding.requested and not patch.in_place:
        move = ev.Moved(n, "fixing", ev.ENGINE, "rejected", describe_faults(patch), "undo")
    elif patch.faults:
        move = ev.Moved(n, "flagged", ev.ENGINE, "flagged", describe_faults(patch))
    elif strict and check.result == "preexisting":
        why = "Needs a person: the project's check fails, as it did before the fix."
        move = ev.Moved(n, "flagged", ev.ENGINE, "flagged", why)
    else:
        said = [each.detail for each in patch.checks if each.result == "justified"]
        said += ["The project's check fails, as it did before."] * (check.result == "preexisting")
        move = ev.Moved(n, "fixed", ev.ENGINE, "fixed", " ".join(said))
    return [ev.Checked((n,), check), move]


def undone(finding: Finding) -> ev.Moved:
    if finding.patch and not finding.requested:
        return dropped(finding, describe_faults(finding.patch))
    return ev.Moved(finding.n, "open", ev.ENGINE, "undone", "Its fix was undone.")


def reverted(finding: Finding) -> list[ev.Event]:
    """Someone took its fix out by hand, as an editor does that saves an older buffer."""
    why = "Its fix is no longer in the files."
    move = ev.Moved(finding.n, "open", ev.ENGINE, "reverted", why)
    return [ev.Written(finding.n, (), undo=True), move]


def undo_conflicted(finding: Finding, path: str) -> ev.Moved:
    was = finding.before("undo") if finding.requested else None
    state: ev.State = was.state if was and was.state != "fixing" else "flagged"
    why = (
        f"The undo conflicts with later changes to {path}; nothing was changed. Revert it by hand."
    )
    return ev.Moved(finding.n, state, ev.ENGINE, "undo failed", why)


def dropped(finding: Finding, cause: str) -> ev.Moved:
    return ev.Moved(finding.n, "open", ev.ENGINE, "dropped", f"The fix was dropped: {cause}")


def describe_faults(patch: Patch) -> str:
    return "; ".join(f"{c.name}: {c.detail.partition(chr(10))[0]}" for c in patch.faults)


def checked_at_close(review: Review, check: Check, skipped_before: bool) -> list[ev.Event]:
    """A failure of the project's check that is not excused is a finding, like a reviewer's."""
    events: list[ev.Event] = [ev.Checked((), check)]
    known = [each for each in review.findings if CHECK in each.roles and each.remains]
    if check.result != "failed":
        why = "The project's check no longer fails in this way."
        return events + [ev.Moved(each.n, "fixed", ev.ENGINE, "fixed", why) for each in known]
    if known or skipped_before:
        return events
    about, _, output = check.detail.partition("\n")
    title, why = "The project's check fails", f"At the close of round {review.number}, {about}."
    claim = Claim("major", title, why, confidence="confirmed", evidence=output)
    return [*events, ev.Raised(len(review.findings) + 1, CHECK, claim, ev.Anchor())]


def answered(finding: Finding, by: str, text: str) -> ev.Moved:
    return ev.Moved(finding.n, finding.state, by, "answer", finding.reason, note=text[:8000])


def split_up(finding: Finding, by: str, arrivals: list[ev.Event]) -> list[ev.Event]:
    """The text gives way to its parts. They are for the person who asked, so they pass no gate."""
    parts = sorted({e.n for e in arrivals if isinstance(e, ev.Raised) and e.n != finding.n})
    if not parts:
        why = "Needs a person: the agent found no separate findings in it."
        return [ev.Moved(finding.n, finding.state, by, "left", why)]
    settled = [e._replace(todo=None) if isinstance(e, ev.Moved) else e for e in arrivals]
    why = f"Split into findings {', '.join(map(str, parts))}."
    return [*settled, ev.Moved(finding.n, "skipped", by, "split", why)]


def step_failed(review: Review, step: Step, failure: ev.Failure) -> list[ev.Event]:
    """Our own side of a step failed. Whatever it was, the step must not simply come again."""
    if step.task == "review":
        return [ev.Missed(step.role, failure, final=True)]
    if step.task == "measure":
        (n,) = step.findings
        why = f"The edit could not be measured, and stays in the tree: {failure.message}"
        return [ev.Watching(n), ev.Moved(n, "open", ev.ENGINE, "dropped", why)]
    if not step.findings:
        return [ev.Stalled(failure)]
    # A check moves its findings as it goes, so their tickets say nothing.
    mine = [review.finding(n) for n in step.findings]
    waiting = (
        [f for f in mine if f.todo in ("check", "apply")]
        if step.task == "check"
        else current(review, step)
    )
    return [failed(review, each, ev.ENGINE, failure) for each in waiting]


def whole_import(reading: Reading, text: str) -> Reading:
    """Nothing read never means clean: what could not be read stays whole, as one finding."""
    titles = {
        "unreadable": "A review that could not be read",
        "cut_off": "The review is cut off, so findings may be missing",
    }
    if reading.outcome not in titles:
        return reading
    whole = Claim("unclassified", titles[reading.outcome], text.strip())
    return Reading("findings", claims=(*reading.claims, whole))
