"""A review as it was read, with the checkout that it is worked on in."""

import threading
from collections.abc import Callable, Iterable
from functools import cached_property

from reviewtui.core.config.load import Config
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.repo import history
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Snapshot, Write
from reviewtui.core.review.model.review import Review
from reviewtui.core.store.paths import folder

PAUSED = "branch_switched"
Decide = Callable[[Review], Iterable[ev.Event]]


class Site:
    """What every effect is given. It has no way to record a result; only a task's `Job` has."""

    def __init__(self, checkout: Checkout, review: Review) -> None:
        self.checkout, self.ledger, self.review = checkout, checkout.ledger, review
        self.cancel = threading.Event()

    @cached_property
    def config(self) -> Config:
        return self.checkout.config_of(self.review)

    @cached_property
    def tree(self) -> Tree:
        return self.checkout.tree_of(self.review)

    def writes_now(self) -> tuple[Write, ...]:
        """Only while the tree's lock is held do these match the files."""
        return self.ledger.load(self.review.id).writes


def work_folder(home: str, review_id: str) -> str:
    """Files that agents read by path. All can be made again from the ledger."""
    return folder(home, "work", review_id)


def origin_of(checkout: Checkout, review: Review) -> history.Origin:
    first = next((each.opened.snapshot for each in review.rounds if each.opened.snapshot), "")
    head = Snapshot.load(first, checkout.ledger).head if first else review.settings.target.base
    return history.Origin(review.settings.branch, head, review.created)


def require_same_branch(checkout: Checkout, review: Review, fixing: bool = True) -> None:
    """A review pauses on another branch. Fixes also need the commit that was reviewed."""
    if checkout.is_gone:
        raise UserError(
            "checkout_gone", f"The checkout {checkout.root} is gone. Cancel this review.", 1
        )
    origin = origin_of(checkout, review)
    if not history.is_at_home(checkout.git, origin):
        began = origin.branch or f"the detached commit {(origin.head or '')[:7]}"
        raise UserError(
            PAUSED,
            f"The review is paused: it began on {began} and you are on "
            f"{checkout.git.branch() or 'another commit'}. Switch back, and it goes on.",
            1,
        )
    commit = review.settings.target.commit
    if fixing and commit and not checkout.git.contains("HEAD", commit):
        message = (
            f"HEAD does not contain {commit[:7]}, so it cannot be fixed here. Check it out first."
        )
        raise UserError("commit_absent", message, 1)
