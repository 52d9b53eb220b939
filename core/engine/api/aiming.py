"""A request for a review, and the target that it comes to."""

from typing import Literal, NamedTuple

from reviewtui.core.config import templates
from reviewtui.core.config.load import Config
from reviewtui.core.engine import holding
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.repo import targets
from reviewtui.core.repo.git import Status
from reviewtui.core.review.model.patch import SETTINGS_FILE
from reviewtui.core.review.model.settings import Target
from reviewtui.core.review.model.workflows import Mode, Workflow

OTHER_BASE = (
    f"This branch's {SETTINGS_FILE} does not have the default branch's `base`, which is in force. "
    "To use its own, read it and run `reviewtui trust`."
)


class StartOptions(NamedTuple):
    """A request for a review. None leaves the choice to the configuration or the workflow."""

    kind: str = "code"
    target: Literal["diff", "branch", "files", "commit"] | None = None
    files: tuple[str, ...] = ()
    commit: str = ""
    base: str | None = None
    mode: Mode | None = None
    workflow: str | None = None
    max_rounds: int | None = None
    reviewer: str | None = None
    author: str | None = None
    verifier: str | None = None
    docs: tuple[str, ...] = ()
    spec: str | None = None
    purpose: str = ""
    focus: str = ""
    timeout: float | None = None
    max_minutes: float | None = None
    max_cost: float | None = None
    ignore_repo_config: bool = False
    cwd: str | None = None  # what relative paths start from; by default the checkout's root
    asker: str | None = None


def target(checkout: Checkout, asked: StartOptions, status: Status) -> tuple[Target, list[str]]:
    """The target, with notes on how it was chosen. A branch's own commits cannot narrow it."""
    git, config = checkout.git, checkout.config(asked.ignore_repo_config)
    if asked.target == "branch" or (asked.base and not asked.target):
        return _branch(checkout, asked, status, config)
    if not asked.target:
        choices = [config]
        if {"workflow", "workflows"}.intersection(config.stated):
            choices.append(_as_on_the_default_branch(checkout, asked, status))
        if any(each and each.target == "branch" for each in (_workflow(c, asked) for c in choices)):
            return _branch(checkout, asked, status, config)
    notes = [f"--base is ignored with --{asked.target}."] if asked.base else []
    if asked.target == "commit":
        return targets.commit_target(git, asked.commit), notes
    if asked.target == "files":
        cwd = asked.cwd or checkout.root
        return targets.files_target(git, status.head, asked.files, cwd), notes
    return Target("diff", status.head), notes


def _branch(
    checkout: Checkout, asked: StartOptions, status: Status, stated: Config
) -> tuple[Target, list[str]]:
    config = stated if asked.base else _as_on_the_default_branch(checkout, asked, status)
    notes = [OTHER_BASE] if config.base != stated.base else []
    workflow = _workflow(config, asked)
    fallback = bool(workflow and workflow.base_fallback)
    try:
        found, note = targets.branch_target(
            checkout.git, status, asked.base or config.base, fallback
        )
    except UserError as error:
        raise UserError(error.code, " ".join([error.message, *notes])) from error
    return found, [*notes, note]


def _as_on_the_default_branch(checkout: Checkout, asked: StartOptions, status: Status) -> Config:
    held = holding.against_default_branch(checkout, status.head)
    return checkout.config(asked.ignore_repo_config, held)


def _workflow(config: Config, asked: StartOptions) -> Workflow | None:
    """None if it cannot run. That is an error only under the terms that turn out to be in force."""
    try:
        return templates.workflow(config, asked.workflow or config.workflow)
    except UserError:
        return None
