"""What an agent's answer does to a review."""

from functools import partial

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Claim, Reading, Verdict
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.rules.moves import move
from reviewtui.core.review.rules.table import Act


def missed(review: Review, role: str, failure: ev.Failure) -> ev.Missed:
    """A reply that cannot be read is asked for once more; other failures only where set."""
    mine = [each for each in review.round.misses if each.role == role]
    second = bool(mine) and not mine[-1].final
    again = failure.kind == "bad_reply" or (
        review.workflow.retry_failed and failure.kind != "limit"
    )
    return ev.Missed(role, failure, final=second or not again)


def unusable(reading: Reading, asked_for_verdict_line: bool) -> str | None:
    """Why a reply is no review. Findings speak for themselves; an approval must be stated."""
    if not reading.complete:
        return None  # it is readable, and says itself that it is no whole review
    if reading.outcome == "cut_off":
        return "The reply was cut off."
    if reading.outcome == "unreadable":
        return "The reply holds no readable review."
    if reading.verdict is None and (asked_for_verdict_line or not reading.claims):
        return "The reply gives no verdict."
    return None


def reviewed(
    review: Review, role: str, reading: Reading, edited: tuple[str, ...] = ()
) -> ev.Reviewed | ev.Missed:
    """`review` holds this reply's findings already."""
    if not reading.complete:
        said = " ".join(filter(None, (reading.examined, reading.not_examined or reading.summary)))
        why = f"It did not complete the review. {said[:600]}".strip()
        return ev.Missed(role, ev.Failure("not_examined", why), final=True)
    approved = reading.outcome in ("clean", "approved_with_findings")
    verdict: Verdict = "approved" if approved else "findings"
    imported = review.settings.target.kind == "import" and review.number == 1
    unseen = {write.patch for write in review.round_writes}
    named = (f for f in review.findings if f.n in reading.resolved and f.state == "fixed")
    fixers = {review.finding(f.follows or f.n).n for f in named if review.number not in f.rounds}
    resolved = tuple(
        each.n
        for each in map(review.finding, sorted(fixers))
        if each.state == "fixed" and each.applied and each.applied[-1] not in unseen
    )
    return ev.Reviewed(
        role,
        verdict,
        reading.summary,
        reading.examined,
        reading.not_examined,
        unstated=reading.verdict is None and not imported,
        edited=edited,
        resolved=resolved,
    )


def failed(review: Review, finding: Finding, by: str, failure: ev.Failure) -> ev.Moved:
    """The work on a finding could not be done. It rests, and `retry` takes it up again."""
    optional = not (finding.requested or review.workflow.confirmed_only or failure.kind == "limit")
    if finding.todo == "verify" and optional:
        why = f"Needs a person: the skeptic failed. {failure.message}"
        return move(finding, "uncertain", why, by=by)
    state, why = finding.state_at_rest, finding.reason_at_rest(failure.message)
    why = (why or failure.message) if state == "flagged" else why
    return move(finding, "failed", why, by=by, to=state, note=finding.note)._replace(
        failure=failure
    )


def unread(review: Review, finding: Finding, by: str, failure: ev.Failure) -> ev.Moved:
    """An answer in prose is asked for once more, in the format."""
    once_more = finding.history[-1].act != "asked again" and failure.kind == "bad_reply"
    if once_more and finding.todo in ("rule", "judge", "draft"):
        return move(finding, "asked again", finding.reason, todo=finding.todo, note=finding.note)
    return failed(review, finding, by, failure)


def verified(review: Review, finding: Finding, by: str, verdict: str, why: str) -> ev.Moved:
    said = partial(move, finding, by=by)
    if verdict == "refuted":
        return said("refuted", f"Refuted by the skeptic: {why}")
    if verdict == "confirmed":
        why = f"Confirmed by the skeptic: {why}"
        return said("confirmed", why, todo=None if finding.requested else "gate")
    if review.workflow.confirmed_only and not finding.requested:
        return said("uncertain", f"The skeptic could not confirm it: {why}", to="skipped")
    return said("uncertain", f"Needs a person: the skeptic is uncertain. {why}")


def judged(review: Review, finding: Finding, by: str, decision: str, why: str) -> ev.Moved:
    said = partial(move, finding, by=by)
    if decision == "disagree" or (decision == "compromise" and finding.todo == "judge"):
        act: Act = "disagree" if decision == "disagree" else "proposes"
        if not review.agent_for("rule", finding):
            return said(act, f"Needs a person: the author objects. {why}", to="open", todo=None)
        return said(act, note=why or "The author disagrees.")
    if finding.todo == "draft":
        return said("no rebuttal", f"The author finds no rebuttal: {why}")
    if decision == "ignore":
        return said("ignore", f"The author finds it unneeded: {why}")
    return said("agree", why)


def ruled(finding: Finding, by: str, ruling: str, why: str, suggestion: str) -> ev.Moved:
    said = partial(move, finding, by=by)
    if ruling == "withdraw":
        return said("withdraw", f"Withdrawn by the reviewer: {why}")
    if ruling == "restate":
        return said("restate", f"Restated by the reviewer: {why}")
    offer = said("compromise", f"The reviewer offers a compromise: {why}")
    offer = offer._replace(suggestion=suggestion)
    return offer if finding.requested else offer._replace(state="fixing", todo="fix")


def answered(finding: Finding, by: str, text: str) -> ev.Moved:
    return move(finding, "answer", finding.reason, by=by, note=text[:8000])


def split_up(finding: Finding, by: str, arrivals: list[ev.Event]) -> list[ev.Event]:
    """The text gives way to its parts. They are for the person who asked, so they pass no gate."""
    parts = sorted({e.n for e in arrivals if isinstance(e, ev.Raised) and e.n != finding.n})
    if not parts:
        why = "Needs a person: the agent found no separate findings in it."
        return [move(finding, "left", why, by=by)]
    settled = [e._replace(todo=None) if isinstance(e, ev.Moved) else e for e in arrivals]
    why = f"Split into findings {', '.join(map(str, parts))}."
    return [*settled, move(finding, "split", why, by=by, to="skipped", todo=None)]


def whole_import(reading: Reading, text: str) -> Reading:
    """Nothing read never means clean: what could not be read stays whole, as one finding."""
    titles = {
        "unreadable": "A review that could not be read",
        "cut_off": "The review is cut off, so findings may be missing",
    }
    if reading.outcome not in titles:
        return reading
    whole = Claim("unclassified", titles[reading.outcome], text.strip())
    return Reading(
        "findings",
        claims=(*reading.claims, whole),
        paths_from=reading.paths_from,
        wide_columns=True,
    )
