"""Bringing a review up to date with its pull request. Every decision stays as it is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Posting
from reviewtui.core.review.model.finding import Decision, Finding, Report
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.message import say
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import IMPORTED
from reviewtui.core.review.rules import steps
from reviewtui.core.review.rules.intake import Located
from reviewtui.core.review.rules.steps import Events


class Open(NamedTuple):
    """A finding that stands on the pull request now."""

    located: Located  # its claim has a posting
    said: Mapping[str, str]  # for each mark in `heard`, how that comment reads as news

    @property
    def posting(self) -> Posting:
        assert self.located.claim.posting
        return self.located.claim.posting


def sync_threads(review: Review, standing: Sequence[Open], resolved: frozenset[str]) -> Events:
    """A thread is known by its id, so none is ever matched or remembered by its words."""
    unknown = {each.posting.key: each for each in standing}
    events: Events = []
    for finding in review.findings:
        if posting := finding.claim.posting:
            now = unknown.pop(posting.key, None)
            events += _gone_on(finding, now) if now else _closed(finding, posting.key in resolved)
    if unknown or any(isinstance(e, ev.Decided) and e.decision.state == "open" for e in events):
        # An unattended run that has ended takes the new findings through its gate again.
        again = review.automatic and review.outcome
        events = [*([ev.Entered("reviewing")] if again else steps.reopen(review)), *events]
    gated = after(review, events).phase == "reviewing"
    for n, each in enumerate(unknown.values(), len(review.findings) + 1):
        events.append(ev.Reported(n, Report(IMPORTED, IMPORTED, review.number), *each.located))
        if gated:
            events.append(ev.TaskAdded(steps.task("gate", Finding(n, *each.located))))
    return events


def _gone_on(finding: Finding, now: Open) -> Events:
    """New words go below the old ones, which stay whatever was edited or deleted there."""
    claim, anchor, posting = finding.claim, finding.anchor, finding.claim.posting
    assert posting
    news = [mark for mark in now.posting.heard if mark not in posting.heard]
    if now.posting.heard[0] in news:  # the first comment was edited, perhaps in its suggestion
        fresh, anchor = now.located
        claim = fresh._replace(title=claim.title, body=claim.body)
    elif news and claim.edits and not now.located.claim.edits:  # a reply may have corrected it
        claim = claim._replace(edits=(), evidence=now.located.claim.evidence)
    back = posting.state == "closed"
    claim = claim._replace(
        body="\n\n".join(filter(None, (claim.body, *(now.said[mark] for mark in news)))),
        posting=posting._replace(
            heard=(*posting.heard, *news), state="reopened" if back else posting.state
        ),
    )
    events: Events = [ev.Reworded(finding.n, claim, anchor)] if news or back else []
    if claim.edits != finding.claim.edits:
        events += steps.drop_previews(finding)
    if back and finding.decision.act == "closed there":
        why = say("thread_reopened")
        events += steps.decide(finding, Decision("reopened", ev.ENGINE, reason=why))
    return events


def _closed(finding: Finding, resolved: bool) -> Events:
    """Only the change is acted on, so a person can undo this and work on the finding after all."""
    if finding.task or not (noted := noted_closed(finding)):
        return []  # work under way is left to end, and the next import sees to it
    why = say("thread_resolved" if resolved else "thread_gone")
    skipped = Decision("closed there", ev.ENGINE, "skipped", why)
    return noted + steps.decide(finding, skipped) if finding.undecided else noted


def noted_closed(finding: Finding) -> Events:
    posting = finding.claim.posting
    if posting is None or posting.state == "closed":
        return []
    claim = finding.claim._replace(posting=posting._replace(state="closed"))
    return [ev.Reworded(finding.n, claim, finding.anchor)]
