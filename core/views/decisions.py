"""Remembered decisions and proposed rules, as text and as JSON."""

from collections.abc import Sequence

from reviewtui.core.review.model.lessons import Lessons, Rule
from reviewtui.core.review.model.memory import Entry
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.text.safe import flowed, place, plural

NOTHING = (
    "Nothing is remembered or put off. A skip or a rebuttal with a note of yours is remembered."
)
MOST_UNNAMED = 5


def entry_document(entry: Entry) -> Document:
    return {
        "id": entry.id,
        "file": entry.file,
        "line": entry.line,
        "title": entry.title,
        "state": entry.state,
        "note": entry.note,
        "deferred": entry.deferred,
        "review": entry.review,
        "n": entry.n,
    }


def rule_document(rule: Rule) -> Document:
    return {"text": rule.text, "decisions": [entry_document(each) for each in rule.behind]}


def entry_lines(entry: Entry) -> list[str]:
    head = f"{entry.id} {place(entry.file, entry.line)} {flowed(entry.title)}"
    return [head, f"  {standing(entry)}" + (f": {flowed(entry.note)}" if entry.note else "")]


def standing(entry: Entry) -> str:
    return "put off" if entry.deferred else entry.state


def listing(entries: Sequence[Entry]) -> str:
    sections = {
        "Put off until the next review": [each for each in entries if each.deferred],
        "Remembered": [each for each in entries if not each.deferred],
    }
    blocks = (
        "\n".join([title, *(f"  {line}" for each in group for line in entry_lines(each))])
        for title, group in sections.items()
        if group
    )
    return "\n\n".join(blocks) or NOTHING


def grounds(lessons: Lessons, rule: Rule) -> tuple[str, Sequence[Entry]]:
    """The decisions to show with a rule, and the words that lead into them."""
    if rule.behind:
        return f"From {plural(len(rule.behind), 'decision')} of yours:", rule.behind
    given = f"The agent named no decision for it. It was given {len(lessons.given)}"
    more = ", such as these" if lessons.given[MOST_UNNAMED:] else ""
    return f"{given}{more}:", lessons.given[:MOST_UNNAMED]


def rule_text(lessons: Lessons, rule: Rule, number: int) -> str:
    lead, entries = grounds(lessons, rule)
    details = [lead, *(f"  {line}" for each in entries for line in entry_lines(each))]
    return "\n".join([f"{number}. {rule.text}", *(f"   {line}" for line in details)])


def why_no_rules(lessons: Lessons) -> str:
    if lessons.given:
        return "No new rule follows from your reasons. Try again when you have given more."
    return "There is nothing to learn from yet. Skip or refute findings with a note of your own."
