"""A finding's page."""

from collections.abc import Sequence

from reviewtui.core.engine import queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.events import PERSON
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import CHECK, EARLIER, IMPORTED
from reviewtui.core.review.model.task import KINDS, Task
from reviewtui.core.review.rules.advising import ready_preview
from reviewtui.core.text.safe import flowed
from reviewtui.core.views.models import FindingView
from reviewtui.tui import theme
from reviewtui.tui.layout import Lines, LineWriter, Span
from reviewtui.tui.render import code, fix, markdown, reproduction

AROUND = 3
_FAILED = {"advise": "No advice", "preview": "The preview failed", "trial": "Its check failed"}


def _doing(finding: Finding) -> Task | None:
    """The task to tell of at the top of its page. Advice and previews have their own place."""
    waiting = (t for t in finding.tasks if not t.failure and KINDS[t.kind].doing)
    return next((t for t in waiting if t.blocks or not KINDS[t.kind].for_triage), None)


def mark_of(finding: Finding) -> theme.Mark:
    if finding.deferred:
        return theme.PUT_OFF
    asking = finding.undecided and _doing(finding)
    return theme.ASKING if asking else theme.STATES[finding.state]


def raised_by(review: Review, finding: Finding) -> str:
    def name(role: str) -> str:
        if role in (IMPORTED, CHECK, EARLIER, PERSON):
            return role
        agent = review.agent_of(role).label
        return (
            agent if role in ("reviewer", agent) or review.workflow.panel else f"{role} ({agent})"
        )

    return ", ".join(map(name, finding.roles))


def page(
    pen: LineWriter, checkout: Checkout, review: Review, members: Sequence[Finding], with_test: bool
) -> Lines:
    finding, *others = members
    claim, mark = finding.claim, mark_of(finding)
    excerpt = queries.excerpt(checkout, review, finding, AROUND)
    yield from pen.wrapped(markdown.spans(flowed(claim.title[:2000]), "bold"))
    view = FindingView(finding, excerpt.focus[0] if excerpt else claim.line)
    yield from pen.pair([(view.place, "info")], _facts(review, finding))
    yield from companions(pen, others)
    if test := finding.reproduction:
        if finding.state != "fixed" and not finding.outlived_its_test:
            yield from reproduction.line(pen, test)
        yield from reproduction.whole(pen, checkout, test) if with_test else ()
    faults = finding.fix.patch.faults if finding.fix else ()
    if finding.undecided and queries.code_changed(checkout, review, [finding]):
        yield from pen.quote("This code has changed since it was reviewed.", "warn")
        yield from pen.offer("done", "That has fixed it")
    if doing := _doing(finding):
        yield from pen.quote(f"{KINDS[doing.kind].doing.capitalize()}.\n{doing.note}", mark.role)
    elif finding.state == "flagged" and finding.why.kind == "faults":
        keys = f"{pen.key('keep')} keeps it, {pen.key('undo')} drops it"
        keys += f", {pen.key('fix')} has it revised." if review.agents.author else "."
        yield from pen.quote(f"Its fix failed a check: {keys}", mark.role)
    elif finding.question:
        yield from markdown.quote(pen, f"**The author made no fix.** {finding.question}", "warn")
        yield from pen.offer("fix_note", "Answer it")
    elif finding.reason:
        yield from markdown.quote(pen, finding.reason, "bad" if finding.failed else mark.role)
    if finding.remains and not doing:
        yield from fix.end_of_output(pen, faults)
    for task in (each for each in finding.tasks if each.blocks or not KINDS[each.kind].for_triage):
        if task.failure and task.failure.message != finding.reason:
            yield from pen.quote(task.failure.message, "bad")
    if finding.history[-1].act == "answer":
        yield from markdown.quote(
            pen, f"{finding.history[-1].by}: {finding.history[-1].text}", "accent"
        )
    if finding.undecided and not finding.question:
        yield from _advice(pen, finding)
    if claim.body and claim.body != claim.title:
        yield pen.blank()
        yield from markdown.draw(pen, claim.body)
    for other in others:
        yield from pen.heading(f"#{other.n}", [(raised_by(review, other), "faint")])
        yield from pen.wrapped([(FindingView(other, other.claim.line).place, "info")])
        yield from markdown.draw(pen, other.claim.body or other.claim.title)
        yield from _advice(pen, other) if other.undecided else ()
    if ready := ready_preview(review, finding):
        yield from fix.preview(pen, checkout, ready.patch)
    if view.fix:
        yield from fix.made(pen, checkout, view.fix)
    if excerpt:
        title = "Code" if excerpt.current else "Code as reviewed (the file is gone)"
        yield from (
            pen.heading(title) if finding.fix or ready or not excerpt.current else [pen.blank()]
        )
        yield from code.excerpt(pen, claim.file or "", excerpt)
    yield from _sections(pen, finding)
    yield from _history(pen, finding)
    yield from fix.attempts(pen, checkout, finding, view.fix)


def companions(pen: LineWriter, others: Sequence[Finding]) -> Lines:
    """What a key decides along with the finding that is shown."""
    for each in others:
        title = markdown.spans(flowed(each.claim.title[:400]))
        yield from pen.wrapped(title, [(f"+ #{each.n} ", "accent")])


def _advice(pen: LineWriter, finding: Finding) -> Lines:
    for task in (each for each in finding.tasks if KINDS[each.kind].for_triage and not each.blocks):
        if not task.failure:
            yield from pen.quote(f"{KINDS[task.kind].doing.capitalize()}.", "faint")
        else:
            what = _FAILED.get(task.kind, "The skeptic failed")
            limit = f"the author is at a usage limit; {pen.key('hand_over')} hands over."
            why = (
                limit
                if task.failure.kind == "limit" and task.kind in _FAILED
                else task.failure.message
            )
            yield from pen.quote(f"{what}: {why}", "warn")
    if not (advice := finding.advice):
        return
    partly = " in part" if advice.decision == "compromise" else ""
    said = [f"**{advice.by or 'The author'} would {advice.action} it{partly}.** {advice.reason}"]
    said += [f"Plan: {advice.plan}"] if advice.plan else []
    said += [f"Or ({pen.key('alternative')}): {each}" for each in advice.alternatives]
    yield from markdown.quote(pen, "\n".join(said), "accent")


def _facts(review: Review, finding: Finding) -> list[Span]:
    claim = finding.claim
    label = f" ({claim.label})" if claim.label.lower() not in ("", claim.severity) else ""
    rest = (
        finding.state,
        finding.evidence,
        claim.confidence == "plausible" and "plausible",
        claim.category,
        finding.partial and "partial",
        finding.is_repeat and ("remembered" if finding.remembered else "repeat"),
        raised_by(review, finding),
    )
    return [
        (claim.severity + label, theme.SEVERITIES[claim.severity].role),
        ("".join(f" · {each}" for each in rest if each), "faint"),
    ]


def _sections(pen: LineWriter, finding: Finding) -> Lines:
    claim = finding.claim
    ready = "It comes with a ready replacement." if claim.edits and not finding.applied else ""
    sections = {
        "Evidence": claim.evidence,
        "Raised again as": "\n\n".join(finding.wordings),
        "Revised suggestion": finding.suggestion,
        "Suggestion": f"{claim.suggestion}\n{ready}".strip(),
    }
    said = {
        "Skeptic": str(finding.verdict.reason) if finding.verdict else "",
        "Ruling": str(finding.ruling.reason) if finding.ruling else "",
        "Answer": next((each.answer for each in finding.answered("ask")[::-1]), ""),
    }
    latest = finding.history[-1].text  # which stands at the top
    sections |= {title: text for title, text in said.items() if text != latest}
    for title, text in sections.items():
        if text:
            yield from pen.heading(title)
            yield from markdown.draw(pen, text)


def _history(pen: LineWriter, finding: Finding) -> Lines:
    if len(finding.history) < 2:
        return
    yield from pen.heading("History")
    for entry in finding.history:
        text = flowed(entry.detail[:300]) + ("…" if entry.detail[300:] else "")
        spans = [(f"{entry.by} ", "bold"), (entry.act, ""), (text and f": {text}", "faint")]
        symbol, role = theme.STATES[entry.state]
        yield from pen.wrapped(spans, [(f"r{entry.round} ", "faint"), (f"{symbol} ", role)])
