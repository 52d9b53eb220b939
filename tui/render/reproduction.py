"""A skeptic's test on its finding's page: one line, and on a key the test and its output."""

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.patch import Patch
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.text.safe import flowed
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.render import code, fix

MARKS = {"reproduced": ("✗", "bad"), "passes": ("✓", "good"), "inconclusive": ("?", "faint")}
_PASSES = "Its test passes. That does not show that the finding is wrong."
_ON_BASE = {
    "passes": "It passes on the base, so this change brought the fault.",
    "fails": "It fails on the base too, so the fault is older than this change.",
    "unknown": "It gives no result on the base.",
}


def line(writer: LineWriter, test: Reproduction) -> Lines:
    symbol, role = MARKS[test.result]
    said = flowed(test.summary) or "Its test passes"
    yield writer.row([(f"{symbol} {said}", role)], [(f" {writer.key('show_test')}", "accent bold")])


def whole(writer: LineWriter, checkout: Checkout, test: Reproduction) -> Lines:
    yield from writer.heading("Its test", [(test.by, "faint")])
    yield from code.diff(writer, fix.diff_of(checkout.ledger, Patch(test.changes, test.by)))
    meaning = {"reproduced": _ON_BASE[test.on_base], "passes": _PASSES}
    yield from writer.prose(meaning.get(test.result, test.summary))
    yield from writer.heading("Its output")
    yield from writer.prose(test.output, "faint")
    yield from writer.offer("drop", "Drop this test, if it is wrong")
