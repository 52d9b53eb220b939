"""The approval gate. No review becomes `approved` or `converged` anywhere else."""

from typing import NamedTuple

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import at_least
from reviewtui.core.review.model.review import Finding, Review

EMPTY = (
    "There is no change left to review: it was stashed, reverted or cleaned. "
    "Bring it back and submit again, or cancel the review."
)


class Ending(NamedTuple):
    outcome: ev.Outcome
    reason: str


def ending(review: Review) -> Ending:
    """How the review ends if the code stays as it was last sent."""
    end = _by_findings(review)
    if end.outcome != "unresolved" and (why := obstacle(review)):
        return Ending("unresolved", why)
    return end


def obstacle(review: Review) -> str:
    """What no verdict and no decision on a finding can make up for, in any workflow."""
    this = review.round
    opened, stated = this.opened, {each.role for each in this.answers if not each.unstated}
    if silent := [each.role for each in this.workflow.reviewers if each.role not in stated]:
        return f"No verdict was stated by the {', '.join(silent)}. Start a new review."
    if opened.empty or (this.closed and this.closed.empty):
        return EMPTY
    if opened.unsent:
        return (
            "The change is too large to send whole, or a part of it may not be sent, "
            f"so nobody reviewed {_some(opened.unsent)}. "
            "Review it in pieces with --files, or list what needs no review under `exclude`."
        )
    if this.edited:
        return (
            f"{_some(tuple(this.edited))} changed while the reviewer could write there, so its "
            "verdict does not count. Look at the files, then submit for a new review."
        )
    if above := above_minor(review):
        return f"{count(above)} above minor and not settled."
    return ""


def _by_findings(review: Review) -> Ending:
    this = review.round
    if threshold := this.workflow.threshold:
        left = [
            each
            for each in review.findings
            if at_least(each.severity, threshold) and each.state not in ("fixed", "refuted")
        ]
        if fault := check_fault(review):
            return Ending("unresolved", fault)
        if left:
            return Ending("unresolved", f"{count(left)} left at {threshold} or above.")
        return Ending("converged", f"Nothing at {threshold} or above is left.")
    if this.workflow.confirmed_only:
        if standing := [each for each in review.findings if stands(each)]:
            return Ending("unresolved", f"{count(standing)} confirmed.")
        return Ending("approved", "No confirmed finding is left.")
    above = above_minor(review)
    if this.approved and above:
        why = f"The reviewer approved, but {count(above)} above minor and still open."
        return Ending("unresolved", why)
    if this.approved:
        return Ending("approved", "The reviewer approved.")
    raised = [each for each in review.findings if review.number in each.rounds]
    if raised and not above and all(each.withdrawn for each in raised):
        return Ending("approved", "Every finding was withdrawn.")
    remaining = [each for each in review.findings if each.remains]
    if review.mode == "report" and remaining:
        return Ending("unresolved", f"{count(remaining)} reported, and nothing was fixed.")
    declined = "the reviewer's findings were declined"
    if raised and all(each.remembered for each in raised):
        declined += " in earlier reviews"
    left_text = f"{count(remaining)} left" if remaining else declined
    return Ending("unresolved", f"Nothing changed in round {review.number}, and {left_text}.")


def stands(finding: Finding) -> bool:
    """Where only confirmed findings count, a person's skip or overruling unconfirms none."""
    if finding.state == "skipped":
        return bool(finding.latest("confirmed") or not finding.latest("uncertain", "duplicate"))
    if finding.state == "refuted":
        return bool(finding.latest("confirmed")) and not finding.withdrawn
    return True


def above_minor(review: Review) -> list[Finding]:
    return [each for each in review.findings if each.remains and each.severity != "minor"]


def check_fault(review: Review) -> str:
    """Where the check is strict, not even an old failure is excused."""
    latest = next((each.checks for each in reversed(review.rounds) if each.checks), ())
    failed = any(each.result in ("failed", "preexisting") for each in latest)
    if review.round.workflow.strict_check and failed:
        return "The project's check did not pass, so this round's findings need a person."
    return ""


def count(findings: list[Finding]) -> str:
    return "1 finding is" if len(findings) == 1 else f"{len(findings)} findings are"


def _some(paths: tuple[str, ...]) -> str:
    return ", ".join(paths[:5]) + (f" and {len(paths) - 5} more" if paths[5:] else "")
