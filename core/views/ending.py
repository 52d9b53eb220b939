"""How a round and a review end: what submitting will do, and what is left to commit."""

from collections import Counter
from collections.abc import Sequence

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import SETTLED, Finding
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import approval
from reviewtui.core.review.rules.advance import if_submitted
from reviewtui.core.text.safe import plural


def next_step(review: Review, changed: bool) -> str:
    """`changed` is whether the code differs from what the round's reviewer saw."""
    step = if_submitted(review, changed)
    if isinstance(step, ev.Ended):
        return "ends it"
    if isinstance(step, ev.Held):
        return "goes on or holds" if step.cause == "rounds" else "holds it"
    return f"sends round {review.number + 1}"


def meets_round_limit(review: Review, changed: bool) -> bool:
    step = if_submitted(review, changed or any(each.state == "fixing" for each in review.findings))
    return isinstance(step, ev.Held) and step.cause == "rounds"


def forecast(review: Review, changed: Sequence[str]) -> list[str]:
    """What submitting now will do, as sentences. `changed` are the files changed in this round."""
    states = [each.state for each in review.findings]
    busy = states.count("fixing") + states.count("disputed")
    said = [f"It first waits for the work on {plural(busy, 'finding')}."] if busy else []
    step = if_submitted(review, bool(changed) or "fixing" in states)
    if isinstance(step, ev.Ended):
        return [f"This ends the review as {step.outcome}.", str(step.reason), *said]
    to = " and ".join(each.label for each in review.reviewers)
    first = f"This sends round {review.number + 1} to {to}."
    if isinstance(step, ev.Held):
        first = f"This holds round {review.number + 1}, until you continue."
        if step.cause == "rounds":
            first = f"Round {review.number + 1} would go to {to}, and is past the round limit."
    counts = Counter(f.state for f in review.findings if f.history[-1].round == review.number)
    if told := ", ".join(f"{counts[state]} {state}" for state in SETTLED if counts[state]):
        said.append(f"It reports {told}.")
    if changed:
        said.append(f"It has {plural(len(changed), 'changed file')}.")
    if undecided := [each for each in review.findings if each.undecided]:
        said.append(f"{approval.count(undecided)} still undecided.")
    return [first, *said]


def fixed_files(review: Review) -> dict[str, list[Finding]]:
    """The files that hold fixes, each with the findings whose fixes those are."""
    found: dict[str, list[Finding]] = {}
    for each in review.shown_findings:
        paths = {c.path for w in review.writes if w.patch in each.writes for c in w.changes}
        for path in paths:
            found.setdefault(path, []).append(each)
    return dict(sorted(found.items()))
