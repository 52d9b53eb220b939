"""How a round and a review end: what submitting will do, and what is left to commit."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from reviewtui.core.protocol.text import flowed, plural
from reviewtui.core.review import approval
from reviewtui.core.review.state import Finding, Review

SUBJECT = 72


def next_step(review: Review, changed: bool) -> str:
    """`changed` is whether the code differs from what the round's reviewer saw."""
    if not ((changed or review.round.edited) and review.agents.reviewer):
        return "ends it"
    same_limit = review.mode == review.settings.mode and review.workflow.mode != "report"
    if review.number >= review.limits.rounds and (same_limit or review.settings.rounds_given):
        return "holds it"
    return f"sends round {review.number + 1}"


def forecast(review: Review, changed: Sequence[str]) -> list[str]:
    """What submitting now will do, as sentences. `changed` are the files changed in this round."""
    busy = sum(each.state in ("fixing", "disputed") for each in review.findings)
    moved = bool(changed) or any(each.state == "fixing" for each in review.findings)
    step, undecided = next_step(review, moved), sum(each.undecided for each in review.findings)
    said = [f"It first waits for the work on {plural(busy, 'finding')}."] * bool(busy)
    if step == "ends it":
        outcome, why = approval.ending(review)
        if moved:
            outcome, why = "unresolved", "This import has no reviewer to look at the fixes."
        return [f"This ends the review as {outcome}.", why, *said]
    counts = Counter(
        each.state for each in review.findings if each.history[-1].round == review.number
    )
    told = ", ".join(f"{counts[s]} {s}" for s in ("fixed", "skipped", "refuted") if counts[s])
    to = " and ".join(each.label for each in review.reviewers)
    first = f"This sends round {review.number + 1} to {to}."
    if step == "holds it":
        first = f"This holds round {review.number + 1} at the round limit, until you continue."
    said += [f"It reports {told}."] * bool(told)
    said += [f"It has {plural(len(changed), 'changed file')}."] * bool(changed)
    return [
        first,
        *said,
        *[f"{approval.count([f for f in review.findings if f.undecided])} still undecided."]
        * bool(undecided),
    ]


def fixed_files(review: Review) -> dict[str, list[Finding]]:
    """The files that hold fixes, each with the findings whose fixes those are."""
    found: dict[str, list[Finding]] = {}
    for each in review.shown_findings:
        paths = {c.path for w in review.writes if w.patch in each.applied for c in w.changes}
        for path in paths:
            found.setdefault(path, []).append(each)
    return dict(sorted(found.items()))


def commit_message(review: Review) -> str:
    fixed = [each for each in review.shown_findings if each.applied]
    titles = [flowed(each.claim.title[:400]).rstrip(".") for each in fixed]
    if len(titles) == 1 and len(subject := f"Fix: {titles[0]}") <= SUBJECT:
        return subject + "\n"
    items = (textwrap.fill(f"- {each}", SUBJECT, subsequent_indent="  ") for each in titles)
    return "\n".join([f"Fix {plural(len(fixed), 'review finding')}", "", *items, ""])
