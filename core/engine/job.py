"""What a running step works with."""

import threading
from collections.abc import Callable, Iterable
from functools import cached_property

from reviewtui.core.engine.config import Config
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import UserError
from reviewtui.core.review import events as ev
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.steps import Step, current
from reviewtui.core.store.places import find_checkout, folder

Decide = Callable[[Review], Iterable[ev.Event]]


class Job:
    def __init__(self, workspace: Workspace, review: Review, step: Step) -> None:
        self.workspace, self.ledger = workspace, workspace.ledger
        self.review = review  # as it was when the step began
        self.step = step
        self.cancel = threading.Event()
        self.done = False

    @cached_property
    def config(self) -> Config:
        return self.workspace.config(self.review.settings.ignore_repo_config)

    @property
    def findings(self) -> list[Finding]:
        return [self.review.finding(n) for n in self.step.findings]

    def record(self, decide: Decide) -> Review:
        return self.ledger.update(self.review.id, decide)

    def for_each(self, move: Callable[[Review, Finding], Iterable[ev.Event]]) -> Decide:
        """Events for those of the step's findings that nobody has decided otherwise meanwhile."""
        return lambda review: [e for each in current(review, self.step) for e in move(review, each)]


def work_folder(home: str, review_id: str) -> str:
    """Files that agents read by path. All can be made again from the ledger."""
    return folder(home, "work", review_id)


def require_same_branch(workspace: Workspace, review: Review) -> None:
    """Fixes pause on another branch, and need the commit that was reviewed."""
    if find_checkout(workspace.root) != (workspace.root, workspace.home):
        raise UserError(
            "checkout_gone", f"The checkout {workspace.root} is gone. Cancel this review.", 1
        )
    began, now = review.settings.branch, workspace.git.branch()
    if now != began:
        names = [name or "a detached HEAD" for name in (began, now)]
        raise UserError(
            "branch_switched",
            f"Fixes are paused: the review began on {names[0]} and you are on {names[1]}. "
            "Switch back, then try again.",
            1,
        )
    commit = review.settings.target.commit
    if commit and not workspace.git.contains("HEAD", commit):
        message = (
            f"HEAD does not contain {commit[:7]}, so it cannot be fixed here. Check it out first."
        )
        raise UserError("commit_absent", message, 1)
