"""Every way in which a finding, its fix or a review can move. The words are stored as they are.

New events are checked against these tables. Stored ones never are, so the rules can change.
"""

from typing import Literal, NamedTuple, get_args

from reviewtui.core.review.model.task import Todo

State = Literal["open", "fixing", "disputed", "flagged", "fixed", "skipped", "refuted", "excluded"]
Phase = Literal["opening", "reviewing", "deciding", "closing"]
Act = Literal[
    "fix", "edit", "skip", "refute", "overrule", "keep", "undo", "redo", "verify", "ask", "split",
    "retry", "queued", "remembered", "reopened", "duplicate", "excluded", "left", "admitted",
    "confirmed", "refuted", "uncertain", "agree", "disagree", "proposes", "ignore", "no rebuttal",
    "withdraw", "restate", "compromise", "answer", "failed", "cancelled", "reported", "patched",
    "edited", "applied", "lifted", "conflict", "fixed", "flagged", "rejected", "dropped", "undone",
    "undo failed", "reverted", "revise", "done", "repair", "previewed", "follows", "asked again",
    "proven", "unproven", "closed there",
]  # fmt: skip

ANY: tuple[State, ...] = get_args(State)
UNDECIDED: tuple[State, ...] = ("open", "excluded")
UNPATCHED: tuple[State, ...] = (*UNDECIDED, "fixing", "disputed", "skipped", "refuted")
AT_REST: tuple[State, ...] = (*UNDECIDED, "flagged", "fixed", "skipped", "refuted")


class Row(NamedTuple):
    """Of the new states and the next tasks, the first is the usual one."""

    allowed: tuple[State, ...]
    states: tuple[State | None, ...] = (None,)  # None: it stays as it is
    tasks: tuple[Todo | None, ...] = (None,)


# What a person does. A row with no rule of its own in `decisions` is an action as it stands.
DECISION: dict[Act, Row] = {
    "fix": Row(UNPATCHED, ("fixing",), ("fix",)),
    "revise": Row(("flagged", "fixed"), ("fixing",), ("fix",)),
    "done": Row(ANY, ("fixing",), ("collect",)),
    "edit": Row(UNPATCHED, ("fixing",), ("edit",)),
    "skip": Row(UNPATCHED, ("skipped",)),
    "refute": Row(UNPATCHED, ("disputed", "refuted"), (None, "rule", "draft")),
    "overrule": Row(UNPATCHED, ("refuted",)),
    "keep": Row(("flagged",), ("fixed",), (None, "prove")),
    "undo": Row(ANY, ("open", "fixing", "flagged"), (None, "undo")),
    "redo": Row(AT_REST, ("fixing", "fixed", "skipped", "refuted"), (None, "apply")),
    "verify": Row(UNDECIDED, tasks=("verify",)),
    "ask": Row(ANY, tasks=("ask",)),
    "split": Row(UNDECIDED, (None, "skipped"), ("split", None)),
}
FINDING: dict[Act, Row] = {
    "queued": Row(UNDECIDED, ("open", None), (None, "gate", "verify")),
    "remembered": Row(("open",), ("skipped", "refuted")),
    "reopened": Row(AT_REST, ("open",), (None, "gate", "verify")),
    "closed there": Row(UNDECIDED, ("skipped",)),
    "duplicate": Row(UNDECIDED, ("skipped",)),
    "excluded": Row(UNDECIDED, ("excluded",)),
    "left": Row(AT_REST, (None, "open")),
    "admitted": Row(UNDECIDED, ("fixing", "open"), ("fix", "judge")),
    "confirmed": Row(UNDECIDED, tasks=(None, "gate")),
    "refuted": Row(UNDECIDED, ("refuted",)),
    "uncertain": Row(UNDECIDED, ("open", "skipped")),
    "agree": Row(("open",), ("fixing",), ("fix",)),
    "disagree": Row(("open", "disputed"), ("disputed", "open"), ("rule", None)),
    "proposes": Row(("open",), ("disputed", "open"), ("rule", None)),
    "ignore": Row(("open",), ("skipped",)),
    "no rebuttal": Row(("disputed",), ("open",)),
    "withdraw": Row(("disputed",), ("refuted",)),
    "restate": Row(("disputed",), ("open",)),
    "compromise": Row(("disputed",), ("open", "fixing"), (None, "fix")),
    "answer": Row(ANY),
    "asked again": Row(("open", "disputed"), tasks=("rule", "judge", "draft")),
    "follows": Row(ANY, ("fixing", "flagged", "fixed", "open")),
    "failed": Row(ANY, AT_REST),
    "retry": Row(AT_REST, (None, "fixing", "disputed"), get_args(Todo)),
    "cancelled": Row(ANY, AT_REST),
    "reported": Row(UNDECIDED, ("skipped", "fixed")),
}
# An edit in place is measured whatever was decided meanwhile, so some of these allow any state.
FIX: dict[Act, Row] = {
    "patched": Row(("fixing",), tasks=("apply",)),
    "edited": Row(("fixing",), tasks=("check",)),
    "applied": Row(("fixing",), tasks=("check",)),
    "conflict": Row(("fixing",), tasks=("fix",)),
    "previewed": Row(("fixing",), tasks=("apply",)),
    "repair": Row(("fixing", "fixed"), ("fixing",), ("fix",)),
    "fixed": Row(ANY, ("fixed",), (None, "prove")),
    "proven": Row(("fixed",)),
    "unproven": Row(("fixed",)),
    "flagged": Row(ANY, ("flagged",)),
    "rejected": Row(("fixing", "fixed"), ("fixing",), ("undo",)),
    "dropped": Row(ANY, ("open",)),
    "undone": Row(("fixing",), ("open",)),
    "undo failed": Row(("fixing",), ("flagged", "fixed", "open")),
    "reverted": Row(("fixed",), ("open",)),
}
MOVES = DECISION | FINDING | FIX

# The events that belong to one part of a round, and the phases in which each may come.
REVIEW: dict[str, tuple[Phase, ...]] = {
    "RoundOpened": ("opening",),
    "Reviewed": ("reviewing",),
    "Missed": ("reviewing",),
    "Sealed": ("reviewing",),
    "Switched": ("closing",),
    "RoundClosed": ("closing",),
}
