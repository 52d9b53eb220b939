"""The gate: which findings an automatic mode takes up."""

from reviewtui.core.review import events as ev
from reviewtui.core.review.claims import at_least
from reviewtui.core.review.state import Finding, Review


def admits(review: Review, finding: Finding) -> bool:
    return at_least(finding.severity, review.settings.gate)


def can_fix(review: Review, finding: Finding) -> bool:
    return bool(review.agents.author) or bool(finding.claim.edits)


def pass_gate(review: Review, fixing: bool) -> list[ev.Moved]:
    """Moves for this round's arrivals. `fixing` is false in a round that will fix nothing."""
    arrivals = [each for each in review.findings if each.todo == "gate"]
    # Minor findings ride along where there is no gate, but alone they would never end.
    only_minor = review.settings.gate != "minor" and all(f.severity == "minor" for f in arrivals)

    def move(finding: Finding) -> ev.Moved:
        def to(state: ev.State, act: str, why: str, todo: ev.Todo | None = None) -> ev.Moved:
            return ev.Moved(finding.n, state, ev.ENGINE, act, why, todo)

        if not review.automatic:
            return to("open", "queued", finding.reason)
        if not admits(review, finding) and finding.severity == "unclassified":
            return to("excluded", "excluded", "Needs a person: it has no readable severity.")
        if not admits(review, finding):
            return to("excluded", "excluded", f"Below the {review.settings.gate} threshold.")
        if only_minor:
            return to("excluded", "excluded", "The round had only minor findings.")
        if not fixing:
            return to("open", "left", "Needs a person: no further automatic fixes are made.")
        if not can_fix(review, finding):
            return to("open", "left", "Needs a person: no author agent is available to fix it.")
        from_lint = review.agent_of(finding.roles[0]).is_tool
        if review.workflow.judge and review.agents.author and not from_lint:
            return to("open", "admitted", finding.reason, "judge")
        return to("fixing", "admitted", finding.reason, "fix")

    return [move(each) for each in arrivals]
