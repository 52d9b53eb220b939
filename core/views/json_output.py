"""A review as JSON: the public form that `--json` prints and that lists are built from."""

from collections import Counter
from typing import Any

from reviewtui.core.review.model.claim import SEVERITIES
from reviewtui.core.review.model.patch import Check, Patch
from reviewtui.core.review.model.review import RULINGS, SKEPTIC_VERDICTS, Review
from reviewtui.core.review.model.spending import Spending, spending
from reviewtui.core.review.rules import status
from reviewtui.core.review.rules.handover import resets_at
from reviewtui.core.views import report, round_stats
from reviewtui.core.views.models import FindingView, ReviewView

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
        "created": review.created,
        "updated": review.updated,
    }


def review_document(view: ReviewView) -> Document:
    review = view.review
    return {
        **review_summary(review),
        "findings": [_finding(view, view.of(each)) for each in review.shown_findings],
        "rounds": [
            {"round": t.number, "new": t.new, "fixed": t.fixed, "open": t.open, **_spent(t.spent)}
            for t in round_stats.tallies(review)
        ],
        "usage": _spent(spending(review.calls)),
        "left_out": list(review.round.opened.left_out) if review.rounds else [],
        "coverage": [row._asdict() for row in round_stats.coverage(review)],
        "warnings": view.notes,
        "limit_resets": resets_at(review) or None,
        "report": report.report(view),
        "changed_since_approval": list(view.changed_since_approval),
    }


def _spent(spent: Spending) -> Document:
    return {**spent._asdict(), "seconds": round(spent.seconds, 2)}


def _finding(whole: ReviewView, view: FindingView) -> Document:
    finding, claim, fix = view.finding, view.finding.claim, view.finding.fix
    skeptic, ruling = finding.latest(*SKEPTIC_VERDICTS), finding.latest(*RULINGS)
    return {
        "n": finding.n,
        "severity": claim.severity,
        "label": claim.label or None,
        "file": claim.file,
        "line": view.line,
        "title": claim.title,
        "body": claim.body,
        "state": finding.state,
        "reason": finding.reason or None,
        "confidence": claim.confidence,
        "category": claim.category or None,
        "evidence": claim.evidence or None,
        "suggestion": view.suggestion or None,
        "raised_by": list(finding.roles),
        "posted": claim.posting and {"author": claim.posting.author, "url": claim.posting.url},
        "rounds": list(finding.rounds),
        "repeat": finding.is_repeat,
        "raised_again_as": list(finding.wordings),
        "skeptic": skeptic and skeptic.act,
        "ruling": ruling and ruling.act,
        "raised_by_agents": list(whole.review.raisers(finding)),
        "group": finding.group or finding.n,
        "partial": finding.partial,
        "advice": finding.advice and finding.advice._asdict(),
        "preview": finding.preview
        and {"diff": whole.diff_of(finding.preview.patch), **_patch(finding.preview.patch)},
        "fix": fix
        and {
            "applied": bool(finding.applied) or fix.stage == "applied",
            "evidence": finding.evidence,
            **_patch(fix.patch),
            "attempts": len(whole.review.finding(finding.follows or finding.n).fixes),
            "proof": fix.proof and fix.proof._asdict(),
        },
    }


def _patch(patch: Patch) -> Document:
    return {
        "files": [change.path for change in patch.changes],
        "explanation": patch.explanation,
        "checks": [_check(each) for each in patch.checks],
    }


def _check(check: Check) -> Document:
    """Only a run of the project's check has a sandbox."""
    return {key: value for key, value in check._asdict().items() if value or key != "sandbox"}
