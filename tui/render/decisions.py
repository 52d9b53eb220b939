"""The rows and pages of remembered decisions and of proposed rules."""

from textual.strip import Strip

from reviewtui.core.review.model.lessons import RULES_FILE, Lessons, Rule
from reviewtui.core.review.model.memory import Entry
from reviewtui.core.text.safe import flowed, place, plural
from reviewtui.core.views import decisions
from reviewtui.tui import theme
from reviewtui.tui.layout import Lines, LineWriter

_RULE = theme.Mark("+", "good")


def _mark(item: Rule | Entry) -> theme.Mark:
    if isinstance(item, Rule):
        return _RULE
    return theme.PUT_OFF if item.deferred else theme.STATES[item.state]


def row(pen: LineWriter, item: Rule | Entry, cursor: bool) -> Strip:
    text, word = (
        (item.text, "rule") if isinstance(item, Rule) else (item.title, decisions.standing(item))
    )
    symbol, role = _mark(item)
    left = [("▶" if cursor else " ", "info"), (f"{symbol} ", role), (flowed(text[:400]), "")]
    return pen.row(left, [(f"{word} ", role)], fill="cursor" if cursor else "")


def entry_page(pen: LineWriter, entry: Entry) -> Lines:
    yield from _entry(pen, entry, "bold")
    yield pen.blank()
    if entry.deferred:
        effect = "It comes back in the next review, while its code is there."
    else:
        effect = "Later reviews leave it dismissed, while its code is unchanged."
    yield from pen.prose(effect)
    yield from pen.prose(f"Finding {entry.n} of review {entry.review[:8]} · {entry.id}", "faint")
    yield pen.blank()
    yield from pen.offer("forget", "Forget it")


def rule_page(pen: LineWriter, lessons: Lessons, rule: Rule) -> Lines:
    yield from pen.prose(rule.text, "bold")
    yield pen.blank()
    yield from pen.offer("accept_rule", f"Add it to {RULES_FILE}")
    yield from pen.offer("edit_rule", "Reword it, then add it")
    yield from pen.offer("forget", "Reject it")
    lead, entries = decisions.grounds(lessons, rule)
    yield pen.blank()
    yield from pen.prose(lead, "faint")
    for each in entries:
        yield pen.blank()
        yield from _entry(pen, each, "")


def _entry(pen: LineWriter, entry: Entry, role: str) -> Lines:
    symbol, tone = _mark(entry)
    yield from pen.wrapped([(flowed(entry.title[:2000]), role)], [(f"{symbol} ", tone)])
    yield from pen.prose(place(entry.file, entry.line), "info", [("  ", "")])
    if entry.note:
        yield from pen.quote(entry.note, "accent")


def title(entries: list[Entry], lessons: Lessons) -> str:
    put_off = sum(each.deferred for each in entries)
    counts = [f"{len(entries) - put_off:,} remembered", f"{put_off:,} put off"]
    if lessons.due:
        counts = [f"{flowed(lessons.agent)} is proposing rules…"]
    elif lessons.proposed:
        counts = [f"{plural(len(lessons.proposed), 'rule')} proposed"]
    return " · ".join(["Decisions", *counts])
