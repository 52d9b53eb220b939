"""A review's status, its reason, and its exit code."""

from collections.abc import Mapping
from typing import Any, Literal

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Severity, at_least
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import KINDS
from reviewtui.core.review.rules.scheduler import pending

Status = ev.Outcome | Literal["triage", "incomplete", "held", "reviewing", "fixing"]
WORKING = ("reviewing", "fixing")
NEEDS_PERSON = ("triage", "held", "incomplete")
UNFINISHED = (*WORKING, *NEEDS_PERSON)
GONE = "gone"
EXIT_CODES: dict[str, int] = {
    "approved": 0,
    "converged": 0,
    "triage": 1,
    "unresolved": 1,
    "incomplete": 3,
    "stale": 3,
    "cancelled": 3,
    "held": 4,
}


def status(review: Review) -> Status:
    if review.outcome and review.abandoned:
        return review.outcome
    if work := pending(review):
        return "reviewing" if all(KINDS[each.kind].reading for each in work) else "fixing"
    if failures(review):
        return "incomplete"
    if review.hold:
        return "held"
    return review.outcome or "triage"


def of_summary(summary: Mapping[str, Any]) -> str:
    """The status to show in a list. Nobody can decide on a review whose worktree is gone."""
    now: str = summary["status"]
    return GONE if summary.get("checkout_gone") and now in NEEDS_PERSON else now


def to_decide(review: Review) -> int:
    """How many findings wait for a person now, whatever work is under way on others."""
    if review.phase != "deciding" or review.automatic or review.outcome:
        return 0
    return sum(each.undecided and not each.task for each in review.findings)


def failures(review: Review) -> list[str]:
    """What `retry` would redo, each with its cause and remedy."""
    found = [review.stall.message] if review.stall else []
    for miss in review.round.failed if review.rounds else ():
        agent = review.agent_of(miss.role).label
        who = agent if miss.role == "reviewer" else f"{miss.role} ({agent})"
        found.append(f"No review from {who} in round {review.number}: {miss.failure.message}")
    found += [
        f"Finding {each.findings[0]}, {each.kind} in round {review.number}: {each.failure.message}"
        for each in sorted(review.failed, key=lambda task: task.findings)
        if each.failure
    ]
    return found


def reason(review: Review) -> str | None:
    now = status(review)
    if now == "incomplete":
        return "\n".join(failures(review))
    if now == "held" and review.hold:
        return str(review.hold.reason)
    return None if now in WORKING else str(review.reason) or None


def exit_code(review: Review, fail_on: Severity | None = None) -> int:
    code = EXIT_CODES.get(status(review), 0)
    if code != 1 or fail_on is None:
        return code
    return int(
        any(
            each.remains and (each.severity == "unclassified" or at_least(each.severity, fail_on))
            for each in review.findings
        )
    )
