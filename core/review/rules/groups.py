"""Findings about one cause: how they come together and part, and how they share one fix."""

from collections.abc import Iterable

from reviewtui.core.errors import Refused
from reviewtui.core.review.matching.groups import same_causes
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.rules.moves import move
from reviewtui.core.review.rules.table import State

_SHARED: tuple[State, ...] = ("fixing", "flagged", "fixed")
_STARTS = ("fix", "agree", "admitted", "done")


def _merged(review: Review, findings: Iterable[Finding], by: str) -> list[ev.Event]:
    findings = list(findings)
    members = sorted({each.n for one in findings for each in review.group_of(one)})
    known = len(members) == len(review.group_of(findings[0]))
    return [] if known else [ev.Grouped(tuple(members), by)]


def suggested(review: Review, n: int, other: int, by: str) -> list[ev.Event]:
    """Likeness and advice join only what is undecided, and never undo a person's grouping."""
    if not 1 <= other <= len(review.findings):
        return []
    pair = (review.finding(n), review.finding(other))
    free = all(each.undecided and not each.placed for each in pair)
    return _merged(review, pair, by) if free else []


def of_arrivals(review: Review, role: str) -> list[ev.Event]:
    """Pair what one reviewer has raised in this round with what each of the others has."""
    by_role: dict[str, list[Finding]] = {}
    for each in (f for f in review.findings if review.number in f.rounds):
        by_role.setdefault(each.roles[0], []).append(each)
    new = by_role.pop(role, [])
    events: list[ev.Event] = []
    for known in by_role.values():
        pairs = same_causes([each.claim for each in new], [each.claim for each in known])
        for one, other in pairs.items():
            step = suggested(review, new[one].n, known[other].n, ev.ENGINE)
            review = after(review, step)
            events += step
    return events


def join(review: Review, numbers: Iterable[int]) -> list[ev.Event]:
    findings = [review.finding(n) for n in dict.fromkeys(numbers)]
    if len(findings) < 2:
        raise Refused("Name at least two findings to join.")
    return _merged(review, findings, ev.PERSON)


def part(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    """Take a finding out of its group."""
    if not finding.group:
        raise Refused(f"Finding {finding.n} is in no group.")
    if (finding.follows or review.followers(finding)) and finding.state in _SHARED:
        raise Refused(f"Finding {finding.n} shares a fix with its group. Undo that first.")
    rest = tuple(each.n for each in review.group_of(finding) if each.n != finding.n)
    return [ev.Grouped((finding.n,), ev.PERSON), ev.Grouped(rest, ev.PERSON)]


def follow(finding: Finding, leader: Finding, state: State = "fixing") -> ev.Moved:
    why = f"Shares the fix of finding {leader.n}." if state != "open" else ""
    reason = f"{why} {leader.reason}".strip()
    return move(finding, "follows", reason, to=state)._replace(follows=leader.n)


def together(review: Review) -> list[ev.Event]:
    """Those of a group that were sent for a fix in one go get one fix. Only an author makes one."""
    shareable = ("fix", "collect") if review.agents.author else ("collect",)
    starting: dict[tuple[int, str | None], list[Finding]] = {}
    for each in review.findings:
        if each.group and each.todo in shareable and not each.reworks:
            last = each.history[-1]
            if last.act in _STARTS and last.at == review.updated:
                starting.setdefault((each.group, each.todo), []).append(each)
    moves: list[ev.Event] = []
    for members in starting.values():
        leader = max(members, key=lambda f: (bool(f.preview) or f.wants("preview"), -f.n))
        moves += [follow(each, leader) for each in members if each is not leader]
    return moves


def mirrored(review: Review) -> list[ev.Event]:
    """A finding that shares a fix is in the state that the fix is in."""
    moves: list[ev.Event] = []
    for each in (f for f in review.findings if f.follows):
        leader = review.finding(each.follows)
        # Another reviewer's doubt of the fix does not take it out of the tree.
        stands = each.state == "fixed" and leader.applied
        state = leader.state if leader.state in _SHARED else "fixed" if stands else "open"
        moves += [follow(each, leader, state)] if state != each.state else []
    return moves
