"""What has come back for a person, once the work that they asked for has settled."""

from typing import Literal, NamedTuple

from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review

Kind = Literal["flagged", "question", "ruling", "unfixed"]
_UNFIXED = ("dropped", "already_there", "no_change", "conflict", "stale_preview")
_RULED = ("restate", "compromise", "said_to_be_intended", "no_rebuttal", "author_objects")


class Need(NamedTuple):
    kind: Kind
    n: int
    occasion: str  # differs when the same finding needs the person anew

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.n}:{self.occasion}"


def needs(review: Review) -> list[Need]:
    return [need for need in map(_need, review.shown_findings) if need]


def _need(finding: Finding) -> Need | None:
    fix, why = finding.chosen_fix, finding.why.kind
    attempt = f"{fix.id}.{len(fix.attempts)}" if fix else ""
    if finding.state == "flagged":
        return Need("flagged", finding.n, attempt)
    if not finding.undecided:
        return None
    if why == "no_change_because":
        return Need("question", finding.n, attempt)
    if why in _UNFIXED:
        return Need("unfixed", finding.n, attempt)
    return Need("ruling", finding.n, str(finding.decision.id)) if why in _RULED else None
