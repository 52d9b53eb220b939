"""A review told in plain text: its outcome, rounds, fixes, and what was not fixed and why."""

from collections.abc import Container

from reviewtui.core.review.model.claim import Advice
from reviewtui.core.review.model.patch import Patch
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.spending import Spending, spending
from reviewtui.core.text.safe import duration, flowed, one_line, plural, safe
from reviewtui.core.views import commit_messages, round_stats
from reviewtui.core.views.models import FindingView, ReviewView


def spent_text(spent: Spending) -> str:
    tokens = "" if spent.tokens is None else f" · {spent.tokens:,} tokens"
    if spent.cost is None:
        cost = " · cost unknown" if spent.partial else ""
    else:
        cost = f" · ${spent.cost:.2f}" + (" (partial)" if spent.partial else "")
    return duration(spent.seconds) + tokens + cost


def spent_briefly(spent: Spending) -> list[str]:
    """Time, tokens and cost, as far as they are known. A + marks a cost that is only a part."""
    tokens = [] if spent.tokens is None else [f"{spent.tokens / 1000:,.1f}k tok"]
    cost = [] if spent.cost is None else [f"${spent.cost:.2f}{'+' if spent.partial else ''}"]
    return [duration(spent.seconds), *tokens, *cost]


def report(view: ReviewView) -> str:
    review, settings, standing = view.review, view.review.settings, view.standing
    about = (
        f"Review {review.short_id} · {settings.kind} · {settings.workflow.name} · "
        f"{view.status} · round {review.number}/{review.limits.rounds}"
    )
    if review.outcome == "stale":
        return f"{standing.headline}\n{about}\n"
    top = [*view.opening, standing.headline, view.reason, about]
    top.append(
        f"{settings.target.describe()} · {plural(len(review.files), 'file')} · "
        f"reviewer {view.reviewers} · author {review.agents.author.label}"
    )
    sections = {
        "": top,
        "The reviewer's summary": view.summary.splitlines(),
        "Rounds": _rounds(review),
        "Coverage": [_coverage_row(row) for row in round_stats.coverage(review)],
        **{
            title: [line for each in group for line in _finding(each, view.code_changed)]
            for title, group in view.sections.items()
        },
        "Notes": view.further_notes,
        "Next": [standing.command],
    }
    blocks = (
        "\n".join([title, *(f"  {line}" for line in body)] if title else filter(None, body))
        for title, body in sections.items()
        if any(body)
    )
    return safe("\n\n".join(blocks)) + "\n"


def _rounds(review: Review) -> list[str]:
    rows = [
        f"{t.number}: {t.new} new, {t.fixed} fixed, {t.open} open · {spent_text(t.spent)}"
        for t in round_stats.tallies(review)
    ]
    return [*rows, f"in all: {spent_text(spending(review.calls))}"] if len(rows) > 1 else rows


def _coverage_row(row: round_stats.Coverage) -> str:
    numbers = f" ({', '.join(map(str, row.findings))})" if row.findings else ""
    examined = row.examined and f" · examined: {flowed(row.examined)}"
    missed = row.not_examined and f" · not examined: {flowed(row.not_examined)}"
    return f"{row.role}: {row.result}{numbers}{examined}{missed}"


def advice_lines(advice: Advice) -> list[str]:
    plan = [f"Plan: {advice.plan}"] if advice.plan else []
    said = f"Advice: {advice.action} ({advice.decision}). {advice.reason}"
    return [said, *plan, *(f"Or: {each}" for each in advice.alternatives)]


def one_finding(view: ReviewView, n: int) -> str:
    """All of a finding, whatever has become of it: its words, its history, its test and its fix."""
    finding = view.review.finding(n)
    history = (
        f"  {e.by}: {e.act}" + (e.detail and f": {flowed(e.detail)}") for e in finding.history
    )
    blocks = [_finding(view.of(finding), view.code_changed, whole=True), ["History", *history]]
    if (test := finding.reproduction) and not finding.fix:  # a fix's diff holds its test
        blocks.append(["Its test", view.diff_of(Patch(test.changes, test.by)), test.output])
    if fix := finding.fix or finding.preview:
        blocks.append([commit_messages.of_fix(view.review, fix), view.diff_of(fix.patch)])
    parts = [f"Review {view.review.short_id}", *("\n".join(block) for block in blocks)]
    return safe("\n\n".join(parts))


def _finding(view: FindingView, code_changed: Container[int], whole: bool = False) -> list[str]:
    finding, claim = view.finding, view.finding.claim
    marks = [
        finding.state,
        finding.evidence or "",
        *(["repeat"] if finding.is_repeat else []),
        *(["partial"] if finding.partial else []),
        "needs your answer" if finding.question else "",
        "code changed" if finding.n in code_changed and finding.undecided else "",
        f"same cause as {finding.group}" if finding.group not in (0, finding.n) else "",
        claim.category,
    ]
    head = (
        f"{finding.n}. [{claim.severity}] {view.place} "
        f"{one_line(claim.title)} ({', '.join(one_line(mark) for mark in marks if mark)})"
    )
    details = [finding.reason and f"Reason: {finding.reason}"]
    if finding.remains or whole:
        details = [claim.body, *(f"{k}: {v}" for k, v in view.details.items()), *details]
        details += advice_lines(finding.advice) if finding.advice else []
    details.append(view.test_line and f"Test: {view.test_line}")
    details += [f"Raised again as: {each}" for each in finding.wordings]
    if view.fix:
        checks = view.fix.patch.checks
        details.append(
            "Checks: " + ", ".join(dict.fromkeys(f"{c.name} {c.result}" for c in checks))
        )
        details += [c.detail for c in view.fix.patch.faults if "\n" in c.detail]
        details += [f"Proof: {view.fix.proof.reason}"] if view.fix.proof else []
    return [head, *(f"   {line}" for text in details for line in text.splitlines())]
