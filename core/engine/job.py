"""What a running step works with."""

import threading
from collections.abc import Callable, Iterable
from functools import cached_property

from reviewtui.core.config.load import Config
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.repo import history
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.agent_names import AgentName
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.patch import Snapshot
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.model.task import TASKS
from reviewtui.core.review.rules.scheduler import Step, agent_of, current
from reviewtui.core.store.paths import find_checkout, folder

PAUSED = "branch_switched"
Decide = Callable[[Review], Iterable[ev.Event]]


class Job:
    def __init__(self, checkout: Checkout, review: Review, step: Step) -> None:
        self.checkout, self.ledger = checkout, checkout.ledger
        self.review = review  # as it was when the step began
        self.step = step
        self.cancel = threading.Event()
        self.done = False

    @cached_property
    def config(self) -> Config:
        return self.checkout.config_of(self.review)

    @cached_property
    def tree(self) -> Tree:
        return self.checkout.tree_of(self.review)

    @property
    def agent(self) -> AgentName:
        if agent := agent_of(self.review, self.step):
            return agent
        part = TASKS[self.step.task].agent
        raise UserError(
            "no_agent", f"No agent is available as {part}. Start a review with --{part}."
        )

    @property
    def findings(self) -> list[Finding]:
        return [self.review.finding(n) for n in self.step.findings]

    def record(self, decide: Decide) -> Review:
        return self.ledger.update(self.review.id, decide)

    def for_each(self, move: Callable[[Review, Finding], Iterable[ev.Event]]) -> Decide:
        """Events for those of the step's findings that nobody has decided otherwise meanwhile."""

        def events(review: Review) -> list[ev.Event]:
            made: list[ev.Event] = []
            for each in current(review, self.step):
                step = list(move(review, review.finding(each.n)))
                review, made = after(review, step), made + step
            return made

        return events


def work_folder(home: str, review_id: str) -> str:
    """Files that agents read by path. All can be made again from the ledger."""
    return folder(home, "work", review_id)


def origin_of(checkout: Checkout, review: Review) -> history.Origin:
    first = next((each.opened.snapshot for each in review.rounds if each.opened.snapshot), "")
    head = Snapshot.load(first, checkout.ledger).head if first else review.settings.target.base
    return history.Origin(review.settings.branch, head, review.created)


def require_same_branch(checkout: Checkout, review: Review, fixing: bool = True) -> None:
    """A review pauses on another branch. Fixes also need the commit that was reviewed."""
    if find_checkout(checkout.root) != (checkout.root, checkout.home):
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
