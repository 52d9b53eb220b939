"""A review as Markdown for a pull request, and as SARIF 2.1.0. `import` reads both back."""

import hashlib
import os
import re
from collections import Counter
from urllib.parse import quote

from reviewtui.core.protocol import summary
from reviewtui.core.protocol.documents import Document, Lines
from reviewtui.core.protocol.wording import flowed, one_line, place, safe
from reviewtui.core.review import round_stats, status
from reviewtui.core.review.state import Finding, Review

_LEVELS = {"critical": "error", "major": "warning", "minor": "note", "unclassified": "none"}
_MARKUP = re.compile(r"(?P<code>(?<!`)`[^`\n]+`(?!`))|[\\`*\[\]<>&|~#]|(?<![^\W_])_|_(?![^\W_])")
_COMPLETE = ("approved", "converged", "triage", "unresolved")
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# One rule for all: an alert keeps its rule, and a reviewer's category and severity may change.
_RULE = {
    "id": "review-finding",
    "shortDescription": {"text": "Code review finding"},
    "fullDescription": {"text": "A reviewer raised this finding, and it has not been settled."},
    "help": {"text": "Read the message, then fix, skip or refute the finding in reviewtui."},
}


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
            for t in round_stats.tallies(review)
        )
        blocks.append(
            "\n".join(["| Round | New | Fixed | Open | Spent |", "|--:|--:|--:|--:|---|", *rows])
        )
        if covered := [f"{row.role}: {row.result}" for row in round_stats.coverage(review)]:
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
    now, seen = status.status(review), Counter[str]()
    alerts: list[Document] = []
    others: list[Document] = []
    for finding in summary.reported(review):
        result = _result(finding)
        # One result without a location fails the whole upload.
        if file := finding.claim.file or next(iter(review.files), None):
            mark = _fingerprint(file, finding)
            seen[mark] += 1
            result["locations"] = [_location(file, finding, lines)]
            result["partialFingerprints"] = {"primaryLocationLineHash": f"{mark}:{seen[mark]}"}
        # Code scanning reads no suppressions: an alert closes when an upload lacks its result.
        (alerts if file and finding.remains else others).append(result)
    run = {
        "tool": {"driver": {"name": "reviewtui", "version": version, "rules": [_RULE]}},
        "invocations": [{"executionSuccessful": now in _COMPLETE}],
        "results": alerts,
        "properties": {"review": review.id, "status": now, "otherResults": others},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding) -> Document:
    claim = finding.claim
    result: Document = {
        "ruleId": _RULE["id"],
        "level": _LEVELS[claim.severity],
        "message": {"text": f"{claim.title}\n\n{claim.body}".strip()},
        "properties": {
            "n": finding.n,
            "severity": claim.severity,
            "label": claim.label,
            "state": finding.state,
            "category": claim.category,
            # How much of the location is the reviewer's. The rest is there because it must be.
            "scope": "change" if not claim.file else "line" if claim.line else "file",
        },
    }
    if claim.severity == "unclassified":
        result["kind"] = "review"
    if not finding.remains:
        why = f"{finding.state}: {finding.reason}" if finding.reason else finding.state
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": why}]
    return result


def _location(file: str, finding: Finding, lines: Lines) -> Document:
    claim, code = finding.claim, finding.anchor.code.split("\n")
    line = (claim.file and (lines.get(finding.n) or claim.line)) or 1
    region = {
        "startLine": line,
        "startColumn": 1,
        "endLine": line + len(code) - 1,
        "endColumn": len(code[-1].encode("utf-16-le", "replace")) // 2 + 1,
    }
    artifact = {"uri": quote(os.fsencode(file))}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _fingerprint(file: str, finding: Finding) -> str:
    """By the code where there is some, since that outlasts a moved line and a reworded title."""
    subject = "".join(finding.anchor.code.split()) or finding.claim.title
    return hashlib.sha256(f"{file}\0{subject}".encode("utf-8", "replace")).hexdigest()[:16]
