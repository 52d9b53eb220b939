"""Advice and previews: asking for them, taking them in, and what the dashboard asks by itself."""

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import SEVERITIES, Advice
from reviewtui.core.review.model.patch import Check, Patch, Preview
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.model.spending import spent_budget
from reviewtui.core.review.rules import fixing, groups
from reviewtui.core.review.rules.auto_fix_threshold import can_fix
from reviewtui.core.review.rules.scheduler import covered, is_called, step_for, uses_replacement

MOST_UNASKED = 50  # findings in the call for advice that the dashboard makes by itself


def _require_open(review: Review, finding: Finding) -> None:
    if not finding.undecided:
        raise Refused(f"Finding {finding.n} is {finding.state}. Undo that first.")
    if review.phase in ("opening", "closing") and not review.hold:
        raise Refused("The round is being sent. Ask again when the reply is in.")
    if limit := review.limit_of(review.agents.author):
        raise Refused(limit.message)


def advise(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    _require_open(review, finding)
    if not review.agents.author:
        raise Refused("No author agent is available. Name one with `reviewtui retry --author`.")
    wish = finding.wish("advise")
    under_way = wish and not wish.ended and (wish.requested or not spent_budget(review))
    return [] if under_way else [ev.Wished(finding.n, "advise", ev.PERSON, note)]


def preview(review: Review, finding: Finding, note: str) -> list[ev.Event]:
    _require_open(review, finding)
    author = review.agents.author
    if not can_fix(review, finding):
        raise Refused("No author agent is available. Name one with `reviewtui retry --author`.")
    if author.is_live and (note or not uses_replacement(review, finding)):
        raise Refused(
            f"{author.label} edits your files in place, so it cannot preview. A headless author "
            f"can: hand the fixes to one with `reviewtui retry --author {author.headless}`."
        )
    wish = finding.wish("preview")
    under_way = wish and not wish.ended and (wish.requested or not spent_budget(review))
    if (under_way or _fits(review, finding)) and note in ("", wish and wish.note):
        return []
    return [ev.Wished(finding.n, "preview", ev.PERSON, note if author else "")]


def advised(review: Review, finding: Finding, advice: Advice, same_as: int) -> list[ev.Event]:
    ended = [ev.WishEnded(finding.n, "advise")] * finding.wants("advise")
    shared = groups.suggested(review, finding.n, same_as, advice.by)
    return [ev.Advised(finding.n, advice), *ended, *shared]


def not_advised(finding: Finding, failure: ev.Failure) -> ev.Event:
    return ev.WishEnded(finding.n, "advise", failure)


def previewed(
    finding: Finding, made: Patch | ev.Failure, covers: tuple[int, ...]
) -> list[ev.Event]:
    if isinstance(made, Patch) and not made.changes:
        why = fixing.describe_faults(made) or f"The author said: {made.explanation[:300]}"
        made = ev.Failure("no_change", f"There is no preview: nothing was changed. {why}")
    if isinstance(made, ev.Failure):
        return [ev.WishEnded(finding.n, "preview", made)]
    wish = finding.wish("preview")
    return [ev.Previewed(finding.n, Preview(made, covers, wish.note if wish else ""))]


def preview_checked(finding: Finding, check: Check | None) -> list[ev.Event]:
    ended = ev.WishEnded(finding.n, "preview")
    if not (check and finding.preview):
        return [ended]
    patch = finding.preview.patch._replace(checks=(*finding.preview.patch.checks, check))
    return [ev.Previewed(finding.n, finding.preview._replace(patch=patch)), ended]


def _fits(review: Review, finding: Finding) -> bool:
    """Whether its preview was made for the very findings that a fix would now be for."""
    wanted = {each.n for each in covered(review, finding)}
    return finding.preview is not None and set(finding.preview.covers) == wanted


def ready_preview(review: Review, finding: Finding) -> Preview | None:
    """The preview that a fix of this finding would apply, be it its own or its group's."""
    members = covered(review, finding) if finding.undecided else []
    return next((each.preview for each in members if each.preview and _fits(review, each)), None)


def previews_taken(review: Review) -> list[ev.Event]:
    """A fix that was previewed is that very patch, with no second call."""
    return [
        event
        for each in review.findings
        if each.preview and each.todo == "fix" and each.history[-1].act == "fix"
        if each.note in ("", each.preview.note) and _fits(review, each)
        if not is_called(review, step_for("fix", [each]))
        for event in fixing.from_preview(each, each.preview)
    ]


def unadvised(review: Review) -> list[int]:
    return [each.n for each in review.findings if each.undecided and not each.advice]


def prefetch(review: Review, advice: bool, prepare: bool) -> list[ev.Event]:
    """What a dashboard asks for unbidden: advice once a round, and the advised fixes' previews."""
    author = review.agents.author
    deciding = review.phase == "deciding" and not (review.outcome or review.automatic)
    if not (deciding and author) or review.limit_of(author) or spent_budget(review):
        return []
    waiting = [each for each in review.findings if each.undecided and not each.todo]
    waiting.sort(key=lambda each: SEVERITIES.index(each.severity))
    events: list[ev.Event] = []
    wishes = (each.wish("advise") for each in review.findings)
    if advice and not any(w and w.round == review.number and not w.requested for w in wishes):
        lacking = [each for each in waiting if not (each.advice or each.wish("advise"))]
        events += [ev.Wished(each.n, "advise", ev.ENGINE) for each in lacking[:MOST_UNASKED]]
    groups = {each.group or each.n for each in review.findings if each.wish("preview")}
    for each in waiting if prepare and not author.is_live else ():
        if each.advice and each.advice.action == "fix" and (each.group or each.n) not in groups:
            groups.add(each.group or each.n)
            events.append(ev.Wished(each.n, "preview", ev.ENGINE))
    return events
