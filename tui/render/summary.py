"""A review's summary: why it stands where it does, its rounds, and what became of each finding."""

from reviewtui.core.engine import queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import status
from reviewtui.core.review.rules.spending import Spending, spending
from reviewtui.core.text.safe import flowed, place
from reviewtui.core.views import commit_messages, report, round_stats
from reviewtui.core.views.models import ReviewView
from reviewtui.tui import theme
from reviewtui.tui.layout import Lines, LineWriter, first_line
from reviewtui.tui.render import markdown
from reviewtui.tui.render.finding import mark_of

BAR = 8
MOST_FILES = 200
RAW_CHARACTERS = 4000
_COVERAGE = {
    "found": theme.STATES["open"],
    "none": theme.STAGES["done"],
    "could not be swept": theme.STAGES["failed"],
    "pending": theme.STAGES["queued"],
}


def page(pen: LineWriter, checkout: Checkout, review: Review) -> Lines:
    view = queries.local_view(checkout, review)
    now, standing = view.status, view.standing
    for line in view.opening:
        yield from pen.prose(line, "bold")
    yield from pen.prose(standing.headline, f"{theme.STATUSES[now].role} bold")
    if view.reason:
        yield from pen.prose(view.reason)
    if offers := [each for each in standing.actions if each[1]]:
        yield pen.blank()
    for action, what in offers:
        yield from pen.offer(action, what)
    if now == "stale":
        return
    if view.summary:
        yield from pen.heading("The reviewer's summary")
        yield from markdown.draw(pen, view.summary)
    if notes := view.further_notes:
        yield from pen.heading("Notes")
        for note in notes:
            yield from pen.prose(note, lead=[("• ", "warn")])
    if review.outcome:
        yield from _to_commit(pen, checkout, review)
    if now == "incomplete":
        yield from _raw_failures(pen, checkout, review)
    if review.number > 1 or now not in status.WORKING:
        yield from _rounds(pen, review)
    yield from _coverage(pen, review)
    yield from _findings(pen, view)
    yield from _request(pen, review)


def in_brief(pen: LineWriter, review: Review) -> Lines:
    """The start of the reviewer's summary, for above the findings."""
    text = flowed(ReviewView(review).summary[:1000]).replace("`", "")
    first = first_line(text, pen.width - 2)
    for line in filter(None, (first.rstrip(), text[len(first) :])):
        yield pen.row([("▎", "info"), (line, "italic")])


def _to_commit(pen: LineWriter, checkout: Checkout, review: Review) -> Lines:
    if not (files := queries.uncommitted_fixes(checkout, review)):
        return
    yield from pen.heading("The fixes are not committed")
    for path, findings in files.items():
        evidence = ", ".join(f"#{each.n} {each.evidence or each.state}" for each in findings)
        yield from pen.pair([(path, "info")], [(evidence, "faint")], indent=2)
    yield pen.blank()
    yield from pen.quote(commit_messages.of_review(review), "rule")
    yield from pen.offer("copy_message", "Copy this commit message")


def _raw_failures(pen: LineWriter, checkout: Checkout, review: Review) -> Lines:
    for miss in review.round.failed:
        mine = (c for c in reversed(review.calls) if c.request.role == miss.role and c.result)
        call = next(mine, None)
        if call and call.result and (raw := checkout.ledger.get_text(call.result.reply).strip()):
            yield from pen.heading(f"Raw output of {call.agent.label}")
            yield from pen.prose(raw[:RAW_CHARACTERS], "faint")
            if len(raw) > RAW_CHARACTERS:
                yield from pen.offer("thread", "The rest is in the thread")


def _rounds(pen: LineWriter, review: Review) -> Lines:
    tallies = round_stats.tallies(review)
    most = max([BAR, *(each.new for each in tallies)])
    yield from pen.heading("Rounds", [(f"{review.number} of {review.limits.rounds}", "faint")])
    for each in tallies:
        bar = "■" * -(-each.new * BAR // most)
        counts = [
            (f"{each.number:>{len(str(review.number))}} ", "bold"),
            (bar, "warn"),
            ("·" * (BAR - len(bar)), "rule"),
            (f" {each.new:>2} new", "" if each.new else "faint"),
            (f"  {each.fixed} fixed", "good" if each.fixed else "faint"),
            (f"  {each.open} open", "warn" if each.open else "faint"),
        ]
        yield from pen.pair(counts, [(_spent(each.spent), "faint")], indent=2)
    if len(tallies) > 1:
        yield from pen.pair([("In all", "bold")], [(_spent(spending(review.calls)), "")], indent=2)


def _spent(spent: Spending) -> str:
    return " · ".join(report.spent_briefly(spent))


def _coverage(pen: LineWriter, review: Review) -> Lines:
    rows = round_stats.coverage(review)
    if rows:
        yield from pen.heading("Coverage")
    for row in rows:
        symbol, role = _COVERAGE[row.result]
        numbers = "".join(f" #{n}" for n in row.findings)
        yield from pen.pair(
            [(f"{symbol} ", role), (row.role, "")], [(row.result + numbers, role)], 2
        )
        for label, text in (("Examined", row.examined), ("Not examined", row.not_examined)):
            if text:
                yield from pen.prose(f"{label}: {text}", "faint", [("  ", "")])


def _findings(pen: LineWriter, view: ReviewView) -> Lines:
    for title, group in view.sections.items():
        yield from pen.heading(title, [(str(len(group)), "faint")])
        for each in group:
            yield from entry(pen, each.finding, mark_of(each.finding))
            yield from pen.prose(f"{each.place}\n{each.finding.reason}", "faint", [("  ", "")])


def entry(pen: LineWriter, finding: Finding, mark: theme.Mark) -> Lines:
    word, tone = theme.SEVERITIES[finding.severity]
    title = flowed(finding.claim.title[:400])
    spans = [(f"{finding.n} ", "bold"), (f"{word} ", tone), (title, "")]
    spans.append((f" · {finding.evidence}" if finding.evidence else "", "faint"))
    yield from pen.wrapped(spans, [(f"{mark.symbol} ", mark.role)])


def _request(pen: LineWriter, review: Review) -> Lines:
    settings, files = review.settings, review.files
    reviewers = (review.agent_of(each.role).label for each in review.workflow.reviewers)
    more = f"\nand {len(files) - MOST_FILES:,} more" if len(files) > MOST_FILES else ""
    facts = {
        "target": settings.target.describe(),
        "workflow": f"{settings.workflow.name}, {review.mode}",
        "reviewer": ", ".join(dict.fromkeys(reviewers)),
        "author": review.agents.author.label,
        "verifier": review.agents.verifier.label,
        "docs": "\n".join(place(each, None) for each in settings.docs) or "none",
        "files": "\n".join(place(each, None) for each in files[:MOST_FILES]) + more or "none",
    }
    yield from pen.heading("Request", [(review.short_id, "faint")])
    for name, value in facts.items():
        yield from pen.prose(value, lead=[(f"{name:<9}", "faint")])
