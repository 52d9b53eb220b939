"""The task table: each kind of work, who does it, how it is batched, and how it is told."""

from typing import Literal, NamedTuple

# What a finding can wait for. The gate and a person's edit need no step.
Todo = Literal[
    "verify", "gate", "judge", "draft", "rule", "ask", "split", "fix", "edit", "apply", "check",
    "undo", "collect", "prove",
]  # fmt: skip
Extra = Literal["advise", "preview"]  # done beside the review, which never waits for it


class Task(NamedTuple):
    doing: str
    agent: Literal["reviewer", "author", "verifier"] | None = None  # None: our own work
    batch: Literal["each", "together", "by reviewer"] | None = None  # of the findings that wait
    state: Literal["fixing", "disputed"] | None = None  # theirs meanwhile; None leaves it
    reading: bool = False  # the review's status is `reviewing`, and not `fixing`
    writes: bool = False  # it needs the user's tree to itself
    known_as: str = ""  # to agents, which go by the reply that they give
    messages: tuple[str, str] = ("", "")  # in the thread: what goes out, and what comes back


# Steps start in this order.
TASKS = {
    "open": Task("taking a snapshot", reading=True, writes=True),
    "review": Task("reviewing", "reviewer", reading=True, messages=("request", "reply")),
    "verify": Task(
        "a skeptic is testing it", "verifier", "each", reading=True,
        messages=("claim to test", "verdict"),
    ),
    "seal": Task("proving the code unchanged", reading=True),
    "measure": Task("watching an edit", writes=True),
    "edit": Task("it is open in an editor", state="fixing"),
    "collect": Task("collecting your change", None, "together", "fixing", writes=True),
    "undo": Task("undoing the fix", None, "each", "fixing", writes=True),
    "apply": Task("applying the fix", None, "each", "fixing", writes=True),
    "draft": Task(
        "the author is drafting a rebuttal", "author", "each", "disputed", known_as="judge",
        messages=("to rebut", "draft"),
    ),
    "ask": Task("the reviewer is answering", "reviewer", "each", messages=("question", "answer")),
    "split": Task(
        "an agent is splitting it up", "verifier", "each", reading=True, known_as="review",
        messages=("to split", "parts"),
    ),
    "judge": Task(
        "the author is weighing it", "author", "together", messages=("to judge", "judgments")
    ),
    "rule": Task(
        "the reviewer is ruling on the rebuttal", "reviewer", "by reviewer", "disputed",
        messages=("rebuttal", "ruling"),
    ),
    "fix": Task("its fix is being made", "author", "each", "fixing", messages=("to fix", "fix")),
    "check": Task("checking the fix", None, "together", "fixing", writes=True),
    "prove": Task("running its test without the fix and with it", None, "each"),
    "close": Task("closing the round", reading=True, writes=True),
    "advise": Task(
        "the author is weighing it", "author", "together", known_as="judge",
        messages=("to advise on", "advice"),
    ),
    "preview": Task(
        "its preview is being made", "author", "each", known_as="fix",
        messages=("to preview", "preview"),
    ),
    "baseline": Task("running the check without any fix"),
    "pause": Task("waiting for the limit to reset"),
}  # fmt: skip
