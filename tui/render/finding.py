"""A finding: its row in the table, and its page."""

import os
from collections.abc import Iterable
from functools import lru_cache

from textual.strip import Strip

from reviewtui.core.engine import queries
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.protocol.text import flowed
from reviewtui.core.review.events import PERSON
from reviewtui.core.review.fixes import Fix
from reviewtui.core.review.patches import Check
from reviewtui.core.review.settings import CHECK, IMPORTED
from reviewtui.core.review.state import RULINGS, SKEPTIC_VERDICTS, Finding, Review
from reviewtui.core.review.tasks import TASKS
from reviewtui.core.views.models import FindingView
from reviewtui.tui import theme
from reviewtui.tui.layout import Lines, Pen, Span, tail
from reviewtui.tui.render import code

AROUND = 3
LAST_LINES = 5  # of a failed check, which fit under the title in a narrow pane
_diff = lru_cache(maxsize=8)(queries.patch_diff)


def mark_of(finding: Finding) -> theme.Mark:
    asking = finding.state in ("open", "excluded") and finding.todo in TASKS
    return theme.ASKING if asking else theme.STATES[finding.state]


def row(pen: Pen, finding: Finding, digits: int, cursor: bool, marked: bool) -> Strip:
    claim, (word, tone) = finding.claim, theme.SEVERITIES[finding.severity]
    quiet = "" if finding.remains else "faint"
    left = [
        ("▶" if cursor else " ", "info"),
        ("◆" if marked else " ", "accent"),
        (f"{finding.n:>{digits}} ", "" if cursor else "faint"),
        mark_of(finding),
        (f" {word:<5} ", quiet or tone),
        ("↻ " if finding.is_repeat else "", "accent"),
        (flowed(claim.title[:400]), quiet),
    ]
    columns = []
    if pen.width >= 52:
        room = pen.width // 4
        path = claim.file or ""
        columns.append(tail(path if pen.width >= 100 else os.path.basename(path), room))
    evidence = finding.evidence if finding.state == "fixed" else None
    if pen.width >= 78:
        columns.append(f"{evidence or finding.state:<9}")
    elif evidence:
        columns.append(evidence)
    right = [(" " + "  ".join(columns) + " ", "faint")] if columns else []
    return pen.row(left, right, "cursor" if cursor else "")


def raised_by(review: Review, finding: Finding) -> str:
    def name(role: str) -> str:
        agent = review.agent_of(role).label
        return (
            role
            if role in (IMPORTED, CHECK, PERSON)
            else agent
            if role == "reviewer"
            else f"{role} ({agent})"
        )

    return ", ".join(map(name, finding.roles))


def page(pen: Pen, workspace: Workspace, review: Review, finding: Finding) -> Lines:
    claim, mark = finding.claim, mark_of(finding)
    excerpt = queries.excerpt(workspace, review, finding, AROUND)
    yield from pen.wrapped([(flowed(claim.title[:2000]), "bold")])
    view = FindingView(finding, excerpt.focus[0] if excerpt else claim.line)
    yield from pen.pair([(view.place, "info")], _facts(review, finding))
    if doing := TASKS.get(finding.todo or ""):
        yield from pen.quote(f"{doing.doing.capitalize()}.\n{finding.note}", mark.role)
    elif finding.history[-1].act == "flagged" and finding.patch and finding.patch.faults:
        keys = f"{pen.key('keep')} keeps it, {pen.key('undo')} drops it."
        yield from pen.quote(f"Its fix failed a check: {keys}", mark.role)
    elif finding.reason:
        yield from pen.quote(finding.reason, "bad" if finding.failure else mark.role)
    if finding.patch and finding.remains and not doing:
        yield from _end_of_output(pen, finding.patch.faults)
    if finding.failure and finding.failure.message != finding.reason:
        yield from pen.quote(finding.failure.message, "bad")
    if finding.history[-1].act == "answer":
        yield from pen.quote(f"{finding.history[-1].by}: {finding.history[-1].text}", "accent")
    if claim.body and claim.body != claim.title:
        yield pen.blank()
        yield from pen.prose(claim.body)
    if view.fix:
        yield from _fix(pen, workspace, view.fix)
    if excerpt:
        title = "Code" if excerpt.current else "Code as reviewed (the file is gone)"
        yield from pen.heading(title) if finding.patch or not excerpt.current else [pen.blank()]
        yield from code.excerpt(pen, claim.file or "", excerpt)
    yield from _sections(pen, finding)
    yield from _history(pen, finding)


def _facts(review: Review, finding: Finding) -> list[Span]:
    claim = finding.claim
    label = f" ({claim.label})" if claim.label.lower() not in ("", claim.severity) else ""
    rest = (
        finding.state,
        finding.evidence,
        claim.confidence == "plausible" and "plausible",
        claim.category,
        finding.is_repeat and ("remembered" if finding.remembered else "repeat"),
        raised_by(review, finding),
    )
    return [
        (claim.severity + label, theme.SEVERITIES[claim.severity].role),
        ("".join(f" · {each}" for each in rest if each), "faint"),
    ]


def _output(check: Check) -> str:
    return "" if check.result == "passed" else check.detail.partition("\n")[2].strip()


def _end_of_output(pen: Pen, faults: Iterable[Check]) -> Lines:
    """A run says why it failed at its end, so that comes before anything long."""
    if output := next(filter(None, map(_output, faults)), ""):
        filled = "\n".join(line for line in output.split("\n") if line.strip())
        lines = list(pen.prose(filled, lead=[("▎", "bad"), (" ", "")], bar=True))
        if len(lines) > LAST_LINES:
            yield pen.row([("▎", "bad"), (" … all of it is under the fix", "faint")])
        yield from lines[-LAST_LINES:]


def _fix(pen: Pen, workspace: Workspace, fix: Fix) -> Lines:
    patch, title = fix.patch, "Fix" if fix.stage == "applied" else "Fix, not in the tree"
    yield from pen.heading(
        f"{title}, {fix.evidence}" if fix.evidence else title, [(patch.by, "faint")]
    )
    yield from _checks(pen, patch.faults)
    yield from code.diff(pen, _diff(workspace.ledger, patch._replace(checks=())))
    yield pen.blank()
    yield from _checks(pen, [each for each in patch.checks if each not in patch.faults])
    if patch.explanation:
        yield from pen.quote(patch.explanation, "rule")
    for check in patch.checks:
        if output := _output(check):
            yield from pen.heading(f"Output of {check.name}")
            yield from pen.prose(output, "faint")


def _checks(pen: Pen, checks: Iterable[Check]) -> Lines:
    for check in checks:
        symbol, role = theme.CHECKS[check.result]
        first = check.detail.partition("\n")[0]
        spans = [(f"{check.name} {check.result}", role), (first and f": {first}", "faint")]
        yield from pen.wrapped(spans, [(f"{symbol} ", role)])


def _sections(pen: Pen, finding: Finding) -> Lines:
    claim = finding.claim
    ready = "It comes with a ready replacement." if claim.edits and not finding.applied else ""
    sections = {
        "Evidence": claim.evidence,
        "Raised again as": "\n\n".join(finding.wordings),
        "Revised suggestion": finding.suggestion,
        "Suggestion": f"{claim.suggestion}\n{ready}".strip(),
    }
    for title, acts in (("Skeptic", SKEPTIC_VERDICTS), ("Ruling", RULINGS), ("Answer", ["answer"])):
        entry = finding.latest(*acts)
        if entry and entry is not finding.history[-1]:  # else it stands at the top
            sections[title] = entry.text
    for title, text in sections.items():
        if text:
            yield from pen.heading(title)
            yield from pen.prose(text)


def _history(pen: Pen, finding: Finding) -> Lines:
    if len(finding.story) < 2:
        return
    yield from pen.heading("History")
    for entry in finding.story:
        text = flowed(entry.text[:300]) + "…" * (len(entry.text) > 300)
        spans = [(f"{entry.by} ", "bold"), (entry.act, ""), (text and f": {text}", "faint")]
        symbol, role = theme.STATES[entry.state]
        yield from pen.wrapped(spans, [(f"r{entry.round} ", "faint"), (f"{symbol} ", role)])
