"""Findings about one cause: how they come together, and how they part."""

from collections.abc import Iterable

from reviewtui.core.errors import Refused
from reviewtui.core.review.matching.groups import same_causes
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.steps import Events, in_turn


def _merged(review: Review, findings: Iterable[Finding], by: str) -> Events:
    findings = list(findings)
    members = sorted({each.n for one in findings for each in review.group_of(one)})
    known = len(members) == len(review.group_of(findings[0]))
    return [] if known else [ev.Grouped(tuple(members), by)]


def suggested(review: Review, n: int, other: int, by: str) -> Events:
    """Likeness and advice join only what is undecided, and never undo a person's grouping."""
    if not 1 <= other <= len(review.findings):
        return []
    pair = (review.finding(n), review.finding(other))
    free = all(each.undecided and not each.grouped_by_person for each in pair)
    return _merged(review, pair, by) if free else []


def of_arrivals(review: Review, role: str) -> Events:
    """Pair what one reviewer has raised in this round with what each of the others has."""
    by_role: dict[str, list[Finding]] = {}
    for each in (f for f in review.findings if review.number in f.rounds):
        by_role.setdefault(each.roles[0], []).append(each)
    new = by_role.pop(role, [])
    pairs = [
        (new[one].n, known[other].n)
        for known in by_role.values()
        for one, other in same_causes([f.claim for f in new], [f.claim for f in known]).items()
    ]
    return in_turn(review, pairs, lambda now, pair: suggested(now, *pair, ev.ENGINE))


def join(review: Review, numbers: Iterable[int]) -> Events:
    findings = [review.finding(n) for n in dict.fromkeys(numbers)]
    if len(findings) < 2:
        raise Refused("Name at least two findings to join.")
    return _merged(review, findings, ev.PERSON)


def part(review: Review, finding: Finding, note: str) -> Events:
    """Take a finding out of its group."""
    if not finding.group:
        raise Refused(f"Finding {finding.n} is in no group.")
    fix = finding.chosen_fix
    if fix and review.settled_by(fix)[1:] and not finding.undecided:
        raise Refused(f"Finding {finding.n} shares a fix with its group. Undo that first.")
    rest = tuple(each.n for each in review.group_of(finding) if each.n != finding.n)
    return [ev.Grouped((finding.n,), ev.PERSON), ev.Grouped(rest, ev.PERSON)]


def undecided_mates(review: Review, finding: Finding) -> list[Finding]:
    mates = (each for each in review.group_of(finding) if each.n != finding.n)
    return [each for each in mates if each.undecided and (not each.task or each.waits_for("gate"))]


def to_fix_with(review: Review, finding: Finding) -> list[Finding]:
    """The findings that a fix of this one would be for. Only an author makes one fix for many."""
    mates = undecided_mates(review, finding) if review.agents.author else []
    return sorted([finding, *mates], key=lambda each: each.n)
