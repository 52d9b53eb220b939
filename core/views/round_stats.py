"""How the rounds went: what each brought and left, and the sweep's coverage."""

from collections import Counter
from typing import Literal, NamedTuple

from reviewtui.core.review.model.finding import SETTLED, Finding
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.spending import Spending, spending


class RoundTally(NamedTuple):
    number: int
    new: int
    repeated: int
    fixed: int
    open: int  # at the round's end, or now for the last one
    spent: Spending


class Coverage(NamedTuple):
    role: str
    result: Literal["found", "none", "could not be swept", "pending"]
    findings: tuple[int, ...]
    examined: str
    not_examined: str


def tallies(review: Review) -> list[RoundTally]:
    findings = review.shown_findings
    return [
        RoundTally(
            number,
            sum(each.rounds[0] == number for each in findings),
            sum(number in each.rounds[1:] for each in findings),
            sum(
                _state_after(each, number, review) == "fixed" and _fixed_in(each, number)
                for each in findings
            ),
            sum(_state_after(each, number, review) not in ("", *SETTLED) for each in findings),
            spending(call for call in review.calls if call.round == number),
        )
        for number in (each.number for each in review.rounds)
    ]


def _state_after(finding: Finding, number: int, review: Review) -> str:
    if number == review.number:
        return finding.state
    return next((each.state for each in reversed(finding.history) if each.round <= number), "")


def _fixed_in(finding: Finding, number: int) -> bool:
    return any(each.round == number and each.state == "fixed" for each in finding.history)


def warnings(review: Review) -> list[str]:
    """Signs that a review is not converging. They are only ever shown; none stops it."""
    if len(review.rounds) < 2:
        return []
    found = []
    places = {(f.claim.file, number) for f in review.shown_findings for number in f.rounds}
    for file, count in Counter(file for file, _ in sorted(places, key=str) if file).most_common(1):
        if count > 1:
            found.append(f"{file} has had findings in {count} of {len(review.rounds)} rounds.")
    before, last = tallies(review)[-2:]
    if 0 < before.new <= last.new:
        found.append(f"New findings are not falling: {before.new}, then {last.new}.")
    return found


def coverage(review: Review) -> list[Coverage]:
    """A row for each defect class of a sweep; none for other workflows."""
    if not (review.rounds and review.settings.workflow.per_class):
        return []
    first = review.rounds[0]
    answers = {each.role: each for each in first.answers}
    failed = {each.role: each.failure.message for each in first.failed}
    rows = []
    for role in (each.role for each in first.workflow.reviewers):
        found = tuple(f.n for f in review.findings if role in f.roles and f.state != "refuted")
        if answer := answers.get(role):
            result: Literal["found", "none"] = "found" if found else "none"
            rows.append(Coverage(role, result, found, answer.examined, answer.not_examined))
        elif role in failed:
            rows.append(Coverage(role, "could not be swept", found, "", failed[role]))
        else:
            rows.append(Coverage(role, "pending", found, "", ""))
    return rows
