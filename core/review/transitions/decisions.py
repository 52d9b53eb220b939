"""What a person can do to a finding. Each rule returns events, or says why not."""

from collections.abc import Callable
from functools import partial

from reviewtui.core.errors import Refused
from reviewtui.core.review import events as ev
from reviewtui.core.review.gate import can_fix
from reviewtui.core.review.state import DECISIONS, SETTLED, Finding, Review
from reviewtui.core.review.status import status
from reviewtui.core.review.transitions.moves import move
from reviewtui.core.review.transitions.steering import reopen
from reviewtui.core.review.transitions.table import DECISION, Act

Decision = Callable[[Review, Finding, str], list[ev.Event]]
mine = partial(move, by=ev.PERSON)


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
    return [*reopen(review), mine(finding, "fix", note=note)]


def edit(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    _require_no_patch(finding)
    if finding.state == "fixing" or any(each.watching for each in review.findings):
        raise Refused("Another fix is being made. Wait for it, or undo it.")
    if status(review) == "reviewing":
        raise Refused("The reviewer is reading this code. Edit it when the reply is in.")
    return [*reopen(review), mine(finding, "edit")]


def skip(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    _require_no_patch(finding)
    if finding.state == "skipped" and not note:
        return []
    return [mine(finding, "skip", note)]


def refute(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    _require_no_patch(finding)
    if finding.state in ("refuted", "disputed"):
        return []
    if not review.agent_for("rule", finding):
        return [mine(finding, "refute", note, to="refuted")]
    if not note and not review.agents.author:
        raise Refused("No author agent is available to draft a rebuttal. Give one as a note.")
    return [mine(finding, "refute", todo="rule" if note else "draft", note=note)]


def overrule(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    _require_no_patch(finding)
    why = f"Overruled by you: {note}" if note else "Overruled by you."
    return [mine(finding, "overrule", why)]


def keep(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if finding.state == "fixed":
        return []
    if finding.state != "flagged":
        raise Refused(f"Finding {finding.n} is {finding.state}; only a flagged fix can be kept.")
    if not note:
        raise Refused("Keeping a flagged fix needs a note that says why; it goes into the report.")
    why = f"Kept despite a failed check ({finding.reason}): {note}"
    return [mine(finding, "keep", why)]


def undo(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if finding.todo == "undo":
        return []
    in_tree = finding.state in ("fixed", "flagged") or finding.todo == "check"
    if finding.applied and (in_tree or (finding.state == "open" and not finding.todo)):
        return [*reopen(review), mine(finding, "undo", to="fixing", todo="undo")]
    if finding.state in ("open", "excluded") and not (finding.todo and finding.requested):
        raise Refused(f"Finding {finding.n} is {finding.state}; there is nothing to undo.")
    return [*reopen(review), mine(finding, "undo")]


def take_back(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    """Undo the last decision only: a kept fix is flagged again, and stays in the tree."""
    flagged, decided = finding.before("keep"), finding.latest(*DECISIONS)
    if finding.state == "fixed" and flagged and decided and decided.act == "keep":
        return [*reopen(review), mine(finding, "undo", flagged.reason, to="flagged")]
    return undo(review, finding, note)


def redo(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    """Bring back the decision that was just undone, or else the fix that came out last."""
    was, last = finding.before("undo"), finding.latest(*DECISIONS, "undo", "undone")
    _require_idle(finding)
    if was and last and last.act == "undo" and was.state in SETTLED and was.state != finding.state:
        return [mine(finding, "redo", was.reason, to=was.state)]
    undone = [each for each in finding.fixes if each.stage == "undone"]
    if not undone or finding.state == "flagged":
        raise Refused(f"Finding {finding.n} is {finding.state}; no undo has removed anything.")
    return [*reopen(review), mine(finding, "redo", todo="apply")]


def verify(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if not review.agents.verifier:
        raise Refused("No agent is available as a skeptic. Start a review with --verifier.")
    return _by_its_row("verify", review, finding, note)


def ask(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if not review.agent_for("rule", finding):
        raise Refused("This finding came from lint or an import, so there is no reviewer to ask.")
    if not note:
        raise Refused("Type the question as a note.")
    return _by_its_row("ask", review, finding, note)


def split(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if finding.severity != "unclassified" or finding.state not in ("open", "excluded"):
        raise Refused("Only an open, unclassified finding can be split up.")
    if not review.agents.verifier:
        raise Refused("No agent is available to split it. Import it again with --verifier.")
    return _by_its_row("split", review, finding, note)


def _by_its_row(act: Act, review: Review, finding: Finding, note: str) -> list[ev.Event]:
    """The note is for the agent if the act calls one, and otherwise the reason."""
    if finding.state not in DECISION[act].allowed:
        raise Refused(f"Finding {finding.n} is {finding.state}. Undo that first.")
    _require_idle(finding)
    asks = DECISION[act].tasks[0]
    return [mine(finding, act, finding.reason, note=note) if asks else mine(finding, act, note)]


_RULES = (fix, edit, skip, refute, overrule, keep, undo, take_back, redo, verify, ask, split)
ON_FINDINGS: dict[str, Decision] = {
    **{act: partial(_by_its_row, act) for act in DECISION},
    **{each.__name__: each for each in _RULES},
}
del ON_FINDINGS["edit"]  # it needs an open editor, which `api/editing` provides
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


def _require_idle(finding: Finding) -> None:
    if finding.todo:
        raise Refused(f"Finding {finding.n} is busy ({finding.todo}). Try again when that is done.")
