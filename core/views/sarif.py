"""A review as SARIF 2.1.0, which code scanning takes and `import` reads back."""

import hashlib
import os
from collections import Counter
from urllib.parse import quote

from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.views.models import ReviewView

_LEVELS = {"critical": "error", "major": "warning", "minor": "note", "unclassified": "none"}
_COMPLETE = ("approved", "converged", "triage", "unresolved")
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# One rule for all: an alert keeps its rule, and a reviewer's category and severity may change.
_RULE = {
    "id": "review-finding",
    "shortDescription": {"text": "Code review finding"},
    "fullDescription": {"text": "A reviewer raised this finding, and it has not been settled."},
    "help": {"text": "Read the message, then fix, skip or refute the finding in reviewtui."},
}


def sarif(view: ReviewView, version: str) -> Document:
    review, now, seen = view.review, view.status, Counter[str]()
    alerts: list[Document] = []
    others: list[Document] = []
    for finding, line in view.reported:
        result = _result(finding)
        # One result without a location fails the whole upload.
        if file := finding.claim.file or next(iter(review.files), None):
            mark = _fingerprint(file, finding)
            seen[mark] += 1
            result["locations"] = [_location(file, finding, line)]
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
    if test := finding.reproduction:
        result["properties"] |= {"reproduction": test.result, "onBase": test.on_base}
    if claim.severity == "unclassified":
        result["kind"] = "review"
    if not finding.remains:
        why = f"{finding.state}: {finding.reason}" if finding.reason else finding.state
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": why}]
    return result


def _location(file: str, finding: Finding, now_at: int | None) -> Document:
    claim, code = finding.claim, finding.anchor.code.split("\n")
    line = (claim.file and now_at) or 1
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
