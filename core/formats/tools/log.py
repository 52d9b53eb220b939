"""What compilers and linters print for people: `file:line:column: level: message` and its kin.

One scanner reads them all, since a project's lint script often runs several tools in a row.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from reviewtui.core.formats import limits
from reviewtui.core.formats.severity import take_rating
from reviewtui.core.formats.source import Source
from reviewtui.core.formats.tools import log_lines as kinds
from reviewtui.core.formats.tools.diagnostic import diagnostic
from reviewtui.core.formats.verdicts import VERDICT_LINE, amended, tool_report
from reviewtui.core.review.model.claim import Claim, Reading

_SIGN = re.compile(r"\d[:,]\d|\d\)?:|error: |[Pp]assed!|Success: |Found \d|failed|Oops!")


@dataclass
class _Entry:
    parts: dict[str, str | None]
    below: list[str] = field(default_factory=list)  # excerpts, notes and help


class _Scan:
    def __init__(self, lines: Sequence[str]) -> None:
        self.entries: list[_Entry] = []
        self.failures: list[str] = []
        self.stops: list[str] = []
        self.other: list[str] = []
        self.tallied = 0
        self.clean = False
        self._open: _Entry | None = None
        self._file: str | None = None
        for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
            if not (self._layout(above, line, below) or self._remark(line)):
                self._continue(line, below)

    def _layout(self, above: str, line: str, below: str) -> bool:
        """Takes a line that is a diagnostic, or a part of one's heading."""
        if (arrow := kinds.ARROW.fullmatch(below)) and (said := kinds.ABOVE_ARROW.fullmatch(line)):
            self._add(said.groupdict() | arrow.groupdict(), f"{line}\n{below}")
        elif kinds.ARROW.fullmatch(line) and kinds.ABOVE_ARROW.fullmatch(above):
            pass
        elif self._file and (row := _first(kinds.ROWS, line)):
            self._add(row.groupdict() | {"file": self._file}, line)
        elif _first(kinds.ROWS, below) and (heading := kinds.FILE_HEADING.fullmatch(line)):
            self._file = heading["file"]
        elif kinds.ASIDE.fullmatch(line):
            self._open = None
        elif found := _first(kinds.DIAGNOSTICS, line):
            self._add(found.groupdict(), line)
        else:
            return False
        return True

    def _remark(self, line: str) -> bool:
        """Takes a line about the run as a whole."""
        if tally := kinds.TALLY.fullmatch(line):
            self.tallied += int(tally[tally.lastindex or 0])
        elif kinds.CLEAN.fullmatch(line):
            self.clean = True
        elif kinds.STOPPED.fullmatch(line):
            self.stops.append(line)
        elif kinds.FAILURE.fullmatch(line):
            self.failures.append(line)
        elif not VERDICT_LINE.fullmatch(line):
            return False
        self._open = None
        return True

    def _continue(self, line: str, below: str) -> None:
        if not line:
            self._file = None
            self._open = self._open if below.startswith(" ") or below[:1].isdigit() else None
        (self._open.below if self._open else self.other).append(line)

    def _add(self, parts: dict[str, str | None], written: str) -> None:
        if self.entries and _explains(parts, self.entries[-1].parts):
            self.entries[-1].below.append(written)
        else:
            self.entries.append(_Entry(parts))
            limits.check_findings(len(self.entries))
        self._open = self.entries[-1]


def read_log(source: Source) -> Reading | None:
    if not _SIGN.search(source.text):
        return None
    limits.check(source.text.count("\n"), limits.MAX_MARKDOWN_LINES, "lines of prose")
    lines = [line.rstrip() for line in source.text.strip("\n").split("\n")]
    if kinds.is_prose(lines):
        return None
    scan = _Scan(lines)
    rest = "\n".join(scan.other).strip()
    if not any(e.parts.get(key) for e in scan.entries for key in ("level", "rule", "column")):
        return None if scan.entries or source.from_agent else _without_findings(scan, rest)
    claims = [_claim(entry) for entry in scan.entries]
    beside = source.guess(rest) if rest else Reading("unreadable")
    reading = tool_report([*claims, *beside.claims], _failures(scan, claims))
    harmless = all(claim.severity == "minor" for claim in reading.claims)
    if harmless and (scan.clean or beside.outcome == "clean") and not source.from_agent:
        return amended(reading, "approved", reading.claims)
    # These lines are no verdict of an agent's.
    return reading._replace(verdict=None) if source.from_agent else reading


def _without_findings(scan: _Scan, rest: str) -> Reading | None:
    """A run passes only on the tool's own word, with nothing else beside it but its warnings."""
    if scan.failures and (scan.clean or scan.stops or scan.tallied or _names_a_tool(scan)):
        return tool_report([], [*scan.failures, " ".join(rest.split())[:400]])
    unknown = [line for line in scan.other if line and not line.startswith(("warning: ", " "))]
    return tool_report([]) if scan.clean and not (unknown or scan.stops or scan.tallied) else None


def _names_a_tool(scan: _Scan) -> bool:
    """A bare `error:` or a traceback may as well be the end of an agent's review."""
    return any(not line.startswith(("error: ", "Traceback")) for line in scan.failures)


def _failures(scan: _Scan, claims: Sequence[Claim]) -> list[str]:
    if scan.failures:
        return scan.failures
    if scan.tallied > len(claims):
        return [f"It found {scan.tallied} problems, but the text holds only {len(claims)}."]
    explained = any(claim.severity != "minor" and claim.label != "warning" for claim in claims)
    return [] if explained else scan.stops


def _first(patterns: Sequence[re.Pattern[str]], line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(line) for pattern in patterns)), None)


def _explains(note: dict[str, str | None], before: dict[str, str | None]) -> bool:
    """Whether a note belongs to the diagnostic before it. One that names a rule stands alone."""
    message = note["message"] or ""
    if note.get("level") != "note" and not ("cell" in note and message.startswith("help: ")):
        return False
    if note.get("rule") or kinds.TRAILING_RULE.search(message):
        return False
    if (note["file"], note["line"]) == (before["file"], before["line"]):
        return True
    return before.get("level") != "note" and bool(note.get("column") or message.endswith(" here"))


def _claim(entry: _Entry) -> Claim:
    parts, (wrapped, below) = entry.parts, _unwrapped(entry.below)
    message = " ".join([parts["message"] or "", *wrapped])
    rule = parts.get("rule") or parts.get("name")
    if not rule and parts.get("level") and (tag := kinds.TRAILING_RULE.search(message)):
        message, rule = message[: tag.start()], tag[1] or tag[2]
    level = (parts.get("level") or "").rpartition(" ")[2]
    if not (level or rule) and (rated := take_rating(message))[0]:
        level, message = rated[0].label, rated[1].strip(" :") or message
    cell = parts.get("cell")
    line = None if cell else parts["line"]
    claim = diagnostic(message, parts["file"], line, parts.get("end"), level, rule)
    return claim._replace(
        body="\n".join(below).strip("\n"),
        evidence=f"It is in cell {cell}, line {parts['line']}." if cell else "",
    )


def _unwrapped(below: list[str]) -> tuple[list[str], list[str]]:
    """`mypy --pretty` wraps its message, and then shows the indented code with carets under it."""
    count = next((n for n, line in enumerate(below) if line.startswith("    ")), 0)
    if below[count + 1 :] and kinds.CARETS.fullmatch(below[count + 1]) and all(below[:count]):
        return below[:count], below[count:]
    return [], below
