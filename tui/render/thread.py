"""A message of the thread: its row, its gist and its raw text."""

from textual.strip import Strip

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.spending import spending
from reviewtui.core.views import report, thread
from reviewtui.tui import theme
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.render import code, markdown
from reviewtui.tui.render.summary import entry


def _arrow(message: thread.Post) -> theme.Mark:
    if message.failed:
        return theme.STAGES["failed"]
    if message.call is None:
        return theme.Mark("±", "faint")
    return theme.Mark("←", "good") if message.is_reply else theme.Mark("→", "info")


def row(pen: LineWriter, message: thread.Post, cursor: bool) -> Strip:
    left = [
        ("▶" if cursor else " ", "info"),
        (f" r{message.round} ", "faint"),
        _arrow(message),
        (f" {message.name} ", "bad" if message.failed else ""),
        (message.about, "faint"),
    ]
    return pen.row(left, [(f"{message.agent} ", "faint")], "cursor" if cursor else "")


def page(pen: LineWriter, checkout: Checkout, review: Review, message: thread.Post) -> Lines:
    if message.call is None:
        yield from code.diff(pen, checkout.ledger.get_text(message.raw))
        return
    lead, findings = thread.gist(review, message)
    title = f"{message.name.capitalize()} {'from' if message.is_reply else 'to'} {message.agent}"
    spent = [(report.spent_text(spending([message.call])), "faint")] if message.is_reply else []
    yield from pen.pair([(title, "bold")], spent)
    if lead:
        yield from pen.prose(lead, "bad") if message.failed else markdown.draw(pen, lead)
    yield pen.blank()
    for finding, said in findings:
        yield from entry(pen, finding, theme.STATES[said.state])
        if said.text or said.act != "raised":
            yield from markdown.draw(pen, said.text or said.act, "faint", [("  ", "")])
    if message.raw:
        yield from [pen.blank()] if findings else ()
        yield from pen.offer("open", "Raw text")


def raw(pen: LineWriter, checkout: Checkout, message: thread.Post) -> Lines:
    text = checkout.ledger.get_text(message.raw)
    yield from pen.prose(text or "This message has no text.", "" if text else "faint")
