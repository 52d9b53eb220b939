"""Deciding many findings at once: by their advice, or by their severity."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import auto_fix_threshold, groups

WORDS = {"fix": "fix", "refute": "rebut", "skip": "skip"}
NO_ADVICE = "no advice yet"


class Plan(NamedTuple):
    """What following all advice would do."""

    actions: dict[str, list[int]]  # by the advised action
    left: dict[str, list[int]]  # by the reason why they stay undecided

    @property
    def numbers(self) -> list[int]:
        """Fixes come last, since a fix takes along whatever is undecided in its group."""
        return [n for action in ("skip", "refute", "fix") for n in self.actions.get(action, ())]

    @property
    def tally(self) -> str:
        counts = ((len(self.actions.get(action, ())), word) for action, word in WORDS.items())
        return ", ".join(f"{count} {word}" for count, word in counts if count)


def plan(review: Review, code_changed: Collection[int]) -> Plan:
    """Advice that is older than the author's own question, or than the code, is not followed."""
    undecided = [each for each in review.findings if each.undecided]
    held = {f.n: why for f in undecided if (why := _hindrance(f, code_changed))}
    found = Plan({}, {})
    for each in undecided:
        why = held.get(each.n, "")
        if not why and each.group and each.advice and each.advice.action == "fix":
            mates = groups.to_fix_with(review, each)
            why = "shares a fix with one that is left" if any(f.n in held for f in mates) else ""
        if why:
            found.left.setdefault(why, []).append(each.n)
        elif each.advice:
            found.actions.setdefault(each.advice.action, []).append(each.n)
    return found


def _hindrance(finding: Finding, code_changed: Collection[int]) -> str:
    if finding.question:
        return "needs your answer"
    if finding.n in code_changed:
        return "code changed"
    if finding.task:
        return "busy"
    return "" if finding.advice else NO_ADVICE


def against_advice(review: Review, action: str, numbers: Iterable[int]) -> list[int]:
    """Those of these undecided findings for which the author advises another action."""
    findings = map(review.finding, numbers) if action in WORDS else ()
    return [f.n for f in findings if f.undecided and f.advice and f.advice.action != action]


def admitted(review: Review) -> list[int]:
    """The undecided findings that the gate would let an automatic mode fix."""
    return [
        f.n
        for f in review.findings
        if f.state == "open" and not f.task and auto_fix_threshold.admits(review, f)
    ]


def undecided_minor(review: Review) -> list[int]:
    return [
        f.n for f in review.findings if f.state in ("open", "excluded") and f.severity == "minor"
    ]
