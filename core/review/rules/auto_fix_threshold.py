"""The gate: which findings an automatic mode takes up."""

from reviewtui.core.review.model.claim import at_least
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review


def admits(review: Review, finding: Finding) -> bool:
    return at_least(finding.severity, review.settings.gate)


def can_fix(review: Review, finding: Finding) -> bool:
    return bool(review.agents.author) or bool(finding.claim.edits)
