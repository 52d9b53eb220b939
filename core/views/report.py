"""A review told in plain text: its outcome, rounds, fixes, and what was not fixed and why."""

from collections import Counter
from collections.abc import Sequence

from reviewtui.core.protocol.text import duration, flowed, one_line, place, plural, safe
from reviewtui.core.review import round_stats, status
from reviewtui.core.review.approval import stands
from reviewtui.core.review.settings import CHECK
from reviewtui.core.review.spending import Spending, spending
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.views.json_output import Lines

_AXES = {
    "ja": ("基準", "スナップショット", "確認済み", "判定不能", "スキップ"),
    "en": ("baseline", "snapshot", "confirmed", "uncertain", "skipped"),
}


def headline(review: Review) -> str:
    now = status.status(review)
    return {
        "approved": "Approved.",
        "converged": "Converged.",
        "unresolved": f"Not an approval: it ended unresolved, in {review.settings.mode} mode.",
        "triage": "Findings await your decision.",
        "incomplete": "Incomplete: this is no approval.",
        "held": "Held: this is no approval yet.",
        "stale": "Stale: the code moved. A new review is needed.",
        "cancelled": "Cancelled.",
        "reviewing": "The review is under way.",
        "fixing": "Fixes or rulings are under way.",
    }[now]


def next_command(review: Review) -> str:
    short = review.short_id
    return {
        "triage": f"reviewtui fix|skip|refute N --review {short}, then reviewtui submit {short}",
        "incomplete": f"reviewtui retry {short}",
        "held": f"reviewtui resume {short} --continue",
        "reviewing": f"reviewtui wait {short}",
        "fixing": f"reviewtui wait {short}",
    }.get(status.status(review), "")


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
    cost = [] if spent.cost is None else [f"${spent.cost:.2f}{'+' * spent.partial}"]
    return [duration(spent.seconds), *tokens, *cost]


def opening(review: Review) -> list[str]:
    """The lines that a workflow's report must begin with."""
    now, style = status.status(review), review.settings.workflow.headline
    if now in status.WORKING or review.abandoned or style == "status":
        return []
    if style == "completeness":
        missing = flowed(" ".join(status.failures(review)))
        if review.phase == "reviewing" and not missing:
            missing = f"held in the review stage of round {review.number}"
        return [f"self_review: incomplete ({missing})" if missing else "self_review: complete"]
    if now not in ("approved", "unresolved"):
        return []
    language = review.settings.language.lower()
    words = _AXES["ja" if language.startswith(("ja", "日本")) else "en"]
    first = review.rounds[0]
    target = review.settings.target
    baseline, snapshot = target.base or "0" * 7, target.commit or first.opened.snapshot
    counts = Counter(f.roles[0] for f in reported(review) if f.state != "fixed" and stands(f))
    axes = [f"{each.role} {counts[each.role]}" for each in first.workflow.reviewers]
    if not any(each.needs_spec for each in first.workflow.reviewers):
        axes.append(f"contract {words[4]}")
    return [
        "PASS" if now == "approved" else "CHANGES_REQUIRED",
        f"{words[0]} {baseline[:7]} · {words[1]} {snapshot[:7]}",
        f"{words[2]}: {', '.join(axes)} · {words[3]}: {sum(map(_uncertain, review.findings))}",
    ]


def _uncertain(finding: Finding) -> bool:
    return finding.state == "skipped" and finding.history[-1].act == "uncertain"


def reported(review: Review) -> list[Finding]:
    """Where only confirmed findings count, the candidates that fell stay in the record alone."""
    if not review.settings.workflow.confirmed_only:
        return list(review.shown_findings)
    return [
        f
        for f in review.shown_findings
        if f.latest("confirmed") or f.remembered or f.rounds[0] > 1 or CHECK in f.roles
    ]


def report(review: Review, lines: Lines, notes: list[str]) -> str:
    settings = review.settings
    about = (
        f"Review {review.short_id} · {settings.kind} · {settings.workflow.name} · "
        f"{status.status(review)} · round {review.number}/{review.limits.rounds}"
    )
    if review.outcome == "stale":
        return f"{headline(review)}\n{about}\n"
    top = [*opening(review), headline(review), status.reason(review) or "", about]
    top.append(
        f"{settings.target.describe()} · {plural(len(review.files), 'file')} · "
        f"reviewer {review.agents.reviewer.label} · author {review.agents.author.label}"
    )
    findings = reported(review)
    groups = {
        "Fixed": [f for f in findings if f.state == "fixed"],
        "Not fixed": [f for f in findings if f.state not in ("fixed", "refuted")],
        "Refuted": [f for f in findings if f.state == "refuted"],
    }
    sections = {
        "": top,
        "Rounds": _rounds(review),
        "Coverage": [_coverage_row(row) for row in round_stats.coverage(review)],
        **{
            title: [line for each in group for line in _finding(each, lines)]
            for title, group in groups.items()
        },
        "Notes": notes,
        "Next": [next_command(review)],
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


def _finding(finding: Finding, lines: Lines) -> list[str]:
    claim = finding.claim
    marks = [
        finding.state,
        finding.evidence or "",
        *(["repeat"] if finding.is_repeat else []),
        claim.category,
    ]
    head = (
        f"{finding.n}. [{claim.severity}] {place(claim.file, lines.get(finding.n, claim.line))} "
        f"{one_line(claim.title)} ({', '.join(one_line(mark) for mark in marks if mark)})"
    )
    details = [finding.reason and f"Reason: {finding.reason}"]
    if finding.remains:
        suggestion = finding.suggestion or claim.suggestion
        evidence = claim.evidence and f"Evidence: {claim.evidence}"
        details = [claim.body, evidence, suggestion and f"Suggestion: {suggestion}", *details]
    details += [f"Raised again as: {each}" for each in finding.wordings]
    if finding.patch and (finding.applied or finding.patch.faults):
        checks = finding.patch.checks
        details.append(
            "Checks: " + ", ".join(dict.fromkeys(f"{c.name} {c.result}" for c in checks))
        )
        details += [c.detail for c in finding.patch.faults if "\n" in c.detail]
    return [head, *(f"   {line}" for text in details for line in text.splitlines())]


def _names(paths: Sequence[str]) -> str:
    return ", ".join(map(one_line, paths[:20])) + (" and more" if paths[20:] else "")


def notes(review: Review, changed_since_approval: Sequence[str]) -> list[str]:
    """What a reader should know besides the findings."""
    found = [*review.settings.notes, *round_stats.warnings(review)]
    if changed_since_approval:
        found.insert(0, f"Changed since the approval: {_names(changed_since_approval)}.")
    if review.rounds and (apart := review.round.opened.staged_apart):
        found.append(
            f"The staged version of {_names(apart)} is not the one that was reviewed. "
            "Run `git add` before you commit."
        )
    if (runs := [c for each in review.rounds for c in each.checks]) and runs[
        -1
    ].result == "preexisting":
        found.append("The project's check fails, as it did before the fixes.")
    for each in review.rounds:
        if each.closed and each.closed.stray:
            names = _names(each.closed.stray)
            found.append(f"Changed in round {each.number} by no recorded fix: {names}.")
            faults = (c for c in each.closed.checks if c.result == "failed")
            found += [f"  {check.name} failed: {flowed(check.detail)[:600]}" for check in faults]
    if review.rounds:
        gaps = () if review.round.workflow.per_class else review.round.answers
        found += [
            f"Not examined ({each.role}): {flowed(each.not_examined)[:600]}"
            for each in gaps
            if each.not_examined.strip(" .").lower() not in ("", "nothing", "none", "n/a")
        ]
        found += [
            f"Left out of the diff: {one_line(each)}" for each in review.round.opened.left_out
        ]
    if review.settings.workflow.strict_check and all(c.result == "unchecked" for c in runs):
        found.append("unchecked: the project's check has not been run in this review.")
    return found
