"""Taking a reviewer's claims in: numbering new ones and recognising repeats."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviewtui.core.review.matching.repeats import LocatedClaim, match, wording
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Claim, at_least, is_worse
from reviewtui.core.review.model.finding import Decision, Finding, Report
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.memory import Memory
from reviewtui.core.review.model.message import say
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import EARLIER, IMPORTED
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import groups, steps
from reviewtui.core.review.rules.remembering import Dismissals, Standing
from reviewtui.core.review.rules.scheduler import is_secondary
from reviewtui.core.review.rules.steps import Events

VERIFIED_PREFIX = 64
Key = tuple[str | None, int | None, str]


class Located(NamedTuple):
    claim: Claim
    anchor: ev.Anchor

    @property
    def seen(self) -> LocatedClaim:
        return LocatedClaim(self.claim, self.claim.line, self.anchor.code)


def as_seen(finding: Finding) -> LocatedClaim:
    return Located(finding.claim, finding.anchor).seen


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
    memories: Sequence[Standing] = (),
    partial: bool = False,
) -> Events:
    """`memories` are the dismissals whose code is unchanged, each with the line where it is now."""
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
    verified = {_start(f.claim) for f in review.findings if f.verdict}
    report = report_by(review, role)._replace(partial=partial)
    dismissals = Dismissals(memories)
    recalled: set[str] = set()

    def take_in(now: Review, arrival: Located) -> Events:
        claim = arrival.claim
        if claim.severity == "unclassified":
            claim = claim._replace(severity=now.workflow.unrated)
        arrival = arrival._replace(claim=claim)
        twins = (n for n in this_round.get(_whole(claim), []) if not (counts and n in taken))
        if twin := next(twins, None) or _same_place(now, role, arrival):
            taken.add(twin)
            return _joined(now, report, now.finding(twin), claim)
        here = earlier.get(claim.file, [])
        own = [pair for pair in here if role in now.finding(pair[0]).roles]
        n = _repeat_of(now, arrival, own) if now.workflow.panel else None
        n = n or _repeat_of(now, arrival, here)
        this_round.setdefault(_whole(claim), []).append(n or len(now.findings) + 1)
        taken.add(n or len(now.findings) + 1)
        if n:
            # One earlier finding absorbs one claim of a reply, so a second cannot hide in it.
            earlier[claim.file] = [pair for pair in here if pair[0] != n]
            return _repeated(now, report, now.finding(n), arrival, _start(claim) in verified)
        new = Finding(len(now.findings) + 1, *arrival)
        if memory := dismissals.covering(arrival.seen, but=recalled):
            recalled.add(memory.key)
            why = say("remembered", memory.key[:8], memory.reason or memory.state)
            return [
                ev.Reported(new.n, report._replace(remembered=memory.key), *arrival),
                ev.Decided(new.n, Decision("remembered", ev.ENGINE, memory.state, why)),
            ]
        return [ev.Reported(new.n, report, *arrival), *_queued(now, new, _start(claim) in verified)]

    events = steps.in_turn(review, arrivals, take_in)
    return events + (
        groups.of_arrivals(after(review, events), role) if review.workflow.panel else []
    )


def report_by(review: Review, role: str) -> Report:
    asked = (c for c in review.calls[::-1] if (c.request.task, c.request.role) == ("review", role))
    return Report(role, next((call.agent.label for call in asked), role), review.number)


def _raised_again(review: Review, report: Report, old: Finding, now: Located) -> Events:
    is_new_round = review.number not in old.rounds
    claim, anchor = now
    if is_new_round and old.state in ("skipped", "refuted"):
        claim, anchor = old.claim, old.anchor  # the decision was about the claim as it was then
    elif at_least(old.severity, claim.severity):
        claim = claim._replace(severity=old.severity)
    doubted = [ev.FixDoubted(each.id) for each in old.fixes if each.confirmed]
    outdated = steps.outdate(old) if is_new_round else []
    return [*outdated, *doubted, ev.Reported(old.n, report, claim, anchor)]


def _repeated(
    review: Review, report: Report, old: Finding, arrival: Located, was_verified: bool
) -> Events:
    """A repeat brings the place up to date. Its words go beside the finding's, never over them."""
    new, first = arrival.claim, old.claim
    said = (new.title, new.body, new.evidence, new.suggestion)
    known = (first.title, first.body, first.evidence, first.suggestion)
    words = "\n".join(dict.fromkeys(each for each in said if each and each not in known))
    claim = new._replace(
        title=first.title, body=first.body, evidence=first.evidence, suggestion=first.suggestion
    )
    events = _raised_again(review, report._replace(words=words), old, arrival._replace(claim=claim))
    if old.task or old.state in ("skipped", "flagged"):
        return events
    is_unmoved = old.state == "refuted" or (
        old.state == "excluded" and old.severity == new.severity
    )
    if is_unmoved and not (was_verified and review.workflow.skeptic != "none"):
        return events
    review = after(review, events)
    return events + _queued(review, review.finding(old.n), was_verified)


def _whole(claim: Claim) -> Key:
    return claim.file, claim.line, wording(claim)


def _start(claim: Claim) -> Key:
    return claim.file, claim.line, wording(claim)[:VERIFIED_PREFIX]


def _same_place(review: Review, role: str, arrival: Located) -> int | None:
    if not review.workflow.merge_by_place:
        return None
    for each in review.findings:
        peers = is_secondary(review, each.roles[0]) == is_secondary(review, role)
        if (
            peers
            and each.task
            and each.task.kind == "verify"
            and repeats(arrival.seen, as_seen(each))
        ):
            return each.n
    return None


def _joined(review: Review, report: Report, old: Finding, claim: Claim) -> Events:
    """Two reviewers' claims as one finding, with the words of both."""
    body = old.claim.body
    if wording(claim) not in wording(old.claim):
        body = f"{body}\n\nAlso from {report.role}: {claim.title}\n{claim.body}".strip()
    confidence = "confirmed" if claim.confidence == "confirmed" else old.claim.confidence
    merged = old.claim._replace(body=body, severity=claim.severity, confidence=confidence)
    more = (each for each in (claim.evidence, claim.suggestion) if each not in old.claim)
    report = report._replace(words="\n".join(filter(None, more)))
    events = _raised_again(review, report, old, Located(merged, old.anchor))
    kind = _arrival_task(review, after(review, events).finding(old.n)).kind
    if (task := old.task) and {task.kind, kind} == {"gate", "verify"}:
        events += steps.next_task(task, kind)
    return events


def _repeat_of(
    review: Review, arrival: Located, earlier: list[tuple[int, LocatedClaim]]
) -> int | None:
    claim, dismissed = arrival.claim, ("skipped", "refuted")
    earlier = [
        (n, seen)
        for n, seen in earlier
        if review.finding(n).state not in dismissed or not is_worse(claim, seen.claim)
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
    index = match(arrival.seen, [seen for _, seen in earlier])
    return None if index is None else earlier[index][0]


def bring_back(review: Review, returning: Sequence[tuple[Memory, Located]]) -> Events:
    """Findings that were put off, each with its code now. One that was raised again is marked."""

    def back(now: Review, pair: tuple[Memory, Located]) -> Events:
        memory, arrival = pair
        if any(memory.key in each.put_off for each in now.findings):
            return []
        earlier, note = memory.key[:8], memory.reason
        why = say("was_put_off_because", earlier, note) if note else say("was_put_off", earlier)
        decision = Decision("came back", ev.ENGINE, reason=why)
        index = match(arrival.seen, [as_seen(each) for each in now.findings])
        if index is None:
            new = Finding(len(now.findings) + 1, *arrival)
            report = Report(EARLIER, EARLIER, now.number, put_off=memory.key)
            queued = _queued(now, new, was_verified=False)
            return [ev.Reported(new.n, report, *arrival), ev.Decided(new.n, decision), *queued]
        twin = now.findings[index]
        report = twin.reports[-1]._replace(words="", put_off=memory.key)
        marked = ev.Reported(twin.n, report, twin.claim, twin.anchor)
        is_undisturbed = twin.decision == Decision()
        return [marked, ev.Decided(twin.n, decision)] if is_undisturbed else [marked]

    return steps.in_turn(review, returning, back)


def _arrival_task(review: Review, finding: Finding) -> Task:
    claim = finding.claim
    doubted = {
        "none": False,
        "plausible-critical": claim.severity == "critical" and claim.confidence == "plausible",
        "inferred": claim.confidence != "confirmed",
        "all": True,
    }[review.workflow.skeptic]
    return steps.task("verify" if doubted else "gate", finding)._replace(blocks=True)


def _queued(review: Review, finding: Finding, was_verified: bool) -> Events:
    """An arrival goes to a skeptic or to the gate."""
    if was_verified and review.workflow.skeptic != "none":
        why = say("verified_before")
        return steps.decide(finding, Decision("reopened", ev.ENGINE, reason=why))
    task = _arrival_task(review, finding)
    if finding.state == "fixed":
        return _came_back(review, finding, task)
    if finding.state == "excluded":
        return steps.decide(finding, Decision("reopened", ev.ENGINE, reason=finding.why), task)
    return [*steps.stop(finding), ev.TaskAdded(task)]


def _came_back(review: Review, finding: Finding, task: Task | None) -> Events:
    why = say("came_back", review.number)
    return steps.decide(finding, Decision("reopened", ev.ENGINE, reason=why), task)


def back_while_busy(review: Review) -> Events:
    """A fixed finding may come back during other work on it, such as a revision.

    If that work ends with no change to its fix, it is reopened then.
    """

    def reopened(now: Review, n: int) -> Events:
        finding = now.finding(n)
        task = _arrival_task(now, finding) if now.phase == "reviewing" else None
        return _came_back(now, finding, task)

    written = {each.patch for each in review.round_writes}
    unchanged = (f for f in review.fixes if f.in_tree and f.accepted and f.write not in written)
    settled = (each for fix in unchanged for each in review.settled_by(fix) if not each.task)
    return steps.in_turn(review, (f.n for f in settled if review.number in f.rounds[1:]), reopened)
