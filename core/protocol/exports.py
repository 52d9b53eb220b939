"""A review as Markdown for a pull request, and as SARIF 2.1.0. `import` reads both back."""

import os
import re
from urllib.parse import quote

from reviewtui.core.protocol import summary
from reviewtui.core.protocol.documents import Document, Lines
from reviewtui.core.protocol.wording import flowed, one_line, place, safe
from reviewtui.core.review import status, trends
from reviewtui.core.review.state import Finding, Review

_LEVELS = {"critical": "error", "major": "warning", "minor": "note", "unclassified": "none"}
_MARKUP = re.compile(r"(?P<code>(?<!`)`[^`\n]+`(?!`))|[\\`*\[\]<>&|~#]|(?<![^\W_])_|_(?![^\W_])")
_COMPLETE = ("approved", "converged", "triage", "unresolved")


def _literal(text: str) -> str:
    """Text that Markdown shows as it is: inline code, but no HTML, link, image or emphasis."""
    text = _MARKUP.sub(lambda found: found["code"] or f"\\{found[0]}", text)
    return re.sub(r"(?m)^([ \t]*\d*)([-+=.)])", r"\1\\\2", text)


def _code(text: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def markdown(review: Review, lines: Lines, notes: list[str]) -> str:
    now = status.status(review)
    blocks = [f"# Review {review.short_id}: {now}"]
    lead = [*summary.opening(review), f"{summary.headline(review)} {status.reason(review) or ''}"]
    blocks += [_literal(flowed(each)) for each in lead]
    if review.outcome != "stale":
        rows = (
            f"| {t.number} | {t.new} | {t.fixed} | {t.open} | {summary.spent_text(t.spent)} |"
            for t in trends.tallies(review)
        )
        blocks.append(
            "\n".join(["| Round | New | Fixed | Open | Spent |", "|--:|--:|--:|--:|---|", *rows])
        )
        if covered := [f"{row.role}: {row.result}" for row in trends.coverage(review)]:
            blocks.append(_literal(f"Coverage: {'; '.join(covered)}."))
        blocks += [_literal(flowed(note)) for note in notes]
    for finding in summary.reported(review):
        blocks += _markdown_finding(finding, lines)
    if now in ("approved", "converged"):
        blocks.append("REVIEW_RESULT: approved")
    elif summary.reported(review):
        blocks.append("REVIEW_RESULT: findings")
    return "\n\n".join(blocks) + "\n"


def _markdown_finding(finding: Finding, lines: Lines) -> list[str]:
    claim = finding.claim
    blocks = [f"### {finding.n}. [{claim.severity}] {_literal(one_line(claim.title))}"]
    if claim.file:
        blocks.append(_code(place(claim.file, lines.get(finding.n, claim.line))))
    if claim.body:
        blocks.append(
            "\n".join(f"> {line}".rstrip() for line in _literal(safe(claim.body)).split("\n"))
        )
    details = {
        "Evidence": claim.evidence,
        "Suggestion": finding.suggestion or claim.suggestion,
        "State": f"{finding.state}. {finding.reason}" if finding.reason else finding.state,
        "Fix": finding.evidence or "",
    }
    return [*blocks, "\n".join(f"- {k}: {_literal(flowed(v))}" for k, v in details.items() if v)]


def sarif(review: Review, lines: Lines, version: str) -> Document:
    now = status.status(review)
    run = {
        "tool": {"driver": {"name": "reviewtui", "version": version}},
        "invocations": [{"executionSuccessful": now in _COMPLETE}],
        "results": [_result(each, lines) for each in summary.reported(review)],
        "properties": {"review": review.id, "status": now},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding, lines: Lines) -> Document:
    claim = finding.claim
    result: Document = {
        "ruleId": claim.category or "review",
        "level": _LEVELS[claim.severity],
        "message": {"text": f"{claim.title}\n\n{claim.body}".strip()},
        "properties": {
            "n": finding.n,
            "severity": claim.severity,
            "label": claim.label,
            "state": finding.state,
        },
    }
    if claim.severity == "unclassified":
        result["kind"] = "review"
    if claim.file:
        where: Document = {"artifactLocation": {"uri": quote(os.fsencode(claim.file))}}
        if line := lines.get(finding.n, claim.line):
            where["region"] = {"startLine": line}
        result["locations"] = [{"physicalLocation": where}]
    if not finding.remains:
        why = f"{finding.state}: {finding.reason}" if finding.reason else finding.state
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": why}]
    return result
