"""What a run of the project's check means, beside a run without the fix."""

import re
from collections import Counter
from typing import NamedTuple

from reviewtui.core.review.model.patch import PROJECT_CHECK, Check

SHOWN_OUTPUT = 3000
_FAILURE = re.compile(
    r"\b(FAIL(ED)?|ERROR|not ok|\w*(Error|Exception)|error|panic(ked)?|[Ff]atal|Segmentation)\b"
    r"|[✗✕×✖●]|\w\.\w+[:(]\d|^E {3}|^\d+\) "
)
# What differs between two runs that fail alike: times, line numbers, addresses and counters.
_NOISE = re.compile(
    r"\d[\d.,]* ?(?:[mµn]?s|sec\w*|min\w*|%)(?!\w)|\d+:\d\d:\d\d[\d.]*|\d{4}-\d\d-\d\d|0x[0-9a-f]+"
    r"|(?<=\w)[:(]\d+(?:[:,]\d+)?|(?<=line )\d+|(?<=duration_ms)\W+[\d.]+|(?<=^not ok )\d+|^\d+ *\|"
    r"|(?:/private)?/(?:tmp|var/folders)/[^\s'\"]*|(?<=' \()\d+(?=\))"
)
_KINDS = {
    "failed": "failed|failing|failures?|errors?|problems?|fail",
    "passed": "passed|passing|pass",
    "skipped": "skipped|skip|pending|ignored|deselected|xfailed|expected failures",
    "ran": "tests?|examples?",
}
_TALLIES = {
    kind: re.compile(
        rf"(?<![\w:.-])(\d+) (?:{words})\b(?![:=])|\b(?:{words})=(\d+)|^[#ℹ] (?:{words}) +(\d+)$"
    )
    for kind, words in _KINDS.items()
}
_NAMES_A_TEST = re.compile(r"^(FAIL(ED)?|ERROR)[: ](?!\()|::|\w\.\w+[:(]\d|^E {3}|\w*Error:")


class Run(NamedTuple):
    code: int | None  # None: it gave no result
    about: str
    output: str
    sandbox: str = ""  # the level of its confinement


class Report(NamedTuple):
    lines: Counter[str]
    tallies: Counter[str]

    @property
    def executed(self) -> int:
        counted = self.tallies["passed"] + self.tallies["failed"]
        return (
            counted if "passed" in self.tallies else self.tallies["ran"] - self.tallies["skipped"]
        )


def read(output: str) -> Report:
    report = Report(Counter(), Counter())
    for line in filter(None, map(str.strip, output.splitlines())):
        line = line[:1000]
        found = [
            (kind, int("".join(groups)[:12]))
            for kind, pattern in _TALLIES.items()
            for groups in pattern.findall(line)
        ]
        if found and not _NAMES_A_TEST.search(line):
            for kind, number in found:
                report.tallies[kind] += number
        else:
            report.lines[_NOISE.sub(":0", line).strip("=_- ")] += 1
    return report


def fails_alike(before: Run, after: Run) -> bool:
    """Whether `after` fails in no way that `before` did not, and got no less far."""
    if not after.code or after.code != before.code or not 0 < after.code < 128:
        return False
    old, new = read(before.output), read(after.output)
    if not (old.tallies["failed"] and new.tallies["failed"]):
        return old == new  # with no count to go by, any difference may be a new failure
    return (
        new.tallies["failed"] <= old.tallies["failed"]
        and (new.executed >= old.executed or not ("passed" in old.tallies or "ran" in old.tallies))
        and not any(map(_FAILURE.search, new.lines - old.lines))
    )


def verdict(after: Run, before: Run | None) -> Check:
    """Only the very same failure is excused. With no run to compare with, none is."""
    shown = after.output[-SHOWN_OUTPUT:].strip()
    failed = Check(PROJECT_CHECK, "failed", f"{after.about}\n{shown}", after.sandbox)
    if after.code == 0:
        was = read(before.output) if before else None
        counted = was and ("passed" in was.tallies or "ran" in was.tallies)
        if was and counted and (now := read(after.output).executed) < was.executed:
            about = f"{after.about}, but ran {now} tests where it had run {was.executed}"
            return failed._replace(detail=f"{about}\n{shown}")
        return failed._replace(result="passed", detail=after.about)
    if before and fails_alike(before, after):
        detail = f"{after.about}, as it did before\n{shown}"
        return failed._replace(result="preexisting", detail=detail)
    return failed


def remedy(sandbox: str) -> str:
    """For a check that fails with no fix at all."""
    if sandbox == "off":
        return (
            "If it passes in your checkout, it may need a withheld variable: see [sandbox] `env`."
        )
    return (
        "If it passes in your checkout, it may need a [sandbox] setting: `network` for a "
        "server or a database, `read` or `write` for a path, or `env` for a withheld variable."
    )


def no_evidence(sandbox: str) -> str:
    said = "The check fails in its copy without any fix too, so it vouches for nothing."
    return f"{said} {remedy(sandbox)}"


def with_remedy(check: Check) -> Check:
    """Where the check has failed in the copy without any fix too."""
    if check.result == "passed" or not check.sandbox:
        return check
    about, _, output = check.detail.partition("\n")
    return check._replace(detail=f"{about}. {no_evidence(check.sandbox)}\n{output}")
