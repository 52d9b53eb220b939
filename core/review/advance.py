"""Rules that move a review on with no effect needed: the gate, rounds, holds and endings."""

from reviewtui.core.review import events as ev
from reviewtui.core.review.claims import at_least
from reviewtui.core.review.fold import apply
from reviewtui.core.review.gate import pass_gate
from reviewtui.core.review.intake import Located, repeats
from reviewtui.core.review.spending import spent_budget
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.steps import is_secondary, pending, unanswered
from reviewtui.core.review.workflows import ROUNDTRIP


def settle(review: Review, events: list[ev.Event], at: float) -> tuple[Review, list[ev.Event]]:
    """Apply `events`, then all that follows from them. Returns the state and every event."""
    recorded: list[ev.Event] = []
    while events:
        for event in events:
            review = apply(review, event, at)
        recorded += events
        events = advance(review)
    return review, recorded


def advance(review: Review) -> list[ev.Event]:
    if review.abandoned or review.stall or review.hold or not review.rounds:
        return []
    if review.phase == "reviewing" and (dropped := _drop_repeated_candidates(review)):
        return dropped
    if work := pending(review):
        idle = all(call.result for call in review.calls)
        held = spent_budget(review) if idle and any(step.budgeted for step in work) else None
        return [held] if held else []
    stuck = any(each.failure for each in review.findings)
    if review.phase == "closing":
        return _after_submit(review, stuck)
    if stuck or review.round.failed:
        return []
    if review.phase == "reviewing":
        return _after_review(review)
    if review.outcome in ("approved", "converged") and ending(review).outcome == "unresolved":
        # Such as a skipped finding that was then rebutted, and restated.
        return [ev.TakenOver(), ev.Entered("deciding")]
    if review.automatic and review.outcome is None:
        if fault := _check_fault(review) or _flagged(review):
            return [ev.Ended("unresolved", fault)]
        return [ev.Entered("closing")]
    return []


def _drop_repeated_candidates(review: Review) -> list[ev.Event]:
    if unanswered(review):
        return []
    confirmed = [f for f in review.findings if f.remains and f.latest("confirmed")]
    moves: list[ev.Event] = []
    for each in review.findings if confirmed else ():
        if each.todo != "verify" or each.requested or not is_secondary(review, each.roles[0]):
            continue
        seen = Located(each.claim, each.anchor).sighting
        for other in confirmed:
            if repeats(seen, Located(other.claim, other.anchor).sighting):
                why = f"Repeats finding {other.n}, which is confirmed."
                moves.append(ev.Moved(each.n, "skipped", ev.ENGINE, "duplicate", why))
                break
    return moves


def _after_review(review: Review) -> list[ev.Event]:
    workflow, this = review.workflow, review.round
    out_of_repairs = workflow.at_limit == "end" and review.number >= review.limits.rounds
    # An approval stands on its own, except where a threshold is the measure.
    final = this.approved and workflow.threshold is None
    moves: list[ev.Event] = [*pass_gate(review, fixing=not (final or out_of_repairs))]
    for move in moves:
        review = apply(review, move, review.updated)
    if review.round_writes:
        # A fix that was queued meanwhile has changed the code that was reviewed.
        return [*moves, ev.Entered("deciding")]
    if any(each.todo for each in review.findings):
        return [*moves, ev.Entered("deciding")]
    end = ending(review)
    if review.mode == "interactive" and (end.outcome == "unresolved" or _minor_to_triage(review)):
        above = _count(_above_minor(review))
        both = f"The reviewer approved, but {above} above minor still open." if final else ""
        return [*moves, ev.Entered("deciding", both)]
    if out_of_repairs and end.outcome == "unresolved":
        end = end._replace(
            reason=f"Round {review.number} was the last, so it repairs nothing. {end.reason}"
        )
    return [*moves, end]


def _minor_to_triage(review: Review) -> bool:
    """A person who asked to decide gets to, even where the threshold would let it pass."""
    return not review.round.approved and any(each.remains for each in review.findings)


def _after_submit(review: Review, stuck: bool) -> list[ev.Event]:
    closed = review.round.closed
    if stuck or _flagged(review) or closed is None:
        return [ev.Entered("deciding", _flagged(review))]
    if not closed.changed:
        return [ending(review)]
    if review.settings.reviewer is None:
        why = "The fixes were not re-reviewed: the import named no --reviewer."
        return [ev.Ended("unresolved", why)]
    taken_over = review.mode != review.settings.mode or review.workflow.mode == "report"
    (alone,), first = ROUNDTRIP.reviewers, review.workflow.reviewers[0]
    roundtrip = ROUNDTRIP._replace(reviewers=(alone._replace(agent=first.agent),))
    if taken_over and review.workflow != roundtrip:
        limits = review.limits
        if not review.settings.rounds_given:
            limits = limits._replace(rounds=max(ROUNDTRIP.rounds, review.number + 1))
        return [ev.Switched(roundtrip, limits)]
    drift = set(closed.files).symmetric_difference(review.scope) - review.patched_files
    if review.workflow.watch_scope and drift:
        names = ", ".join(sorted(drift)[:5])
        return [
            ev.Held("scope", f"The set of changed files drifted, and no fix explains: {names}.")
        ]
    if review.number >= review.limits.rounds:
        why = f"The round limit of {review.limits.rounds} is reached; the next request is held."
        return [ev.Held("rounds", why)]
    return [ev.Entered("opening")]


def ending(review: Review) -> ev.Ended:
    """How the review ends if the code stays as it was last sent."""
    this = review.round
    remaining = [each for each in review.findings if each.remains]
    if threshold := this.workflow.threshold:
        left = [
            each
            for each in review.findings
            if at_least(each.severity, threshold) and each.state not in ("fixed", "refuted")
        ]
        if fault := _check_fault(review):
            return ev.Ended("unresolved", fault)
        if left:
            return ev.Ended("unresolved", f"{_count(left)} left at {threshold} or above.")
        return ev.Ended("converged", f"Nothing at {threshold} or above is left.")
    if this.workflow.confirmed_only:
        if standing := [each for each in review.findings if stands(each)]:
            return ev.Ended("unresolved", f"{_count(standing)} confirmed.")
        return ev.Ended("approved", "No confirmed finding is left.")
    above = _above_minor(review)
    if this.approved and above:
        return ev.Ended(
            "unresolved", f"The reviewer approved, but {_count(above)} above minor left."
        )
    if this.approved:
        return ev.Ended("approved", "The reviewer approved.")
    raised = [each for each in review.findings if review.number in each.rounds]
    if raised and not above and all(each.withdrawn for each in raised):
        return ev.Ended("approved", "Every finding was withdrawn.")
    if review.mode == "report" and remaining:
        return ev.Ended("unresolved", f"{_count(remaining)} reported, and nothing was fixed.")
    declined = "the reviewer's findings were declined"
    if raised and all(each.remembered for each in raised):
        declined += " in earlier reviews"
    left_text = f"{_count(remaining)} left" if remaining else declined
    return ev.Ended("unresolved", f"Nothing changed in round {review.number}, and {left_text}.")


def stands(finding: Finding) -> bool:
    """Where only confirmed findings count, a person's skip or overruling unconfirms none."""
    if finding.state == "skipped":
        return bool(finding.latest("confirmed") or not finding.latest("uncertain", "duplicate"))
    if finding.state == "refuted":
        return bool(finding.latest("confirmed")) and not finding.withdrawn
    return True


def _above_minor(review: Review) -> list[Finding]:
    return [each for each in review.findings if each.remains and each.severity != "minor"]


def _check_fault(review: Review) -> str:
    latest = next((each.checks for each in reversed(review.rounds) if each.checks), ())
    failed = any(each.result in ("failed", "preexisting") for each in latest)
    if review.round.workflow.strict_check and failed:
        return "The project's check did not pass, so this round's findings need a person."
    return ""


def _flagged(review: Review) -> str:
    numbers = ", ".join(str(each.n) for each in review.findings if each.state == "flagged")
    return numbers and f"A flagged fix awaits keep or undo: {numbers}."


def _count(findings: list[Finding]) -> str:
    return "1 finding is" if len(findings) == 1 else f"{len(findings)} findings are"
