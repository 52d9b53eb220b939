"""What a person can do to a finding. Each rule returns events, or says why not."""

from collections.abc import Callable, Iterable
from functools import partial

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import SETTLED, Decision, Finding, State
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.message import NO_REASON, Message, quote, say
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import KINDS
from reviewtui.core.review.rules import advising, fixing, groups, reproducing, steps, undoing
from reviewtui.core.review.rules.auto_fix_threshold import can_fix
from reviewtui.core.review.rules.remembering import AS_ADVISED, TEST_PASSES, is_adopted
from reviewtui.core.review.rules.status import status
from reviewtui.core.review.rules.steps import Events

Rule = Callable[[Review, Finding, str], Events]


def _mine(act: str, note: str, state: State = "open", reason: Message = NO_REASON) -> Decision:
    return Decision(act, ev.PERSON, state, reason, note=note)


def _dismissal(
    finding: Finding, act: str, note: str, state: State = "open", reason: Message = NO_REASON
) -> Decision:
    return _mine(act, note, state, reason)._replace(adopted=is_adopted(finding, note))


def fix(review: Review, finding: Finding, note: str) -> Events:
    standing = finding.standing_fix
    if standing and (finding.state == "flagged" or (finding.state == "fixed" and note)):
        if not review.agents.author:
            raise Refused(
                f"No author agent is available to revise the fix of finding {finding.n}. "
                "Mend it yourself and mark it done, or keep or undo it."
            )
        steps.require_idle(finding, "prove")
        return steps.reopen(review) + fixing.rework(review, standing, _mine("revise", note), "fix")
    if finding.state in ("fixing", "fixed") and not finding.waits_for("undo"):
        return []
    _require_no_patch(finding)
    if not can_fix(review, finding):
        raise Refused(
            f"No author agent is available for finding {finding.n}. Fix it in your editor "
            f"(e in the dashboard, or afterwards `reviewtui done {finding.n}`), "
            "or install an agent and name it with `reviewtui retry --author`."
        )
    note = note if review.agents.author else ""  # a ready replacement takes none
    members = groups.to_fix_with(review, finding)
    return steps.reopen(review) + fixing.begin(review, members, _mine("fix", note))


def done(review: Review, finding: Finding, note: str) -> Events:
    """A person has fixed it. With a fix in the tree already, their change revises that."""
    if finding.waits_for("collect"):
        return []
    steps.require_idle(finding, "gate", "prove")
    if any(each.snapshot for each in review.fixes):
        raise Refused("Another fix is being made in your files. Wait for it, or undo it.")
    if standing := finding.standing_fix:
        return steps.reopen(review) + fixing.rework(
            review, standing, _mine("done", note), "collect"
        )
    if finding.state == "fixed":
        return []
    # The change is looked for in a finding's own file, so only those there can share it.
    mates = groups.undecided_mates(review, finding) if finding.undecided else []
    members = [finding, *(each for each in mates if each.claim.file == finding.claim.file)]
    return steps.reopen(review) + fixing.begin(review, members, _mine("done", note), "collect")


def edit(review: Review, finding: Finding, note: str) -> Events:
    _require_no_patch(finding)
    if finding.state == "fixing" or any(each.snapshot for each in review.fixes):
        raise Refused("Another fix is being made. Wait for it, or undo it.")
    if status(review) == "reviewing":
        raise Refused("The reviewer is reading this code. Edit it when the reply is in.")
    return steps.reopen(review) + fixing.begin(review, [finding], _mine("edit", note), "edit")


def follow_advice(review: Review, finding: Finding, note: str) -> Events:
    if not finding.undecided:
        return []
    if not (advice := finding.advice):
        coming = "It is on its way." if finding.waits_for("advise") else "Ask for it first."
        raise Refused(f"There is no advice on finding {finding.n} yet. {coming}")
    if advice.action == "fix":
        return fix(review, finding, note)
    rule = refute if advice.action == "refute" else skip
    return rule(review, finding, note or advice.reason or AS_ADVISED)


def skip(review: Review, finding: Finding, note: str) -> Events:
    _require_no_patch(finding)
    if finding.state == "skipped" and not (note or finding.deferred):
        return []
    return steps.decide(finding, _dismissal(finding, "skip", note, "skipped", quote(note)))


def defer(review: Review, finding: Finding, note: str) -> Events:
    """It is skipped in this review, and comes back in the next."""
    _require_no_patch(finding)
    if finding.deferred and not note:
        return []
    why = say("put_off_because", note) if note else say("put_off")
    return steps.decide(finding, _dismissal(finding, "defer", note, "skipped", why))


def refute(review: Review, finding: Finding, note: str) -> Events:
    _require_no_patch(finding)
    if finding.state in ("refuted", "disputed"):
        return []
    note = note or finding.advised_rebuttal
    if not note and (test := finding.reproduction) and test.result == "passes":
        note = TEST_PASSES
    if not review.agent_for("rule", finding):
        return steps.decide(finding, _dismissal(finding, "refute", note, "refuted", quote(note)))
    if not note and not review.agents.author:
        raise Refused("No author agent is available to draft a rebuttal. Give one as a note.")
    dispute = steps.task("rule" if note else "draft", finding, by_person=True, note=note)
    dispute = dispute._replace(note_is_authors=bool(note) and is_adopted(finding, note))
    return steps.decide(finding, _dismissal(finding, "refute", note), dispute)


def overrule(review: Review, finding: Finding, note: str) -> Events:
    _require_no_patch(finding)
    why = say("overruled_because", note) if note else say("overruled")
    words = note or finding.own_rebuttal
    return steps.decide(finding, _dismissal(finding, "overrule", words, "refuted", why))


def keep(review: Review, finding: Finding, note: str) -> Events:
    if finding.state == "fixed":
        return []
    if finding.state != "flagged":
        raise Refused(f"Finding {finding.n} is {finding.state}; only a flagged fix can be kept.")
    if not note:
        raise Refused("Keeping a flagged fix needs a note that says why; it goes into the report.")
    return undoing.kept(review, finding, note)


def verify(review: Review, finding: Finding, note: str) -> Events:
    if not review.agents.verifier:
        raise Refused("No agent is available as a skeptic. Start a review with --verifier.")
    if (task := finding.waits_for("verify", "reproduce")) and (task.blocks or task.by_person):
        steps.require_idle(finding, busy=task)
    if task and not note:  # the dashboard has begun it
        return [ev.TaskRequested(task.id)]
    ended: Events = [ev.TaskEnded(task.id)] if task else []  # its skeptic lacks the note
    review = after(review, ended)
    return ended + start_task("verify", review, review.finding(finding.n), note)


def ask(review: Review, finding: Finding, note: str) -> Events:
    if not review.agent_for("ask", finding):
        raise Refused("This finding came from lint or an import, so there is no reviewer to ask.")
    if not note:
        raise Refused("Type the question as a note.")
    return start_task("ask", review, finding, note)


def split(review: Review, finding: Finding, note: str) -> Events:
    if finding.severity != "unclassified" or not finding.undecided:
        raise Refused("Only an open, unclassified finding can be split up.")
    if not review.agents.verifier:
        raise Refused("No agent is available to split it. Import it again with --verifier.")
    return start_task("split", review, finding, note)


def start_task(kind: str, review: Review, finding: Finding, note: str) -> Events:
    """The action for a task that needs no rule of its own. The note is for its agent."""
    task = steps.task(kind, finding, by_person=True, note=note)
    if task.blocks or KINDS[kind].for_triage:
        steps.require_undecided(finding)
    if task.blocks or finding.waits_for(kind):
        steps.require_idle(finding, busy=finding.waits_for(kind))
    failed = [ev.TaskEnded(each.id) for each in finding.tasks if each.kind == kind]
    task = task._replace(cause=kind)
    noted = ev.Noted(task.findings, ev.PERSON, kind, quote(note))
    return [*(steps.stop(finding) if task.blocks else failed), ev.TaskAdded(task), noted]


ON_FINDINGS: dict[str, Rule] = {
    "fix": fix,
    "done": done,
    "follow": follow_advice,
    "skip": skip,
    "defer": defer,
    "refute": refute,
    "overrule": overrule,
    "keep": keep,
    "undo": undoing.undo,
    "take_back": undoing.take_back,
    "redo": undoing.redo,
    "redo_earlier": partial(undoing.redo, earliest=True),
    "verify": verify,
    "drop_test": reproducing.drop_test,
    "ask": ask,
    "split": split,
    "advise": advising.advise,
    "preview": advising.preview,
    "part": groups.part,
}
# A kind of task that has no rule of its own is started by an action of its name.
ON_FINDINGS |= {k: partial(start_task, k) for k, row in KINDS.items() if row.on_request}
DISMISSING = ("skip", "defer", "refute", "overrule", "follow")
UNDOING = ("undo", "take_back", "redo", "redo_earlier")
_AIMS: dict[str, tuple[State, ...]] = {
    "fix": ("fixed",),
    "done": ("fixed",),
    "skip": ("skipped",),
    "defer": ("skipped",),
    "refute": ("refuted",),
    "overrule": ("refuted",),
    "follow": SETTLED,
    "keep": ("fixed",),
    "undo": ("open",),
    "redo": (*SETTLED, "flagged"),
    "redo_earlier": ("fixed", "flagged"),
}


def take(
    review: Review, action: str, numbers: Iterable[int], note: str = ""
) -> tuple[Events, dict[int, str]]:
    """The events of one action on several findings, and why it does not apply to some."""
    refusals: dict[int, str] = {}
    reached_already: set[int] = set()  # through a fix that they share with an earlier one

    def on(now: Review, n: int) -> Events:
        try:
            events = [] if n in reached_already else ON_FINDINGS[action](now, now.finding(n), note)
        except Refused as refusal:
            refusals[n] = refusal.message
            return []
        reached_already.update(each.n for each in events if isinstance(each, ev.Decided))
        return numbered(events, review.seq)

    return steps.in_turn(review, dict.fromkeys(numbers), on), refusals


def objection(review: Review, action: str, n: int, note: str = "") -> str | None:
    """Why the action would be refused, or do nothing, on this state."""
    finding = review.finding(n)
    try:
        require_active(review, action)
        events = ON_FINDINGS[action](review, finding, note)
    except Refused as refusal:
        return refusal.message
    return None if events else f"Finding {n} is already {finding.state}."


def numbered(events: Events, action_id: int) -> Events:
    """All that one action decides has one id, so that one key takes it all back."""
    return [
        each._replace(decision=each.decision._replace(id=action_id))
        if isinstance(each, ev.Decided) and each.decision.act != "undo"
        else each
        for each in events
    ]


def reached(action: str, finding: Finding) -> bool:
    """Whether the finding is where the action was to bring it."""
    if any(each.failure and action in (each.kind, each.cause) for each in finding.tasks):
        return False
    if action == "refute" and finding.intended:
        return True
    if action in _AIMS:
        thwarted = finding.failed or finding.why.kind in ("not_revised", "undo_conflict")
        return finding.state in _AIMS[action] and not thwarted
    made = {"part": not finding.group, "advise": finding.advice, "preview": finding.preview}
    return bool(made.get(action, True))


def makes_a_fix(action: str, findings: Iterable[Finding]) -> bool:
    if action == "follow":
        return any(each.advice and each.advice.action == "fix" for each in findings)
    return action in ("fix", "done", "preview")


def moves_a_fix(action: str, findings: Iterable[Finding]) -> bool:
    """Whether it takes a fix out of the tree, or puts one back."""
    if action in ("undo", "take_back"):
        return any(each.applied for each in findings)
    return action in UNDOING


def require_active(review: Review, action: str = "") -> None:
    """A cancelled review's fixes stay in the tree, so they can still be undone."""
    if review.abandoned and not (review.outcome == "cancelled" and action in UNDOING):
        raise Refused(f"Review {review.short_id} is {review.outcome}. Start a new review.")


def _require_no_patch(finding: Finding) -> None:
    n, fix = finding.n, finding.chosen_fix
    if finding.state == "flagged":
        raise Refused(f"Finding {n} has a flagged fix. Keep it or undo it first.")
    if fix and finding.state == "fixing" and fix.findings[0] != n:
        raise Refused(f"Finding {n} shares the fix of {fix.findings[0]}. Undo that first.")
    in_tree = finding.standing_fix or finding.is_edited_in_place or finding.waits_for("undo")
    if finding.state == "fixed" or in_tree:
        raise Refused(f"Finding {n} has a fix in the tree. Undo it first.")
