"""A piece of work that a review waits for or does on the side, and the table of its kinds."""

from typing import Literal, NamedTuple


class Failure(NamedTuple):
    kind: str  # such as not_logged_in, limit, timeout or bad_reply
    message: str  # the cause and the remedy
    resets: float = 0  # for a limit: when the agent said that it ends, in seconds since 1970


class Task(NamedTuple):
    """It never runs twice. A retry, a repair and the next stage of a fix are new tasks."""

    kind: str
    findings: tuple[int, ...] = ()
    blocks: bool = False  # the round waits for it
    by_person: bool = False  # so no budget stops it, and a faulty fix is flagged, not dropped
    note: str = ""  # words for the agent
    fix: int = 0
    cause: str = ""  # the act that led to it, such as `revise`, `repair` or `conflict`
    tries: int = 0  # how often the agent has been asked again for the same request
    id: int = 0  # the number of the event that added it
    round: int = 0
    answer: str = ""
    failure: Failure | None = None  # it stays open with this, until it is retried or given up
    note_is_authors: bool = False  # such as a rebuttal that the author drafted; else a person's


class TaskKind(NamedTuple):
    doing: str
    agent: Literal["reviewer", "author", "verifier"] | None = None  # None: our own work
    batch: Literal["each", "together", "by reviewer"] | None = None  # None: no runner takes it
    state: Literal["fixing", "disputed"] | None = None  # of its findings while the round waits
    blocks_round: bool = True
    on_request: bool = False  # a person starts it by its name, and it needs no rule for that
    for_triage: bool = False  # it serves only while its finding is undecided
    reading: bool = False  # the review's status is `reviewing`, and not `fixing`
    writes: bool = False  # it needs the user's tree to itself
    edits: bool = False  # its agent may change files
    reply: str = ""  # the shape of the agent's reply, where that is not named like the kind
    messages: tuple[str, str] = ("", "")  # in the thread: what goes out, and what comes back


# Tasks start in this order.
KINDS = {
    "open": TaskKind("taking a snapshot", reading=True, writes=True),
    "review": TaskKind("reviewing", "reviewer", reading=True, messages=("request", "reply")),
    "verify": TaskKind(
        "a skeptic is testing it", "verifier", "each", blocks_round=False, for_triage=True,
        reading=True, edits=True, messages=("claim to test", "verdict"),
    ),
    "reproduce": TaskKind(
        "the skeptic's test is running", None, "each", blocks_round=False, for_triage=True,
        reading=True,
    ),
    "gate": TaskKind(""),  # it waits until all of the round's findings are in
    "seal": TaskKind("proving the code unchanged", reading=True),
    "measure": TaskKind("watching an edit", writes=True),
    "edit": TaskKind("it is open in an editor", state="fixing"),
    "collect": TaskKind("collecting your change", None, "together", "fixing", writes=True),
    "undo": TaskKind("undoing the fix", None, "each", "fixing", writes=True),
    "apply": TaskKind("applying the fix", None, "each", "fixing", writes=True),
    "bring_tests": TaskKind("adding its test to the fix", None, "each", "fixing", writes=True),
    "draft": TaskKind(
        "the author is drafting a rebuttal", "author", "each", "disputed", reply="judge",
        messages=("to rebut", "draft"),
    ),
    "ask": TaskKind(
        "the reviewer is answering", "reviewer", "each", blocks_round=False,
        messages=("question", "answer"),
    ),
    "split": TaskKind(
        "an agent is splitting it up", "verifier", "each", reading=True, reply="review",
        messages=("to split", "parts"),
    ),
    "judge": TaskKind(
        "the author is weighing it", "author", "together", messages=("to judge", "judgments")
    ),
    "rule": TaskKind(
        "the reviewer is ruling on the rebuttal", "reviewer", "by reviewer", "disputed",
        messages=("rebuttal", "ruling"),
    ),
    "fix": TaskKind(
        "its fix is being made", "author", "each", "fixing", edits=True, messages=("to fix", "fix")
    ),
    "check": TaskKind("checking the fix", None, "together", "fixing", writes=True),
    "prove": TaskKind("running its test without the fix and with it", None, "each"),
    "close": TaskKind("closing the round", reading=True, writes=True),
    "advise": TaskKind(
        "the author is weighing it", "author", "together", blocks_round=False, for_triage=True,
        reply="judge", messages=("to advise on", "advice"),
    ),
    "preview": TaskKind(
        "its preview is being made", "author", "each", "fixing", blocks_round=False,
        for_triage=True, edits=True, reply="fix", messages=("to preview", "preview"),
    ),
    "trial": TaskKind(
        "its preview is being checked", None, "each", blocks_round=False, for_triage=True
    ),
    "baseline": TaskKind("running the check without any fix", blocks_round=False),
    "pause": TaskKind("waiting for the limit to reset", blocks_round=False),
}  # fmt: skip
