"""The approval gate. No review becomes `approved` or `converged` anywhere else."""

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import at_least
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.message import NO_REASON, Message, say
from reviewtui.core.review.model.review import Review
from reviewtui.core.text.safe import some


def ending(review: Review) -> ev.Ended:
    """How the review ends if the code stays as it was last sent."""
    end = _by_findings(review)
    if end.outcome != "unresolved" and (why := obstacle(review)):
        return ev.Ended("unresolved", why)
    return end


def obstacle(review: Review) -> Message:
    """What no verdict and no decision on a finding can make up for, in any workflow."""
    this = review.round
    opened, stated = this.opened, {each.role for each in this.answers if not each.unstated}
    if silent := [each.role for each in this.workflow.reviewers if each.role not in stated]:
        return say("no_verdict", ", ".join(silent))
    if opened.empty or (this.closed and this.closed.empty):
        return say("empty")
    if opened.unsent:
        return say("unsent", some(opened.unsent))
    if this.edited:
        return say("edited", some(this.edited))
    if above := above_minor(review):
        return say("unsettled", count(above))
    return NO_REASON


def _by_findings(review: Review) -> ev.Ended:
    this = review.round
    if threshold := this.workflow.threshold:
        left = [
            each
            for each in review.findings
            if at_least(each.severity, threshold)
            and not (each.state in ("fixed", "refuted") or each.intended)
        ]
        if fault := check_fault(review):
            return ev.Ended("unresolved", fault)
        if left:
            return ev.Ended("unresolved", say("left_at_threshold", count(left), threshold))
        return ev.Ended("converged", say("converged", threshold))
    if this.workflow.confirmed_only:
        if standing := [each for each in review.findings if stands(each)]:
            return ev.Ended("unresolved", say("confirmed_left", count(standing)))
        return ev.Ended("approved", say("none_confirmed"))
    above = above_minor(review)
    if this.approved and above:
        return ev.Ended("unresolved", say("approved_but_open", count(above)))
    if this.approved:
        return ev.Ended("approved", say("approved"))
    raised = [each for each in review.findings if review.number in each.rounds]
    if raised and not above and all(each.withdrawn or each.intended for each in raised):
        any_intended = any(each.intended for each in raised)
        return ev.Ended(
            "approved", say("withdrawn_or_intended" if any_intended else "all_withdrawn")
        )
    remaining = [each for each in review.findings if each.remains]
    if review.mode == "report" and remaining:
        return ev.Ended("unresolved", say("reported_only", count(remaining)))
    if remaining:
        return ev.Ended("unresolved", say("unchanged_and_left", review.number, count(remaining)))
    earlier = raised and all(each.remembered for each in raised)
    return ev.Ended("unresolved", say("declined_earlier" if earlier else "declined", review.number))


def stands(finding: Finding) -> bool:
    """Where only confirmed findings count, a person's skip or overruling unconfirms none."""
    if finding.state == "skipped":
        doubted = finding.verdict and finding.verdict.word == "uncertain"
        fell = doubted or finding.decision.act == "duplicate"
        return finding.confirmed or not fell
    if finding.state == "refuted":
        return finding.confirmed and not finding.withdrawn
    return True


def above_minor(review: Review) -> list[Finding]:
    return [each for each in review.findings if each.remains and each.severity != "minor"]


def check_fault(review: Review) -> Message:
    """Where the check is strict, not even an old failure is excused."""
    latest = next((each.checks for each in reversed(review.rounds) if each.checks), ())
    failed = any(each.result in ("failed", "preexisting") for each in latest)
    if review.round.workflow.strict_check and failed:
        return say("check_not_passed")
    return NO_REASON


def count(findings: list[Finding]) -> str:
    return "1 finding is" if len(findings) == 1 else f"{len(findings)} findings are"
