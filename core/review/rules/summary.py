"""A review in brief: what the ledger keeps for lists, and what every JSON output begins with."""

from collections import Counter
from typing import Any

from reviewtui.core.review.model.claim import SEVERITIES
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import status

SCHEMA = 1
Document = dict[str, Any]


def review_summary(review: Review) -> Document:
    settings = review.settings
    remaining = Counter(each.severity for each in review.shown_findings if each.remains)
    return {
        "schema": SCHEMA,
        "id": review.id,
        "kind": settings.kind,
        "workflow": settings.workflow.name,
        "mode": settings.mode,
        "status": status.status(review),
        "reason": status.reason(review),
        "round": review.number,
        "max_rounds": review.limits.rounds,
        "target": settings.target.kind,
        "pull_request": settings.target.pull or None,
        "base": review.base,
        "branch": settings.branch,
        "checkout": settings.checkout,
        "files": list(review.files),
        **{role: agent.label if agent else None for role, agent in review.agents._asdict().items()},
        "reviewers": [each.label for each in review.reviewers if each],
        "total": len(review.shown_findings),
        "remaining": {severity: remaining[severity] for severity in SEVERITIES},
        "to_decide": status.to_decide(review),
        "created": review.created,
        "updated": review.updated,
    }
