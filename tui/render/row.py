"""A finding's row in the list. It takes a second line where its title needs one."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len
from textual.strip import Strip

from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.advising import ready_preview
from reviewtui.core.text.safe import flowed
from reviewtui.core.views.models import FindingView
from reviewtui.tui import theme
from reviewtui.tui.layout import LineWriter, Span, first_line, width_of
from reviewtui.tui.render.finding import mark_of
from reviewtui.tui.render.reproduction import MARKS

NO_LABEL: Span = ("", "")
HEAD = 11  # cells for the cursor, the mark, the state and the severity, without the number
KEY = 4  # cells for the advised key
LABEL = 17  # cells for a label, which fit at 40 columns
LEAST_TITLE = 12  # with less room than this beside a label, the title begins on the second line


class Row(NamedTuple):
    review: Review
    members: Sequence[Finding]  # the findings that it stands for, the one that it shows first
    code_changed: bool


def status_label(finding: Finding, code_changed: bool) -> Span:
    """The one thing to know of a finding besides its state."""
    if finding.question:
        return ("needs your answer", "warn bold")
    if code_changed and finding.undecided:
        return ("code changed", "warn bold")
    if finding.decision.act == "restate" and finding.undecided:
        return ("restated", "accent")
    if finding.undecided and finding.waits_for("verify", "reproduce"):
        return ("being tested".ljust(LABEL), "faint")
    if finding.undecided and (test := finding.reproduction):
        # As wide as the label before it, so that a result which comes in moves no row.
        return (FindingView(finding, None).test_label.ljust(LABEL), MARKS[test.result][1])
    if finding.state == "fixed" and finding.evidence:
        return (finding.evidence, "good")
    return NO_LABEL


def advised_key(
    pen: LineWriter, review: Review, finding: Finding, code_changed: bool
) -> list[Span]:
    """The key that the author would press, marked when that fix is ready to apply."""
    if not finding.undecided or finding.question or code_changed:  # the advice is older than those
        return []
    if ready := ready_preview(review, finding):
        return [
            (f"✗{pen.key('fix')}", "bad bold")
            if ready.patch.faults
            else (f"±{pen.key('fix')}", "good bold")
        ]
    if finding.waits_for("advise", "preview"):
        return [("…", "faint")]
    return [(f"→{pen.key(finding.advice.action)}", "accent bold")] if finding.advice else []


def height(pen: LineWriter, row: Row) -> int:
    """It is asked of every row, so it draws nothing."""
    return 1 if cell_len(_title(row.members[0].claim.title)) <= _room(pen, row) else 2


def lines(pen: LineWriter, row: Row, cursor: bool, marked: bool, pending: bool) -> list[Strip]:
    """With `pending`, a decision on it is not yet on record."""
    finding, digits, fill = row.members[0], _digits(row), "cursor" if cursor else ""
    word, tone = theme.SEVERITIES[finding.severity]
    quiet = "" if finding.remains else "faint"
    label, role = status_label(finding, row.code_changed)
    left = [
        ("▶" if cursor else " ", "info"),
        ("◆" if marked else " ", "accent"),
        (f"{finding.n:>{digits}} ", "" if cursor else "faint"),
        ("…", "info") if pending else mark_of(finding),
        (f" {word:<5} ", quiet or tone),
        (_signs(row), quiet or "accent"),
    ]
    key = advised_key(pen, row.review, finding, row.code_changed)
    right = [(_raisers(pen, row), "faint"), *key, (" " * (KEY - 1 - width_of(key)), "")]
    end = [(" " * (KEY - 1), "")]
    if label and finding.remains:
        left.append((f"{label}  ", role))
    elif label:  # at the end, so that a fix which lands moves no row
        end = [(f" {label} ", role)]
    title, below = _title(finding.claim.title), [(" " * (digits + 3), "")]
    at_end = label and not finding.remains
    if height(pen, row) == 1:
        left.append((title, quiet))
        right = [right[0], *end] if at_end else right
        return [pen.row(left, [*_file(pen, finding, [*left, *right]), *right], fill)]
    room, first = pen.width - width_of([*left, *right]) - 1, ""
    fits_below = cell_len(title) <= pen.width - width_of(below)
    if room >= LEAST_TITLE and not (label and finding.remains and fits_below):
        first = first_line(title, room)
    below.append((title[len(first) :], quiet))
    file = _file(pen, finding, [*below, *end])
    return [
        pen.row([*left, (first.rstrip(), quiet)], right, fill),
        pen.row(below, [*file, *end] if file or at_end else (), fill),
    ]


@lru_cache(maxsize=4096)
def _title(title: str) -> str:
    return flowed(title[:400]).replace("`", "")


def _digits(row: Row) -> int:
    return len(str(len(row.review.findings)))


def _room(pen: LineWriter, row: Row) -> int:
    """For the title, on the first line."""
    finding = row.members[0]
    label = status_label(finding, row.code_changed)[0] if finding.remains else ""
    taken = _signs(row) + _raisers(pen, row) + (label and f"{label}  ")
    return pen.width - HEAD - _digits(row) - KEY - cell_len(taken)


def _signs(row: Row) -> str:
    finding, others = row.members[0], len(row.members) - 1
    signs = (
        "? " if finding.claim.confidence == "plausible" and not finding.confirmed else "",
        "↻ " if finding.is_repeat else "",
        f"+{others} " if others else "",
    )
    return "".join(signs)


def _raisers(pen: LineWriter, row: Row) -> str:
    if not (row.members[1:] or (row.review.workflow.reviewers[1:] and row.review.reviewers[1:])):
        return ""
    names = dict.fromkeys(name for each in row.members for name in each.raisers)
    return "+".join(name if pen.width >= 78 else name[:2] for name in names) + " "


def _file(pen: LineWriter, finding: Finding, beside: Sequence[Span]) -> list[Span]:
    """It gets only the room that the title leaves."""
    name = [(f"{os.path.basename(finding.claim.file or '')} ", "faint")]
    return name if pen.width >= 52 and width_of([*beside, *name]) + 3 <= pen.width else []
