"""Who said what about a finding, in words for an agent.

A finding's `reason` is written for the person, who is its "you". An agent would take that for
itself, so here each text names its speaker.
"""

from collections.abc import Mapping
from typing import NamedTuple

from reviewtui.core.review.model.events import PERSON
from reviewtui.core.review.model.finding import RULINGS, Finding
from reviewtui.core.review.model.settings import CHECK, IMPORTED
from reviewtui.core.review.model.task import Task
from reviewtui.core.text.safe import flowed, one_line, place

Lines = Mapping[int, int | None]  # where each finding is now

_RAISERS = {
    PERSON: "the project's owner",
    CHECK: "the project's check",
    IMPORTED: "a review that was made elsewhere",
}
_CONFIDENCE = {
    "confirmed": ", who traced it",
    "plausible": ", who did not trace it and finds it only plausible",
    None: "",
}
_OWNERS_ACTS = {
    "skip": "is not to be fixed",
    "defer": "is put off until a later review",
    "overrule": "is mistaken, whatever the reviewer holds",
    "refute": "is disputed",
    "fix": "is to be fixed",
    "revise": "is to have its fix revised",
    "done": "is fixed by hand",
    "keep": "keeps its fix despite a failed check",
    **dict.fromkeys(RULINGS, "is disputed"),
    "intended": "describes what is intended",
}
# The reasons that speak to the person, or that hold the person's words.
_REWORDED = {
    "overruled": "Overruled by the project's owner.",
    "overruled_because": "Overruled by the project's owner.",
    "kept": "The project's owner keeps its fix despite a failed check.",
    "remembered": "It was dismissed in an earlier review.",
    "no_own_change": "No fix: nothing was changed.",
}


class Turn(NamedTuple):
    """One thing that was said. Only the owner's words stand outside a fence."""

    lead: str
    text: str
    is_owners: bool = False


def heading(finding: Finding, lines: Lines) -> str:
    where = place(finding.claim.file, lines.get(finding.n, finding.claim.line))
    return f"Finding {finding.n} [{finding.severity}] {where}: {one_line(finding.claim.title)}"


def claim(finding: Finding, lines: Lines) -> str:
    said, ruling = finding.claim, finding.ruling
    raiser = _RAISERS.get(finding.roles[0]) or f"a reviewer{_CONFIDENCE[said.confidence]}"
    details = (
        ("Raised by ", f"{raiser}."),
        ("", said.body),
        ("Evidence: ", said.evidence),
        *(("Raised again as: ", each) for each in finding.wordings[-3:]),
        ("After a rebuttal: ", str(ruling.reason) if ruling else ""),
        ("Suggestion: ", finding.suggestion or said.suggestion),
    )
    return "\n".join([heading(finding, lines), *(lead + text for lead, text in details if text)])


def with_skeptic(finding: Finding, lines: Lines) -> str:
    """For all but a skeptic, who must not lean on another's verdict."""
    verdict = finding.verdict
    is_given = verdict and verdict.reason.kind != "skeptic_failed"
    return claim(finding, lines) + (f"\n{verdict.reason}" if verdict and is_given else "")


def standing(finding: Finding) -> str:
    """Why the finding stands as it does, less the owner's own words."""
    why, decision = finding.why, finding.decision
    if why.kind == "text" and why == decision.reason:
        if decision.by == PERSON and not decision.adopted:
            return ""
        if decision.by == PERSON or decision.act in ("agree", "disagree", "proposes"):
            return f"The author said: {why}"
    return _REWORDED.get(why.kind) or finding.reason


def owners_decision(finding: Finding) -> str:
    decision = finding.decision
    note = "" if decision.adopted else flowed(decision.note)
    is_dismissal = decision.act in ("skip", "overrule")
    if decision.act not in _OWNERS_ACTS or not (note or is_dismissal):
        return ""
    decided = f"Finding {finding.n} {_OWNERS_ACTS[decision.act]}"
    return f"{decided}: {note}" if note else f"{decided}."


def questions(finding: Finding) -> list[Turn]:
    """What the owner has asked the reviewer about a finding, with each answer."""
    return [
        turn
        for each in finding.answered("ask")
        for turn in (
            Turn(f"The project's owner asked about finding {finding.n}", each.note, True),
            Turn("The reviewer answered", each.answer),
        )
    ]


def tries_without_a_fix(findings: list[Finding]) -> list[Turn]:
    """Each time that the author replied and changed nothing, with what it had been told."""
    tasks = {each.id: each for f in findings for each in f.answered("fix", "preview")}
    return [
        turn
        for _, each in sorted(tasks.items())
        for turn in (
            Turn("The project's owner said", each.note, True),
            Turn("You, the author, changed nothing and replied", each.answer),
        )
    ]


def rebuttal(finding: Finding, task: Task) -> Turn:
    if not task.note_is_authors:
        return Turn(f"The project's owner rebuts finding {finding.n}", task.note, True)
    advice = finding.advice
    plan = advice.plan if advice and advice.decision == "compromise" else ""
    proposal = plan and f"\nThe author proposes instead: {plan}"
    return Turn(f"The author rebuts finding {finding.n}", task.note + proposal)
