"""Rules that move a review on with no effect needed: the gate, rounds, holds and endings."""

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import Decision, Finding
from reviewtui.core.review.model.fold import after, apply
from reviewtui.core.review.model.message import NO_REASON, Message, say
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.workflows import ROUNDTRIP, with_panel
from reviewtui.core.review.rules import fixing, handover, steps
from reviewtui.core.review.rules.approval import check_fault, ending, obstacle
from reviewtui.core.review.rules.auto_fix_threshold import admits, can_fix
from reviewtui.core.review.rules.intake import as_seen, back_while_busy, repeats
from reviewtui.core.review.rules.scheduler import is_secondary, pending, unanswered
from reviewtui.core.review.rules.spending import spent_budget
from reviewtui.core.review.rules.steps import Events

# The events that belong to one part of a round, and the phase in which each may come.
_PHASES: dict[type[ev.Event], ev.Phase] = {
    ev.RoundOpened: "opening",
    ev.Reviewed: "reviewing",
    ev.Missed: "reviewing",
    ev.CodeUnchanged: "reviewing",
    ev.Switched: "closing",
    ev.RoundClosed: "closing",
}


class BrokenRule(Exception):
    """A fault of ours. Nothing of the transaction is recorded."""


def settle(review: Review, events: Events, at: float) -> tuple[Review, Events]:
    """Apply `events`, then all that follows from them. Returns the state and every event."""
    recorded: Events = []
    while events:
        for event in events:
            _require_sound(review, event)
            review = apply(review, event, at)
        recorded += events
        events = advance(review)
    return review, recorded


def _require_sound(review: Review, event: ev.Event) -> None:
    """Only new events are checked, never stored ones, so the rules can change."""
    if review.phase != _PHASES.get(type(event), review.phase):
        raise BrokenRule(f"{type(event).__name__} while {review.phase}")
    if isinstance(event, ev.TaskEnded | ev.TaskRequested) and not review.task(event.id):
        raise BrokenRule(f"task {event.id} has ended already")
    if isinstance(event, ev.TaskAdded) and event.task.blocks:
        for finding in map(review.finding, event.task.findings):
            if other := finding.task or finding.failed:
                raise BrokenRule(f"{event.task.kind} beside {other.kind} on finding {finding.n}")


def advance(review: Review) -> Events:
    if review.abandoned or review.stall or not review.rounds:
        return []
    if reopened := back_while_busy(review):
        return reopened
    if stopped := handover.stopped_by_limits(review):  # in a held review too
        return stopped
    if review.hold:
        return []
    if review.phase == "reviewing" and (dropped := _drop_repeated_candidates(review)):
        return dropped
    if work := pending(review):
        idle = all(call.result for call in review.calls)
        held = spent_budget(review) if idle and any(each.budgeted for each in work) else None
        return [held] if held else []
    stuck = bool(review.failed)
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


def _drop_repeated_candidates(review: Review) -> Events:
    if unanswered(review):
        return []
    confirmed = [f for f in review.findings if f.confirmed and f.remains]
    events: Events = []
    for each in review.findings if confirmed else ():
        task = each.task
        if (
            not task
            or task.kind != "verify"
            or task.by_person
            or not is_secondary(review, each.roles[0])
        ):
            continue
        if twin := next((f for f in confirmed if repeats(as_seen(each), as_seen(f))), None):
            why = say("repeats", twin.n)
            events += steps.decide(each, Decision("duplicate", ev.ENGINE, "skipped", why))
    return events


def _after_review(review: Review) -> Events:
    workflow, this = review.workflow, review.round
    out_of_repairs = workflow.at_limit == "end" and review.number >= review.limits.rounds
    # An approval stands on its own, except where a threshold is the measure.
    final = this.approved and workflow.threshold is None
    events = _pass_gate(review, may_fix=not (final or out_of_repairs))
    review = after(review, events)
    # A fix that was queued meanwhile has changed the code that was reviewed.
    if review.round_writes or review.waiting:
        return [*events, ev.Entered("deciding")]
    end = ending(review)
    if review.mode == "interactive" and (end.outcome == "unresolved" or _minor_to_triage(review)):
        surprising = this.approved or this.edited or this.opened.unsent
        why = obstacle(review) if this.edited or this.opened.unsent else end.reason
        return [*events, ev.Entered("deciding", why if surprising else NO_REASON)]
    if out_of_repairs and end.outcome == "unresolved":
        end = end._replace(reason=say("last_round", review.number, end.reason))
    return [*events, end]


def _pass_gate(review: Review, may_fix: bool) -> Events:
    """What becomes of this round's arrivals. `may_fix` is false in a round that fixes nothing."""
    gated = [each for each in review.waiting if each.kind == "gate"]
    arrivals = sorted((review.finding(each.findings[0]) for each in gated), key=lambda f: f.n)
    events: Events = [ev.TaskEnded(each.id) for each in gated]
    # Minor findings ride along where there is no threshold, but alone they would never end.
    only_minor = review.settings.gate != "minor" and all(f.severity == "minor" for f in arrivals)
    to_fix: dict[int, Decision] = {}
    for each in arrivals if review.automatic else ():
        admitted = Decision("admitted", ev.ENGINE, reason=each.why)
        from_lint = review.agent_of(each.roles[0]).is_tool
        if refusal := _not_admitted(review, each, may_fix, only_minor):
            events.append(ev.Decided(each.n, refusal))
        elif review.workflow.judge and review.agents.author and not from_lint:
            events += [ev.TaskAdded(steps.task("judge", each)), ev.Decided(each.n, admitted)]
        else:
            to_fix[each.n] = admitted
    return events + fixing.begin_unattended(after(review, events), to_fix) if to_fix else events


def _not_admitted(
    review: Review, finding: Finding, may_fix: bool, only_minor: bool
) -> Decision | None:
    if not admits(review, finding):
        unrated = finding.severity == "unclassified"
        why = say("no_severity") if unrated else say("below_threshold", review.settings.gate)
        return Decision("excluded", ev.ENGINE, "excluded", why)
    if only_minor:
        return Decision("excluded", ev.ENGINE, "excluded", say("only_minor"))
    if not (may_fix and can_fix(review, finding)):
        return Decision("left", ev.ENGINE, "open", say("no_author" if may_fix else "no_more_fixes"))
    return None


def _minor_to_triage(review: Review) -> bool:
    """A person who asked to decide gets to, even where the threshold would let it pass."""
    return not review.round.approved and any(each.remains for each in review.findings)


def if_submitted(review: Review, changed: bool) -> ev.Event:
    """What would follow a submit, once the round had closed with its code `changed` or not."""
    events: Events = [ev.TakenOver()] if review.outcome else []
    events += [ev.Entered("closing"), ev.RoundClosed(changed, review.scope)]
    while isinstance(events[-1], ev.RoundClosed | ev.Switched):
        review = after(review, events)
        events = _after_submit(review, stuck=False)
    return events[-1]


def _after_submit(review: Review, stuck: bool) -> Events:
    closed = review.round.closed
    if stuck or _flagged(review) or closed is None:
        return [ev.Entered("deciding", _flagged(review))]
    if closed.empty:
        why = say("empty")
        return [ev.Ended("unresolved", why) if review.automatic else ev.Entered("deciding", why)]
    if not (closed.changed or review.round.edited or review.round.note):
        return [ending(review)]
    if not review.agents.reviewer:
        return [ev.Ended("unresolved", say("no_reviewer"))]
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
        return [ev.Held("scope", say("scope", ", ".join(sorted(drift)[:5])))]
    if review.number >= review.limits.rounds:
        return [ev.Held("rounds", say("rounds", review.limits.rounds))]
    return [ev.Entered("opening")]


def _flagged(review: Review) -> Message:
    numbers = ", ".join(str(each.n) for each in review.findings if each.state == "flagged")
    return say("flagged", numbers) if numbers else NO_REASON
