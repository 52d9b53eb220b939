"""The built-in reviewer, with no model: ruff's findings, syntax errors and conflict markers."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from reviewtui.core import process
from reviewtui.core.agents.base import Agent, AgentSpec, Answer, Request
from reviewtui.core.review.file_kinds import is_prose, is_secret
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.review.model.events import Failure
from reviewtui.core.text.decode import is_utf8, source_text
from reviewtui.core.text.edit import Edit
from reviewtui.core.text.safe import some

NOTICE = (
    "lint is no AI review: it reports only ruff's findings, syntax errors and conflict markers, "
    "anywhere in the files under review."
)
_CRITICAL = re.compile(r"invalid-syntax|E9|F82[123]|F7|F50|PLE")
_MAJOR = re.compile(r"F(?!541)\d|B\d|BLE|E7(1[1-4]|22)|S\d|ASYNC|PLW|W605|DTZ|RUF00[689]")
_MARKERS = re.compile(rb"(?m)^(<{7}|={7}|>{7})(?: .*)?\r?$")
TIMEOUT = 30
_BATCH = 200
_LONGEST = 32 << 20
_CHECK = (
    "check",
    "--no-cache",
    "--no-fix",
    "--no-fix-only",
    "--force-exclude",
    "--output-format=json",
)

Finding = dict[str, Any]


def review(spec: AgentSpec, request: Request) -> Answer:
    """Answers in the same JSON as any other reviewer."""
    findings: list[Finding] = []
    python, others, unread = [], [], []
    for path in request.files:
        request.on_activity(f"checking {path}")
        if (data := _content(request.cwd, path)) is None:
            unread.append(path)
        elif source_text(data) in (None, ""):  # a picture, or nothing is left of it
            continue
        elif conflicts := _conflicts(path, data):
            findings += conflicts
        elif path.endswith((".py", ".pyi")) and is_utf8(data):
            python.append(path)
        else:
            others.append(path)
    for start in range(0, len(python), _BATCH):
        batch = python[start : start + _BATCH]
        done, listed = (_ruff(spec, request, batch, *more) for more in ((), ("--show-files",)))
        if done.code not in (0, 1):
            cause = f"ruff failed. Mend the project's ruff settings. It said: {done.output[:600]}"
            return Answer(done.output, failure=Failure("failed", cause))
        findings += _from_ruff(json.loads(done.stdout or b"[]"), request.cwd, python)
        # What the project's settings keep from ruff is still parsed.
        taken = set(os.fsdecode(listed.stdout).splitlines())
        others += [path for path in batch if os.path.join(request.cwd, path) not in taken]
    for path in others:
        check = request.syntax(path)
        if check and check.result == "failed":
            error = check.detail.removeprefix(f"{path}: ")
            line = re.search(r"(?:line |:)(\d+)", error)
            findings.append(
                _finding("critical", path, int(line[1]) if line else None, "Syntax error", error)
            )
        elif not (check and check.result == "passed") and not is_prose(path):
            unread.append(path)
    gap = _gap(sorted(unread), request.own_rules) if request.is_only_reader else ""
    return Answer(json.dumps(_reply(findings, gap), indent=1))


def _gap(unread: list[str], own_rules: tuple[str, ...]) -> str:
    """Why lint cannot approve, if it cannot."""
    remedy = "so it cannot approve. Name an AI reviewer with --reviewer"
    if own_rules:
        return f"The commits change lint's own rules in {own_rules[0]}, {remedy}."
    if not unread:
        return ""
    return f"lint has no checker for {some(unread)}, {remedy}, or install or configure a checker."


def _reply(findings: list[Finding], gap: str) -> dict[str, Any]:
    reply: dict[str, Any] = {"summary": NOTICE, "findings": findings}
    if not gap:
        return {"verdict": "findings" if findings else "approved", **reply}
    reply["not_examined"] = gap
    # With no verdict its findings can be fixed as usual, and still nothing leads to an approval.
    return reply if findings else {"complete": False, **reply}


def _content(cwd: str, path: str) -> bytes | None:
    """Empty for a link or a removed file. None for what cannot be read, such as a submodule."""
    full = os.path.join(cwd, path)
    if is_secret(path):
        return None
    if os.path.islink(full) or not os.path.exists(full):
        return b""
    try:
        with open(full, "rb") as file:
            return file.read(_LONGEST)
    except OSError:
        return None


def _ruff(spec: AgentSpec, request: Request, paths: list[str], *more: str) -> process.Finished:
    argv = [*spec.command, *_CHECK, *more, "--", *paths]
    return process.run(argv, request.cwd, request.timeout, cancel=request.cancel)


def replacement(
    ruff: str, root: str, claim: Claim, data: bytes, line: int | None, alone: bool, rank: int
) -> tuple[Edit, ...]:
    """ruff's fix for a finding in `data`, a later version of its file. Empty if there is none.

    If it was `alone` in its words and still is, it is known wherever its line has moved. `rank`
    counts the reports in the same words that come before it on its line.
    """
    path = claim.file or ""
    # An imported report may come from a run with other rules than the project's.
    rule = [f"--extend-select={claim.category}"] if claim.linter else []
    argv = [ruff, *_CHECK, *rule, f"--stdin-filename={path}", "-"]
    done = process.run(argv, root, TIMEOUT, data)
    reports = json.loads(done.stdout or b"[]") if done.code in (0, 1) else []
    same = [
        each
        for report in reports
        for each in _from_ruff([report], root, [path])
        if (each["category"], each["title"]) == (claim.category, claim.title)
    ]
    if not (alone and len(same) == 1):
        same = [each for each in same if each["line"] == line]
    return tuple(Edit(**each) for each in same[rank]["edits"]) if same[rank:] else ()


def _finding(severity: str, path: str, line: int | None, title: str, body: str) -> Finding:
    place = {"file": path, "line": line}
    return {"severity": severity, **place, "title": title, "body": body, "confidence": "confirmed"}


def _conflicts(path: str, data: bytes) -> list[Finding]:
    markers = list(_MARKERS.finditer(data))
    body = "Both sides of a merge are still in the file. Keep the right one and remove the markers."
    return [
        _finding(
            "critical", path, data.count(b"\n", 0, a.start()) + 1, "Unresolved merge conflict", body
        )
        for a, b, c in zip(markers, markers[1:], markers[2:], strict=False)
        if a[1][:1] + b[1][:1] + c[1][:1] == b"<=>"
    ]


def _from_ruff(reports: Iterable[Finding], cwd: str, asked: Sequence[str]) -> list[Finding]:
    from reviewtui.core.formats.tools.linter_json import ruff_edit  # slow to import

    # ruff prints a name that is not UTF-8 with replacement characters.
    paths = {os.fsencode(path).decode("utf-8", "replace"): path for path in asked}
    findings: dict[str, Finding] = {}
    for report in reports:
        shown = os.path.relpath(report["filename"], cwd)
        path, code = paths.get(shown, shown), report.get("code") or "invalid-syntax"
        fix = report.get("fix") or {}
        edits = [e._asdict() for each in fix.get("edits", []) if (e := ruff_edit(each, path))]
        if fix.get("applicability", "").lower() not in ("safe", "unsafe"):
            edits = []
        # One replacement can answer several reports, and one syntax error sets off many.
        key = json.dumps(edits or (path if code == "invalid-syntax" else [path, report]))
        if key in findings:
            findings[key]["body"] += f"\nLine {report['location']['row']}: {report['message']}"
            continue
        severity = (
            "critical" if _CRITICAL.match(code) else "major" if _MAJOR.match(code) else "minor"
        )
        body = f"ruff {code}" + (f": {report['url']}" if report.get("url") else "")
        suggestion = fix.get("message") or ""
        if fix.get("applicability", "").lower() == "unsafe":
            suggestion += " (ruff marks this fix as one that may change behaviour)"
        findings[key] = {
            **_finding(severity, path, report["location"]["row"], report["message"], body),
            "end_line": report["end_location"]["row"],
            "category": code,
            "suggestion": suggestion,
            "edits": edits,
        }
    return list(findings.values())


AGENT = Agent(review)
