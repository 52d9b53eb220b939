"""What a person can do to a finding or a review. Each returns events, or says why not."""

from collections.abc import Callable

from reviewtui.core.errors import Refused, UserError
from reviewtui.core.review import events as ev
from reviewtui.core.review.gate import can_fix
from reviewtui.core.review.scheduler import unanswered
from reviewtui.core.review.settings import Limits
from reviewtui.core.review.spending import estimated_cost, spending
from reviewtui.core.review.state import DECISIONS, SETTLED, Finding, Review
from reviewtui.core.review.status import EXIT_CODES, status

Decision = Callable[[Review, Finding, str], list[ev.Event]]
_QUESTIONS = ("verify", "ask", "split")


def fix(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if finding.state in ("fixing", "fixed") and finding.todo != "undo":
        return []
    _require_no_patch(finding)
    if not can_fix(review, finding):
        raise Refused(
            f"No author agent is available for finding {finding.n}. Fix it in your editor "
            "(e in the dashboard), or install Claude Code or Codex and start a new review."
        )
    note = note if review.agents.author else ""
    return [*_reopen(review), ev.Moved(finding.n, "fixing", ev.PERSON, "fix", "", "fix", note)]


def edit(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    _require_no_patch(finding)
    if finding.state == "fixing" or any(each.watching for each in review.findings):
        raise Refused("Another fix is being made. Wait for it, or undo it.")
    if status(review) == "reviewing":
        raise Refused("The reviewer is reading this code. Edit it when the reply is in.")
    return [*_reopen(review), ev.Moved(finding.n, "fixing", ev.PERSON, "edit", "", "edit")]


def skip(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    _require_no_patch(finding)
    if finding.state == "skipped" and not note:
        return []
    return [ev.Moved(finding.n, "skipped", ev.PERSON, "skip", note)]


def refute(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    _require_no_patch(finding)
    if finding.state in ("refuted", "disputed"):
        return []
    if not review.agent_for("rule", finding):
        return [ev.Moved(finding.n, "refuted", ev.PERSON, "refute", note)]
    if not note and not review.agents.author:
        raise Refused("No author agent is available to draft a rebuttal. Give one as a note.")
    todo: ev.Todo = "rule" if note else "draft"
    return [ev.Moved(finding.n, "disputed", ev.PERSON, "refute", "", todo, note)]


def overrule(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    _require_no_patch(finding)
    why = f"Overruled by you: {note}" if note else "Overruled by you."
    return [ev.Moved(finding.n, "refuted", ev.PERSON, "overrule", why)]


def keep(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if finding.state == "fixed":
        return []
    if finding.state != "flagged":
        raise Refused(f"Finding {finding.n} is {finding.state}; only a flagged fix can be kept.")
    if not note:
        raise Refused("Keeping a flagged fix needs a note that says why; it goes into the report.")
    why = f"Kept despite a failed check ({finding.reason}): {note}"
    return [ev.Moved(finding.n, "fixed", ev.PERSON, "keep", why)]


def undo(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if finding.todo == "undo":
        return []
    in_tree = finding.state in ("fixed", "flagged") or finding.todo == "check"
    if finding.applied and (in_tree or (finding.state == "open" and not finding.todo)):
        return [*_reopen(review), ev.Moved(finding.n, "fixing", ev.PERSON, "undo", "", "undo")]
    if finding.state in ("open", "excluded") and not (finding.todo and finding.requested):
        raise Refused(f"Finding {finding.n} is {finding.state}; there is nothing to undo.")
    return [*_reopen(review), ev.Moved(finding.n, "open", ev.PERSON, "undo")]


def take_back(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    """Undo the last decision only: a kept fix is flagged again, and stays in the tree."""
    flagged, decided = finding.before("keep"), finding.latest(*DECISIONS)
    if finding.state == "fixed" and flagged and decided and decided.act == "keep":
        return [*_reopen(review), ev.Moved(finding.n, "flagged", ev.PERSON, "undo", flagged.reason)]
    return undo(review, finding, note)


def redo(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    """Bring back the decision that was just undone, or else the fix that came out last."""
    was, last = finding.before("undo"), finding.latest(*DECISIONS, "undo", "undone")
    if finding.todo:
        raise Refused(f"Finding {finding.n} is busy ({finding.todo}). Try again when that is done.")
    if was and last and last.act == "undo" and was.state in SETTLED and was.state != finding.state:
        return [ev.Moved(finding.n, was.state, ev.PERSON, "redo", was.reason)]
    undone = [each for each in finding.fixes if each.stage == "undone"]
    if not undone or finding.state == "flagged":
        raise Refused(f"Finding {finding.n} is {finding.state}; no undo has removed anything.")
    return [*_reopen(review), ev.Moved(finding.n, "fixing", ev.PERSON, "redo", "", "apply")]


def verify(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if not review.agents.verifier:
        raise Refused("No agent is available as a skeptic. Start a review with --verifier.")
    if finding.state not in ("open", "excluded"):
        raise Refused(f"Finding {finding.n} is {finding.state}. Undo that to ask a skeptic.")
    return _question(finding, "verify", note)


def ask(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if not review.agent_for("rule", finding):
        raise Refused("This finding came from lint or an import, so there is no reviewer to ask.")
    if not note:
        raise Refused("Type the question as a note.")
    return _question(finding, "ask", note)


def split(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if finding.severity != "unclassified" or finding.state not in ("open", "excluded"):
        raise Refused("Only an open, unclassified finding can be split up.")
    if not review.agents.verifier:
        raise Refused("No agent is available to split it. Import it again with --verifier.")
    return _question(finding, "split", note)


ON_FINDINGS: dict[str, Decision] = {
    each.__name__: each
    for each in (fix, skip, refute, overrule, keep, undo, take_back, redo, verify, ask, split)
}


AIMS = {
    "fix": ("fixed",),
    "skip": ("skipped",),
    "refute": ("refuted",),
    "keep": ("fixed",),
    "undo": ("open",),
    "redo": (*SETTLED, "flagged"),
}
UNDOING = ("undo", "take_back", "redo")


def reached(action: str, finding: Finding) -> bool:
    return finding.state in AIMS[action] and finding.history[-1].act != "undo failed"


def require_active(review: Review, action: str = "") -> None:
    """A cancelled review's fixes stay in the tree, so they can still be undone."""
    if review.abandoned and not (review.outcome == "cancelled" and action in UNDOING):
        raise Refused(f"Review {review.short_id} is {review.outcome}. Start a new review.")


def last_decided(review: Review) -> list[int]:
    """The findings of a person's latest decision that has not been undone."""
    standing = {}
    for finding in review.findings:
        mine = [e for e in finding.history if e.by == ev.PERSON and e.act in (*DECISIONS, "undo")]
        undone_keep = finding.state == "flagged" and len(mine) > 2
        if mine and (mine[-1].act != "undo" or undone_keep) and finding.state != "open":
            standing[finding.n] = mine[-3 if mine[-1].act == "undo" else -1].at
    newest = max(standing.values(), default=None)
    return [n for n, at in standing.items() if at == newest]


def _require_no_patch(finding: Finding) -> None:
    if finding.state == "flagged":
        raise Refused(f"Finding {finding.n} has a flagged fix. Keep it or undo it first.")
    if finding.state == "fixed" or finding.todo in ("check", "undo", "edit") or finding.watching:
        raise Refused(f"Finding {finding.n} has a fix in the tree. Undo it first.")


def _question(finding: Finding, todo: ev.Todo, note: str) -> list[ev.Event]:
    if finding.todo:
        raise Refused(f"Finding {finding.n} is busy ({finding.todo}). Try again when that is done.")
    return [ev.Moved(finding.n, finding.state, ev.PERSON, todo, finding.reason, todo, note)]


def _reopen(review: Review) -> list[ev.Event]:
    if review.abandoned:
        return []
    if review.outcome:
        return [ev.TakenOver(), ev.Entered("deciding")]
    # A held request, or one on its way, is built again from the tree as it will be.
    return [ev.Entered("closing")] if review.phase == "closing" else []


def submit(review: Review) -> list[ev.Event]:
    now = status(review)

    def refuse(message: str) -> UserError:
        return UserError("refused", message, EXIT_CODES.get(now, 1))

    if review.abandoned:
        raise refuse(f"Review {review.short_id} is {now}. Start a new review.")
    if flagged := [str(each.n) for each in review.findings if each.state == "flagged"]:
        raise refuse(f"Keep or undo each flagged fix first: {', '.join(flagged)}.")
    if review.phase in ("opening", "closing") or review.hold:
        return []
    if review.phase == "reviewing":
        if now == "incomplete":
            raise refuse("This round has no complete review. Retry it, or cancel the review.")
        raise refuse("This round's review is still under way. Wait for its findings.")
    # Submitting gives up on fixes and rulings that failed; their findings stay as they are.
    given_up = [
        ev.Moved(each.n, each.state, ev.ENGINE, "left", each.reason)
        for each in review.findings
        if each.failure
    ]
    return [*given_up, *([ev.TakenOver()] if review.outcome else []), ev.Entered("closing")]


def resume(review: Review, rounds: int | None) -> list[ev.Event]:
    """Lift a hold. A limit that was reached grows by its original size, or by `rounds`."""
    if review.hold is None:
        return []
    first, (limit, minutes, cost) = review.settings.limits, review.limits
    if rounds is not None or review.hold.cause == "rounds":
        limit = review.number + (rounds or first.rounds)
    if first.minutes and (used := spending(review.calls).seconds / 60) >= (minutes or 0):
        minutes = used + first.minutes
    if first.cost and (used := estimated_cost(review)) >= (cost or 0):
        cost = used + first.cost
    again = [ev.Entered("closing")] if review.phase == "closing" else []
    return [ev.Resumed(Limits(limit, minutes, cost)), *again]


def end(review: Review) -> list[ev.Event]:
    """Give up a held request: the review ends, and says that it was not approved."""
    if status(review) != "held":
        raise Refused("Only a held review can be ended here. Submit or cancel this one.")
    if review.phase != "closing":
        return cancel(review)
    return [
        ev.Ended("unresolved", "You ended the held review; its last fixes were not re-reviewed.")
    ]


def retry(review: Review, only: str = "") -> list[ev.Event]:
    """Take up again all that failed, or `only` what failed with this kind of failure."""
    if review.abandoned:
        return []
    events: list[ev.Event] = []
    for each in review.findings:
        if (todo := each.failed_todo) and each.failure and only in ("", each.failure.kind):
            states: dict[str, ev.State] = {"draft": "disputed", "rule": "disputed"}
            idle = todo in (*_QUESTIONS, "judge")
            state = each.state if idle else states.get(todo, "fixing")
            by = ev.PERSON if each.requested else ev.ENGINE
            why = each.reason if state in SETTLED else ""
            events.append(ev.Moved(each.n, state, by, "retry", why, todo, each.note))
    if only:
        return [*events, *[ev.Retried()] * bool(review.stall and review.stall.kind == only)]
    if review.stall or review.round.failed:
        events.append(ev.Retried())
    if review.round.failed and not (review.round.answers or unanswered(review)):
        events.append(ev.Entered("opening"))  # nobody has seen the old snapshot, so take a new one
    return events


def cancel(review: Review) -> list[ev.Event]:
    if review.abandoned:
        return []
    if review.outcome and status(review) == review.outcome:
        raise Refused(f"Review {review.short_id} has already ended ({review.outcome}).")
    why = "The review was cancelled."
    stopped = [
        ev.Moved(each.n, each.state_at_rest, ev.ENGINE, "cancelled", each.reason_at_rest(why))
        for each in review.findings
        if each.todo
    ]
    return [*stopped, ev.Ended("cancelled", "You cancelled the review.")]
