"""A review as JSON: the public form that `--json` prints and that lists are built from."""

from reviewtui.core.review.model.patch import Check, Patch
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.rules.spending import Spending, resets_at, spending
from reviewtui.core.review.rules.summary import Document, review_summary
from reviewtui.core.views import commit_messages, report, round_stats
from reviewtui.core.views.models import FindingView, ReviewView


def review_document(view: ReviewView) -> Document:
    review = view.review
    return {
        **review_summary(review),
        "summary": view.summary or None,
        "findings": [_finding(view, view.of(each)) for each in review.shown_findings],
        "rounds": [
            {"round": t.number, "new": t.new, "fixed": t.fixed, "open": t.open, **_spent(t.spent)}
            for t in round_stats.tallies(review)
        ],
        "usage": _spent(spending(review.calls)),
        "left_out": [*map(str, review.round.opened.left_out)] if review.rounds else [],
        "coverage": [row._asdict() for row in round_stats.coverage(review)],
        "warnings": view.notes,
        "limit_resets": resets_at(review) or None,
        "report": report.report(view),
        "changed_since_approval": list(view.changed_since_approval),
    }


def one_finding(view: ReviewView, n: int) -> Document:
    shown = _finding(view, view.of(view.review.finding(n)))
    return {**review_summary(view.review), "findings": [shown]}


def _spent(spent: Spending) -> Document:
    return {**spent._asdict(), "seconds": round(spent.seconds, 2)}


def _finding(whole: ReviewView, view: FindingView) -> Document:
    finding, claim, fix = view.finding, view.finding.claim, view.finding.fix
    skeptic, ruling = finding.verdict, finding.ruling
    return {
        "n": finding.n,
        "severity": claim.severity,
        "label": claim.label or None,
        "file": claim.file,
        "line": view.line,
        "title": claim.title,
        "body": claim.body,
        "state": finding.state,
        "deferred": finding.deferred,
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
        "skeptic": skeptic and skeptic.word,
        "ruling": ruling and ruling.word,
        "asked": [{"question": t.note, "answer": t.answer} for t in finding.answered("ask")],
        "raised_by_agents": list(finding.raisers),
        "group": finding.group or finding.n,
        "partial": finding.partial,
        "code_changed": finding.n in whole.code_changed,
        "advice": finding.advice and finding.advice._asdict(),
        "reproduction": finding.reproduction and _reproduction(whole, finding.reproduction),
        "preview": finding.preview and _with_diff(whole, finding.preview.patch),
        "undone_fixes": [_with_diff(whole, f.patch) for f in finding.fixes if f.stage == "undone"],
        "fix": fix
        and {
            "applied": bool(finding.applied),
            "evidence": finding.evidence,
            **_patch(fix.patch),
            "commit_message": commit_messages.of_fix(whole.review, fix),
            "attempts": sum(len(f.attempts) for f in finding.fixes if f.apply_when_ready),
            "proof": fix.proof and fix.proof._asdict(),
        },
    }


def _reproduction(view: ReviewView, test: Reproduction) -> Document:
    return {
        "result": test.result,
        "files": test.paths,
        "diff": view.diff_of(Patch(test.changes, test.by)),
        "output": test.output,
        "summary": test.summary,
        "on_base": test.on_base,
    }


def _with_diff(view: ReviewView, patch: Patch) -> Document:
    return {"diff": view.diff_of(patch), **_patch(patch)}


def _patch(patch: Patch) -> Document:
    return {
        "files": [change.path for change in patch.changes],
        "explanation": patch.explanation,
        "checks": [_check(each) for each in patch.checks],
    }


def _check(check: Check) -> Document:
    """Only a run of the project's check has a sandbox."""
    level = {"sandbox": check.sandbox} if check.sandbox else {}
    return {"name": check.name, "result": check.result, "detail": check.detail, **level}
