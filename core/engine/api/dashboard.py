"""All that a dashboard shows at one moment, read in one go."""

import contextlib
import os
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from reviewtui.core.config.load import Config
from reviewtui.core.engine import queries
from reviewtui.core.engine.api import actions, catalog
from reviewtui.core.engine.api.overview import NEEDS_YOU, Trouble
from reviewtui.core.engine.api.work import Work, under_way
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.model import fold
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import attention, decisions, review_actions, status
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.store.database import ledger_path
from reviewtui.core.store.ledger import signal_file

_READER_WAITS_MS = 2000  # only reading one of forge's threads writes, and so can wait at all
_WRITER_WAITS_MS = 2**31 - 1


class Line:
    """One repository's ledger, held open for reading and for writing."""

    def __init__(self, checkout: Checkout) -> None:
        self.reader, self.writer = _connected(checkout, _READER_WAITS_MS), writer(checkout)
        self.home = checkout.home
        self.signal_folder = os.path.dirname(signal_file(checkout.home))
        self._opened = os.stat(ledger_path(checkout.home))
        with contextlib.suppress(OSError):  # the watcher then says that it cannot watch
            self.signal_folder = self.reader.ledger.signal_folder

    @property
    def is_there(self) -> bool:
        try:
            return os.path.samestat(self._opened, os.stat(ledger_path(self.reader.home)))
        except (FileNotFoundError, NotADirectoryError):
            return False

    def require(self) -> None:
        """An open connection goes on writing to a deleted ledger, where nobody would read it."""
        if not self.is_there:
            what = "ledger" if os.path.isdir(os.path.dirname(self.reader.home)) else "repository"
            raise UserError(
                "ledger_gone",
                f"The {what} has been deleted or moved, so nothing more is recorded. "
                "Quit, and open the dashboard where the repository is now.",
            )


class DashboardState(NamedTuple):
    reviews: tuple[Document, ...] = ()  # those that need the user first
    review: Review | None = None
    status: str = ""
    work: tuple[Work, ...] = ()
    problems: tuple[str, ...] = ()
    changed_since_approval: tuple[str, ...] = ()
    checkout_gone: bool = False
    code_changed: frozenset[int] = frozenset()  # of the undecided findings
    line: Line | None = None  # to the open review's repository, or to the only one that is listed
    repository: str = ""  # that repository's name
    everywhere: bool = False  # the list covers all repositories
    troubles: tuple[Trouble, ...] = ()
    some_unread: bool = False  # the first frame comes before most repositories are read

    def is_open(self, row: Document) -> bool:
        """A copy of a repository has the same ids."""
        if self.review is None or self.line is None:
            return False
        return key_of(row) == (self.review.id, self.line.reader.home)


def key_of(row: Document) -> tuple[str, str]:
    return row["id"], row["home"]


class PendingAction(NamedTuple):
    """A decision that a person has made, and that the ledger may not hold yet."""

    review_id: str
    action: str
    numbers: tuple[int, ...]
    note: str = ""


def writer(checkout: Checkout) -> Checkout:
    """It outwaits any lock, so that no decision is lost to a busy ledger."""
    return _connected(checkout, _WRITER_WAITS_MS)


def _connected(checkout: Checkout, patience_ms: int) -> Checkout:
    own = Checkout(checkout.root, checkout.home)
    own.ledger.wait_for_locks(patience_ms)
    return own


class Forecast:
    """A review as it will be once some decisions are recorded, unless someone else acts.

    It is asked at every key, so it works out only what is new since the last time.
    """

    def __init__(self) -> None:
        self._from: Review | None = None
        self._taken: list[PendingAction] = []

    def of(self, review: Review, waiting: Iterable[PendingAction]) -> Review:
        own = [each for each in waiting if each.review_id == review.id]
        if review is not self._from or own[: len(self._taken)] != self._taken:
            self._from, self._result, self._taken = review, review, []
        for decision in own[len(self._taken) :]:
            events, _ = decisions.take(self._result, *decision[1:])
            self._result = fold.after(self._result, events)
        self._taken = own
        return self._result


def may_submit(review: Review) -> bool:
    try:
        return bool(review_actions.submit(review))
    except UserError:
        return False


def objection_to_note(review: Review) -> str:
    """Why a submit with a note would be refused, if it would."""
    try:
        review_actions.submit(review, "a note")
    except UserError as refusal:
        return refusal.message
    return ""


def is_to_prefetch(checkout: Checkout, review: Review, config: Config) -> bool:
    """One of forge's threads is not taken over merely because a person looks at it."""
    wanted = actions.to_prefetch(review, config)
    return bool(wanted) and checkout.ledger.has(review.id)


def with_review(state: DashboardState, checkout: Checkout, review_id: str) -> DashboardState:
    try:
        review = queries.as_in_the_tree(checkout, catalog.load(checkout, review_id))
    except UserError as error:  # pruned or damaged meanwhile; the others can still be shown
        return state._replace(problems=(*state.problems, error.message))
    return state._replace(
        review=review,
        status=status.status(review),
        work=under_way(checkout, review),
        changed_since_approval=tuple(queries.changed_since_approval(checkout, review)),
        checkout_gone=checkout.of(review).is_gone,
        code_changed=code_changed(checkout, review),
    )


def code_changed(checkout: Checkout, review: Review) -> frozenset[int]:
    return queries.code_changed(checkout, review, (f for f in review.shown_findings if f.undecided))


def first_to_show(checkout: Checkout, reviews: tuple[Document, ...]) -> str | None:
    """The review of this checkout that came to need the user last, or else its newest."""
    here = [each for each in reviews if each["checkout"] == checkout.root]
    active = [each for each in here if each["status"] in (*status.NEEDS_PERSON, *status.WORKING)]
    chosen = max(active or here, key=lambda each: each["updated"], default=None)
    return chosen["id"] if chosen else None


def last_to_need_user(rows: Iterable[Document]) -> Document | None:
    waiting = (row for row in rows if row["group"] == NEEDS_YOU)
    return max(waiting, key=lambda row: row["updated"], default=None)


def next_to_need_user(state: DashboardState) -> Document | None:
    """The review after the open one in the list, going round its end."""
    waiting = list(takewhile(lambda row: row["group"] == NEEDS_YOU, state.reviews))
    at = next((index for index, row in enumerate(waiting) if state.is_open(row)), None)
    others = waiting if at is None else [*waiting[at + 1 :], *waiting[:at]]
    return others[0] if others else None


def to_follow(before: DashboardState, after: DashboardState) -> Document | None:
    """The review to open if the person is doing nothing else.

    In one repository it is one that has just started in the dashboard's checkout, and among all
    of them one that has just come to need the person.
    """
    if after.everywhere:
        waited = {key_of(row) for row in before.reviews if row["group"] == NEEDS_YOU}
        return last_to_need_user(row for row in after.reviews if key_of(row) not in waited)
    known = {each["id"] for each in before.reviews}
    latest = max((each["created"] for each in before.reviews), default=0)
    new = (each for each in after.reviews if each["id"] not in known and each["created"] > latest)
    root = after.line and after.line.reader.root
    return next((each for each in new if each["checkout"] == root), None)


def awaits_its_first(state: DashboardState) -> bool:
    """Whether nothing is open because there was nothing to open."""
    if state.everywhere or state.line is None:
        return not state.reviews
    return state.review is None and first_to_show(state.line.reader, state.reviews) is None


def has_ended(before: DashboardState, after: DashboardState) -> bool:
    """Whether the review has just come to its end with fixes in the tree."""
    was, now = before.review, after.review
    if not (was and now and now.outcome) or was.outcome:
        return False
    return any(each.applied for each in now.findings) and now.outcome != "cancelled"


def came_to_need_user(before: DashboardState, after: DashboardState) -> bool:
    """Whether a wait is over. A fix that a person asked for, and that went well, is no news."""
    old, new = before.review, after.review
    if old and new and not set(attention.needs(new)) <= set(attention.needs(old)):
        return True
    was = {each["id"]: each["status"] for each in before.reviews}
    return any(
        was.get(each["id"]) in status.WORKING
        and each["status"] not in (*status.WORKING, "cancelled")
        and (was[each["id"]], each["status"]) != ("fixing", "triage")
        for each in after.reviews
    )
