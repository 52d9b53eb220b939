"""Rules that move a review on with no effect needed: the gate, rounds, holds and endings."""

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.fold import after, apply
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.model.spending import spent_budget
from reviewtui.core.review.model.workflows import ROUNDTRIP, with_panel
from reviewtui.core.review.rules import advising, groups, handover
from reviewtui.core.review.rules.approval import EMPTY, check_fault, ending, obstacle
from reviewtui.core.review.rules.auto_fix_threshold import admits, can_fix
from reviewtui.core.review.rules.intake import Located, back_while_busy, repeats
from reviewtui.core.review.rules.moves import check, move
from reviewtui.core.review.rules.scheduler import is_secondary, pending, unanswered


def settle(review: Review, events: list[ev.Event], at: float) -> tuple[Review, list[ev.Event]]:
    """Apply `events`, then all that follows from them. Returns the state and every event."""
    recorded: list[ev.Event] = []
    while events:
        for event in events:
            check(review, event)
            review = apply(review, event, at)
        recorded += events
        events = advance(review)
    return review, recorded


def advance(review: Review) -> list[ev.Event]:
    if shared := groups.together(review) or groups.mirrored(review):
        return shared
    if review.abandoned or review.stall or not review.rounds:
        return []
    if reopened := back_while_busy(review):
        return reopened
    # These are about what a person has asked for, so they go on in a held review too.
    if due := advising.previews_taken(review) or handover.stopped_by_limits(review):
        return due
    if review.hold:
        return []
    if review.phase == "reviewing" and (dropped := _drop_repeated_candidates(review)):
        return dropped
    if work := pending(review):
        idle = all(call.result for call in review.calls)
        held = spent_budget(review) if idle and any(step.budgeted for step in work) else None
        return [ev.Held(*held)] if held else []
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
        if fault := check_fault(review) or _flagged(review):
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
                moves.append(move(each, "duplicate", why))
                break
    return moves


def _after_review(review: Review) -> list[ev.Event]:
    workflow, this = review.workflow, review.round
    out_of_repairs = workflow.at_limit == "end" and review.number >= review.limits.rounds
    # An approval stands on its own, except where a threshold is the measure.
    final = this.approved and workflow.threshold is None
    moves: list[ev.Event] = [*_pass_gate(review, fixing=not (final or out_of_repairs))]
    review = after(review, moves)
    # A fix that was queued meanwhile has changed the code that was reviewed.
    if review.round_writes or any(each.todo for each in review.findings):
        return [*moves, ev.Entered("deciding")]
    end = ending(review)
    if review.mode == "interactive" and (end.outcome == "unresolved" or _minor_to_triage(review)):
        surprising = this.approved or this.edited or this.opened.unsent
        why = obstacle(review) if this.edited or this.opened.unsent else end.reason
        return [*moves, ev.Entered("deciding", why if surprising else "")]
    if out_of_repairs and end.outcome == "unresolved":
        end = end._replace(
            reason=f"Round {review.number} was the last, so it repairs nothing. {end.reason}"
        )
    return [*moves, ev.Ended(*end)]


def _pass_gate(review: Review, fixing: bool) -> list[ev.Moved]:
    """Moves for this round's arrivals. `fixing` is false in a round that will fix nothing."""
    arrivals = [each for each in review.findings if each.todo == "gate"]
    # Minor findings ride along where there is no gate, but alone they would never end.
    only_minor = review.settings.gate != "minor" and all(f.severity == "minor" for f in arrivals)
    return [_gated(review, each, fixing, only_minor) for each in arrivals]


def _gated(review: Review, finding: Finding, fixing: bool, only_minor: bool) -> ev.Moved:
    if not review.automatic:
        return move(finding, "queued", finding.reason)
    if not admits(review, finding) and finding.severity == "unclassified":
        return move(finding, "excluded", "Needs a person: it has no readable severity.")
    if not admits(review, finding):
        return move(finding, "excluded", f"Below the {review.settings.gate} threshold.")
    if only_minor:
        return move(finding, "excluded", "The round had only minor findings.")
    if not (fixing and can_fix(review, finding)):
        why = (
            "no author agent is available to fix it"
            if fixing
            else "no further automatic fixes are made"
        )
        return move(finding, "left", f"Needs a person: {why}.", to="open")
    from_lint = review.agent_of(finding.roles[0]).is_tool
    if review.workflow.judge and review.agents.author and not from_lint:
        return move(finding, "admitted", finding.reason, to="open", todo="judge")
    return move(finding, "admitted", finding.reason)


def _minor_to_triage(review: Review) -> bool:
    """A person who asked to decide gets to, even where the threshold would let it pass."""
    return not review.round.approved and any(each.remains for each in review.findings)


def if_submitted(review: Review, changed: bool) -> ev.Event:
    """What would follow a submit, once the round had closed with its code `changed` or not."""
    events: list[ev.Event] = [ev.TakenOver()] if review.outcome else []
    events += [ev.Entered("closing"), ev.RoundClosed(changed, review.scope)]
    while isinstance(events[-1], ev.RoundClosed | ev.Switched):
        review = after(review, events)
        events = _after_submit(review, stuck=False)
    return events[-1]


def _after_submit(review: Review, stuck: bool) -> list[ev.Event]:
    closed = review.round.closed
    if stuck or _flagged(review) or closed is None:
        return [ev.Entered("deciding", _flagged(review))]
    if closed.empty:
        return [
            ev.Ended("unresolved", EMPTY) if review.automatic else ev.Entered("deciding", EMPTY)
        ]
    if not (closed.changed or review.round.edited):
        return [ev.Ended(*ending(review))]
    if not review.agents.reviewer:
        why = "The fixes were not re-reviewed: the import named no --reviewer."
        return [ev.Ended("unresolved", why)]
    taken_over = review.mode != review.settings.mode or review.workflow.mode == "report"
    (alone,), first = ROUNDTRIP.reviewers, review.workflow.reviewers[0]
    roundtrip = ROUNDTRIP._replace(reviewers=(alone._replace(agent=first.agent),))
    if review.workflow.panel:
        agents = dict.fromkeys(each.agent or "" for each in review.workflow.reviewers)
        roundtrip = with_panel(ROUNDTRIP, list(agents))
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


def _flagged(review: Review) -> str:
    numbers = ", ".join(str(each.n) for each in review.findings if each.state == "flagged")
    return numbers and f"A flagged fix awaits keep or undo: {numbers}."
