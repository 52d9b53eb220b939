"""Taking a reviewer's claims in: numbering new ones and recognising repeats."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviewtui.core.review.matching.repeats import LocatedClaim, match
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Claim, at_least
from reviewtui.core.review.model.fold import apply
from reviewtui.core.review.model.review import SKEPTIC_VERDICTS, Finding, Review
from reviewtui.core.review.model.settings import IMPORTED
from reviewtui.core.review.model.task import Todo
from reviewtui.core.review.rules import groups
from reviewtui.core.review.rules.moves import move
from reviewtui.core.review.rules.scheduler import is_secondary
from reviewtui.core.review.rules.table import State

VERIFIED_PREFIX = 64
Key = tuple[str | None, int | None, str]


class Located(NamedTuple):
    claim: Claim
    anchor: ev.Anchor

    @property
    def sighting(self) -> LocatedClaim:
        return LocatedClaim(self.claim, self.claim.line, self.anchor.code)


class Memory(NamedTuple):
    """A decision from an earlier review."""

    key: str  # review id and finding number
    claim: Claim
    anchor: ev.Anchor
    state: State
    reason: str


def worth_remembering(review: Review, finding: Finding) -> Memory | None:
    """Refutations carry over, and so do a person's skips that give a reason."""
    skip = finding.latest("skip", "ignore", "duplicate", "uncertain", "split")
    explained = finding.state == "skipped" and skip and skip.by == ev.PERSON and skip.text
    if finding.remembered or not finding.anchor.source or review.outcome == "stale":
        return None
    if not (finding.state == "refuted" or explained):
        return None
    key = f"{review.id}:{finding.n}"
    return Memory(key, finding.claim, finding.anchor, finding.state, finding.reason)


def wording(claim: Claim) -> str:
    return " ".join(f"{claim.title} {claim.body}".lower().split())


def repeats(one: LocatedClaim, other: LocatedClaim) -> bool:
    """The same line, or the same cause."""
    if one.claim.file != other.claim.file:
        return False
    return (one.line is not None and one.line == other.line) or match(one, [other]) is not None


def admit(
    review: Review,
    role: str,
    arrivals: Sequence[Located],
    line_now: Callable[[Finding], int | None],
    memories: Sequence[tuple[Memory, int | None]] = (),
    partial: bool = False,
) -> list[ev.Event]:
    """`memories` are those whose code is unchanged, each with the line where it is now."""
    earlier: dict[str | None, list[tuple[int, LocatedClaim]]] = {}
    for finding in review.findings:
        if finding.rounds[0] < review.number or (finding.partial and role in finding.roles):
            seen = LocatedClaim(finding.claim, line_now(finding), finding.anchor.code)
            earlier.setdefault(finding.claim.file, []).append((finding.n, seen))
    this_round: dict[Key, list[int]] = {}
    for finding in (each for each in review.findings if review.number in each.rounds):
        if role in finding.roles or not review.workflow.panel:  # there, each keeps its own
            this_round.setdefault(_whole(finding.claim), []).append(finding.n)
    # A tool reports each place once, so the same words twice on a line are two faults.
    counts = role == IMPORTED or review.agent_of(role).is_tool
    taken: set[int] = set()
    verified = {_start(f.claim) for f in review.findings if f.latest(*SKEPTIC_VERDICTS)}
    events: list[ev.Event] = []
    for arrival in arrivals:
        claim = arrival.claim
        if claim.severity == "unclassified":
            claim = claim._replace(severity=review.workflow.unrated)
        arrival = arrival._replace(claim=claim)
        twins = (n for n in this_round.get(_whole(claim), []) if not (counts and n in taken))
        if twin := next(twins, None) or _same_place(review, role, arrival):
            taken.add(twin)
            step = _joined(review, role, review.finding(twin), claim)
        else:
            here = earlier.get(claim.file, [])
            own = (pair for pair in here if role in review.finding(pair[0]).roles)
            n = _repeat_of(review, arrival, list(own)) if review.workflow.panel else None
            n = n or _repeat_of(review, arrival, here)
            if n is not None:
                # One earlier finding absorbs one claim of a reply, so a second cannot hide in it.
                earlier[claim.file] = [pair for pair in earlier[claim.file] if pair[0] != n]
            memory = None if n else _recall(arrival, memories)
            memories = [pair for pair in memories if pair[0] is not memory]
            raised = ev.Raised(
                n or len(review.findings) + 1, role, *arrival, memory.key if memory else ""
            )
            raised = _in_its_first_words(review.finding(n), raised) if n else raised
            this_round.setdefault(_whole(claim), []).append(raised.n)
            taken.add(raised.n)
            step = [raised, *_first_move(review, raised, memory, _start(claim) in verified)]
        step = [e._replace(partial=partial) if isinstance(e, ev.Raised) else e for e in step]
        for event in step:
            review = apply(review, event, review.updated)
        events += step
    return events + (groups.of_arrivals(review, role) if review.workflow.panel else [])


def _in_its_first_words(old: Finding, raised: ev.Raised) -> ev.Raised:
    """A repeat brings the place up to date. Its words go beside the finding's, never over them."""
    new, first = raised.claim, old.claim
    said = (new.title, new.body, new.evidence, new.suggestion)
    known = (first.title, first.body, first.evidence, first.suggestion)
    words = "\n".join(dict.fromkeys(each for each in said if each and each not in known))
    claim = new._replace(
        title=first.title, body=first.body, evidence=first.evidence, suggestion=first.suggestion
    )
    return raised._replace(claim=claim, words=words)


def _whole(claim: Claim) -> Key:
    return claim.file, claim.line, wording(claim)


def _start(claim: Claim) -> Key:
    return claim.file, claim.line, wording(claim)[:VERIFIED_PREFIX]


def _same_place(review: Review, role: str, arrival: Located) -> int | None:
    if not review.workflow.merge_by_place:
        return None
    for each in review.findings:
        peers = is_secondary(review, each.roles[0]) == is_secondary(review, role)
        seen = Located(each.claim, each.anchor).sighting
        if peers and each.todo == "verify" and repeats(arrival.sighting, seen):
            return each.n
    return None


def _joined(review: Review, role: str, old: Finding, claim: Claim) -> list[ev.Event]:
    """Two reviewers' claims as one finding, with the words of both."""
    body = old.claim.body
    if wording(claim) not in wording(old.claim):
        body = f"{body}\n\nAlso from {role}: {claim.title}\n{claim.body}".strip()
    confidence = "confirmed" if claim.confidence == "confirmed" else old.claim.confidence
    merged = old.claim._replace(body=body, severity=claim.severity, confidence=confidence)
    more = (each for each in (claim.evidence, claim.suggestion) if each not in old.claim)
    raised = ev.Raised(old.n, role, merged, old.anchor, words="\n".join(filter(None, more)))
    todo = _first_todo(review, apply(review, raised, review.updated).finding(old.n).claim)
    if old.todo in ("gate", "verify") and old.todo != todo:
        return [raised, move(old, "queued", old.reason, to=old.state, todo=todo)]
    return [raised]


def _repeat_of(
    review: Review, arrival: Located, earlier: list[tuple[int, LocatedClaim]]
) -> int | None:
    claim, dismissed = arrival.claim, ("skipped", "refuted")
    earlier = [
        (n, seen)
        for n, seen in earlier
        if review.finding(n).state not in dismissed or not _worse(claim, seen.claim)
    ]
    # Of two that are alike, the one that was not fixed is the one that is still there.
    for n, seen in sorted(earlier, key=lambda pair: review.finding(pair[0]).state == "fixed"):
        state = review.finding(n).state
        exact = (seen.line, wording(seen.claim)) == (claim.line, wording(claim))
        # The reviewer's word can reopen a finding, but cannot hide one claim behind another.
        harmless = state == "fixed" or (state == "open" and seen.line == claim.line)
        if exact or (n == claim.repeats and harmless):
            return n
    if claim.is_new or not earlier:
        return None
    index = match(arrival.sighting, [seen for _, seen in earlier])
    return None if index is None else earlier[index][0]


def _worse(new: Claim, old: Claim) -> bool:
    """A decision on a lesser claim does not cover one that is now rated more severe."""
    return old.severity != "unclassified" and not at_least(old.severity, new.severity)


def _recall(arrival: Located, memories: Sequence[tuple[Memory, int | None]]) -> Memory | None:
    here = [
        (each, line)
        for each, line in memories
        if each.claim.file == arrival.claim.file and not _worse(arrival.claim, each.claim)
    ]
    for each, line in here:
        if (line, wording(each.claim)) == (arrival.claim.line, wording(arrival.claim)):
            return each
    seen = [LocatedClaim(each.claim, line, each.anchor.code) for each, line in here]
    index = match(arrival.sighting, seen) if seen else None
    return None if index is None else here[index][0]


def _first_todo(review: Review, claim: Claim) -> Todo:
    doubted = {
        "none": False,
        "plausible-critical": claim.severity == "critical" and claim.confidence == "plausible",
        "inferred": claim.confidence != "confirmed",
        "all": True,
    }[review.workflow.skeptic]
    return "verify" if doubted else "gate"


def _first_move(
    review: Review, raised: ev.Raised, memory: Memory | None, verified_before: bool
) -> list[ev.Event]:
    old = review.finding(raised.n) if raised.n <= len(review.findings) else None
    finding = old or Finding(raised.n, raised.claim, raised.anchor, (), ())
    if memory:
        why = f"Remembered from review {memory.key[:8]}: {memory.reason or memory.state}"
        return [move(finding, "remembered", why, to=memory.state)]
    if finding.todo or finding.state in ("skipped", "flagged"):
        return []
    if verified_before and review.workflow.skeptic != "none":
        why = "Needs a person: it was verified before in this review and came back."
        return [move(finding, "reopened", why)]
    todo = _first_todo(review, raised.claim)
    if finding.state == "fixed":
        return [_came_back(review, finding, todo)]
    still_below = finding.state == "excluded" and finding.severity == raised.claim.severity
    if still_below or finding.state == "refuted":
        return []
    return [move(finding, "queued", finding.reason, todo=todo)]


def _came_back(review: Review, finding: Finding, todo: Todo | None) -> ev.Moved:
    why = f"Came back in round {review.number} after its fix."
    return move(finding, "reopened", why, todo=todo)


def back_while_busy(review: Review) -> list[ev.Event]:
    """A fixed finding may come back during other work on it, such as a question.

    If that work ends with no change to its fix, it is reopened then.
    """
    moves: list[ev.Event] = []
    for each in review.findings:
        if each.state != "fixed" or each.todo or review.number not in each.rounds[1:]:
            continue
        owner = review.finding(each.follows or each.n)
        reworked = any((w.n, w.round) == (owner.n, review.number) for w in review.writes)
        if owner.applied and not reworked:
            todo = _first_todo(review, each.claim) if review.phase == "reviewing" else None
            moves.append(_came_back(review, each, todo))
    return moves
