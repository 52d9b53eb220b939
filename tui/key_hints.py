"""Which keys the key bar shows, the most useful first."""

from collections.abc import Iterable, Sequence

from reviewtui.core.engine.api import actions
from reviewtui.core.engine.api.dashboard import DashboardState
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.undoing import last_decided
from reviewtui.core.views.models import ReviewView
from reviewtui.tui.actions import ACTIONS, Action
from reviewtui.tui.widgets.bars import Offer
from reviewtui.tui.widgets.findings import UNDECIDED, Findings


def _plain(*commands: str) -> list[Offer]:
    return [(each, "") for each in commands]


def for_review(picture: DashboardState) -> list[Offer]:
    next_steps = ReviewView(picture.review).standing.actions if picture.review else ()
    unheard = any(each.live and each.stage == "queued" for each in picture.work)
    pull = picture.review and picture.review.settings.target.pull
    return _plain(
        *["wake"] * unheard,
        *["publish"] * bool(pull),
        *(name for name, _ in next_steps if name != "findings"),
    )


def for_findings(picture: DashboardState, findings: Findings) -> list[Offer]:
    review, current = picture.review, findings.rows.current
    assert review is not None
    steering = for_review(picture)
    narrowed = findings.zoomed or findings.marked or findings.listing.describe()
    rest = _plain(*["back"] * bool(narrowed), "reviews", "quit")
    if current is None:
        return [*steering, *rest]
    submit: list[Offer] = [("submit", "next")] * (picture.status in ("triage", "fixing"))
    undo = _plain("undo_last") * _accepts(review, ACTIONS["undo_last"], last_decided(review))
    first, later = (_on(review, findings.chosen(), place) for place in ("first", "later"))
    if findings.marked:
        return (
            [(each, f"{label} {len(findings.marked)}") for each, label in first]
            + _plain("group") * (len(findings.marked) > 1)
            + rest
        )
    if review.abandoned:
        return [*first, *undo, *steering, *later, *rest]
    if current.state not in UNDECIDED and findings.next_open() is not None:
        first = [*_plain("next_open"), *first]
    elif current.state not in (*UNDECIDED, "excluded"):
        first, submit = [*_plain(*["submit"] * len(submit)), *first], []
    urgent = picture.status in ("held", "incomplete", "reviewing")
    ordered = [*steering, *first] if urgent else [*first, *steering]
    return [*ordered, *submit, *undo, *later, *_plain("changes", "mark", "search"), *rest]


def _accepts(review: Review, action: Action, numbers: Iterable[int]) -> bool:
    if not action.rule:
        return not review.abandoned
    return any(actions.objection(review, action.rule, n, action.asks) is None for n in numbers)


def _on(review: Review, numbers: Sequence[int], place: str) -> list[Offer]:
    offers = []
    for action in (each for each in ACTIONS.values() if each.bar == place):
        accepted = (review.finding(n) for n in numbers if _accepts(review, action, [n]))
        labels = (action.label_for(each) if action.label_for else action.label for each in accepted)
        if label := next(filter(None, labels), ""):
            offers.append((action.id, label))
    return offers


def for_changes(picture: DashboardState, findings: Findings, on_finding: bool) -> list[Offer]:
    assert picture.review is not None
    here: list[Offer] = [("add", ""), ("edit", "editor")]
    if on_finding:
        here = [*_on(picture.review, findings.chosen(), "first"), ("open", "read")]
    moves: list[Offer] = [("next_open", "finding"), *_plain("next_hunk", "next_file")]
    return [*here, *_plain("scope"), *moves, *_plain("more_context", "search", "back")]


def for_view(picture: DashboardState, view: str, raw: bool) -> list[Offer]:
    if view == "reviews":
        listed, opened = bool(picture.reviews), picture.review is not None
        return _plain(*["open"] * listed, "start", *["back"] * opened, "quit")
    inside: list[Offer] = [("open", "gist" if raw else "raw text")] * (view == "thread")
    moves: list[Offer] = [("down", "scroll")] * (view == "summary" or raw)
    return [*for_review(picture), *inside, *moves, *_plain("findings", "copy", "reviews", "quit")]
