"""Which keys the key bar shows, the most useful first."""

from collections.abc import Iterable

from reviewtui.core.engine.api import actions
from reviewtui.core.engine.api.dashboard import Picture
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.status import WORKING
from reviewtui.core.review.transitions.decisions import last_decided
from reviewtui.tui.widgets.bars import Offer
from reviewtui.tui.widgets.findings import UNDECIDED, Findings


def _plain(*commands: str) -> list[Offer]:
    return [(each, "") for each in commands]


def for_review(picture: Picture) -> list[Offer]:
    if picture.status in WORKING:
        unheard = any(each.live and each.stage == "queued" for each in picture.work)
        return _plain(*["wake"] * unheard, *["cancel"] * (picture.status == "reviewing"))
    return {
        "held": _plain("resume", "end"),
        "incomplete": _plain("retry", "cancel"),
        "triage": [],
    }.get(picture.status, _plain("start"))


def for_findings(picture: Picture, findings: Findings) -> list[Offer]:
    review, current = picture.review, findings.rows.current
    assert review is not None
    steering = for_review(picture)
    narrowed = findings.zoomed or findings.marked or findings.listing.describe()
    rest = _plain(*["back"] * bool(narrowed), "reviews", "quit")
    if current is None:
        return [*steering, *rest]
    submit: list[Offer] = [("submit", "next")] * (picture.status in ("triage", "fixing"))
    undo = _plain("undo_last") if _applies(review, "take_back", last_decided(review)) else []
    if marked := findings.marked:
        usual = [each for each in ("fix", "skip", "refute") if _applies(review, each, marked)]
        names = usual or ["undo"] * _applies(review, "undo", marked)
        return [(each, f"{each} {len(marked)}") for each in names] + rest
    first, later = _on(review, current)
    first += _plain("redo") * _applies(review, "redo", [current.n])
    if review.abandoned:
        return [*first, *undo, *steering, *later, *rest]
    if current.state not in UNDECIDED and findings.next_open() is not None:
        first = [*_plain("next_open"), *first]
    elif current.state not in (*UNDECIDED, "excluded"):
        first, submit = [*_plain(*["submit"] * len(submit)), *first], []
    urgent = picture.status in ("held", "incomplete", "reviewing")
    ordered = [*steering, *first] if urgent else [*first, *steering]
    return [*ordered, *submit, *undo, *later, *_plain("mark", "search"), *rest]


def _applies(review: Review, action: str, numbers: Iterable[int]) -> bool:
    return any(actions.objection(review, action, n, "a note") is None for n in numbers)


def _on(review: Review, finding: Finding) -> tuple[list[Offer], list[Offer]]:
    def possible(*names: str, label: str = "") -> list[Offer]:
        return [(each, label) for each in names if _applies(review, each, [finding.n])]

    if finding.state == "flagged":
        return [*possible("keep"), *possible("undo", label="drop")], []
    if finding.state not in ("open", "excluded"):
        return possible("undo", label="undo fix" if finding.applied else "reopen"), possible("ask")
    first = possible("split", "fix", "skip", "refute")
    overrule = possible("overrule") if finding.history[-1].act == "restate" else []
    edit = _plain("edit") if finding.anchor.source and not review.abandoned else []
    return first, [*overrule, *edit, *possible("ask", "verify")]


def for_view(picture: Picture, view: str, raw: bool) -> list[Offer]:
    if view == "reviews":
        listed, opened = bool(picture.reviews), picture.review is not None
        return _plain(*["open"] * listed, "start", *["back"] * opened, "quit")
    inside: list[Offer] = [("open", "gist" if raw else "raw text")] * (view == "thread")
    moves: list[Offer] = [("down", "scroll")] * (view == "summary" or raw)
    return [*for_review(picture), *inside, *moves, *_plain("findings", "copy", "reviews", "quit")]
