"""What a person can do to a finding. Each rule returns events, or says why not."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import cast

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.review import SETTLED, Finding, Review
from reviewtui.core.review.rules import advising, fixing, groups
from reviewtui.core.review.rules.auto_fix_threshold import can_fix
from reviewtui.core.review.rules.moves import move
from reviewtui.core.review.rules.review_actions import reopen
from reviewtui.core.review.rules.scheduler import covered
from reviewtui.core.review.rules.status import status
from reviewtui.core.review.rules.table import DECISION, Act

Decision = Callable[[Review, Finding, str], list[ev.Event]]
mine = partial(move, by=ev.PERSON)
# The acts that "undo the last decision" can take back: all that change a finding's state.
DECISIONS = tuple(act for act, row in DECISION.items() if row.states[0] and act != "undo")


def fix(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if finding.state == "flagged" or (finding.state == "fixed" and note and finding.applied):
        return _revise(review, finding, note)
    if finding.state in ("fixing", "fixed") and finding.todo != "undo":
        return []
    _require_no_patch(finding)
    if not can_fix(review, finding):
        raise Refused(
            f"No author agent is available for finding {finding.n}. Fix it in your editor "
            "(e in the dashboard), or install Claude Code or Codex and start a new review."
        )
    if not review.agents.author:  # a ready replacement is for its own finding, and takes no note
        return [*reopen(review), mine(finding, "fix")]
    return [*reopen(review), *(mine(each, "fix", note=note) for each in covered(review, finding))]


def _revise(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if not (review.agents.author and finding.applied):
        raise Refused(
            f"No author agent is available to revise the fix of finding {finding.n}. "
            "Mend it yourself and mark it done, or keep or undo it."
        )
    if finding.todo != "prove":
        _require_idle(finding)
    return [*reopen(review), mine(finding, "revise", finding.reason, note=note)]


def done(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    """A person has fixed it. With a fix in the tree already, their change revises that."""
    if finding.todo == "collect" or (finding.follows and finding.state == "fixing"):
        return []
    if finding.todo not in ("gate", "prove"):
        _require_idle(finding)
    if any(each.watching for each in review.findings):
        raise Refused("Another fix is being made in your files. Wait for it, or undo it.")
    if finding.state == "fixed" and not finding.applied:
        return []
    members = covered(review, finding) if finding.undecided else [finding]
    # The change is looked for in a finding's own file, so only those there can share it.
    here = (each for each in members if each.claim.file == finding.claim.file)
    return [*reopen(review), *(mine(each, "done", note=note) for each in here)]


def follow(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    """Do as the author advises."""
    if not finding.undecided:
        return []
    if not (advice := finding.advice):
        coming = "It is on its way." if finding.wants("advise") else "Ask for it first."
        raise Refused(f"There is no advice on finding {finding.n} yet. {coming}")
    if advice.action == "fix":
        return fix(review, finding, note)
    rule = refute if advice.action == "refute" else skip
    return rule(review, finding, note or advice.reason or "As the author advises.")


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
    note = note or finding.advised_rebuttal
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
    provable = finding.fix is not None and fixing.awaits_proof(finding.fix)
    return [mine(finding, "keep", why, todo="prove" if provable else None)]


def undo(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    if finding.todo == "undo":
        return []
    in_tree = finding.state in ("fixed", "flagged") or finding.todo == "check" or finding.revised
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
    was, last = finding.before("undo"), finding.latest(*DECISIONS, "undo", "undone", "undo failed")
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


def target(review: Review, action: str, finding: Finding) -> Finding:
    """What is done to a shared fix is done to the finding that has it."""
    shares = finding.follows and (action == "redo" or not finding.undecided)
    on_fix = action in ("fix", "done", "keep", *UNDOING)
    return review.finding(finding.follows) if shares and on_fix else finding


def _on_target(action: str, rule: Decision) -> Decision:
    return lambda review, finding, note: rule(review, target(review, action, finding), note)


def take(
    review: Review, action: str, numbers: Iterable[int], note: str = ""
) -> tuple[list[ev.Event], dict[int, str]]:
    """The events of one action on several findings, and why it does not apply to some."""
    events: list[ev.Event] = []
    refusals: dict[int, str] = {}
    targets = {target(review, action, review.finding(n)).n: n for n in numbers}
    for n, named in targets.items():
        try:
            step = ON_FINDINGS[action](review, review.finding(n), note)
        except Refused as refusal:
            refusals[named] = refusal.message
            continue
        review = after(review, step)
        events += step
    return events, refusals


_RULES = (
    fix, done, follow, skip, refute, overrule, keep, undo, take_back, redo, verify, ask, split,
    advising.advise, advising.preview, groups.part,
)  # fmt: skip
# An edit needs an open editor, which `api/editing` provides, and `fix` decides on a revision.
_ROWS: dict[str, Decision] = {
    act: partial(_by_its_row, act) for act in DECISION if act not in ("edit", "revise")
}
ON_FINDINGS: dict[str, Decision] = {
    name: _on_target(name, rule)
    for name, rule in {**_ROWS, **{each.__name__: each for each in _RULES}}.items()
}
AIMS = {
    "fix": ("fixed",),
    "done": ("fixed",),
    "skip": ("skipped",),
    "refute": ("refuted",),
    "overrule": ("refuted",),
    "follow": SETTLED,
    "keep": ("fixed",),
    "undo": ("open",),
    "redo": (*SETTLED, "flagged"),
}
UNDOING = ("undo", "take_back", "redo")


def reached(action: str, finding: Finding) -> bool:
    if action == "part":
        return not finding.group
    if action in ("advise", "preview"):
        wish = finding.wish(action)
        return bool(finding.advice if action == "advise" else finding.preview) and not (
            wish and wish.failure
        )
    if action in ("fix", "done") and (finding.failure or fixing.NOT_REVISED in finding.reason):
        return False
    if action not in AIMS:  # its row says all that there is to say
        row = DECISION[cast(Act, action)]
        return not finding.failure if row.tasks[0] else finding.state in row.states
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
    if finding.follows and finding.state == "fixing":
        raise Refused(f"Finding {finding.n} shares the fix of {finding.follows}. Undo that first.")
    busy = finding.todo in ("check", "undo", "edit") or finding.watching or finding.revised
    if finding.state == "fixed" or busy:
        raise Refused(f"Finding {finding.n} has a fix in the tree. Undo it first.")


def _require_idle(finding: Finding) -> None:
    if finding.todo:
        raise Refused(f"Finding {finding.n} is busy ({finding.todo}). Try again when that is done.")
