"""Starting a review: from what was asked, through preflight, to its first events."""

import os
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reviewtui.core.config import templates
from reviewtui.core.engine import agent_choice, holding
from reviewtui.core.engine.api import aiming, new_settings
from reviewtui.core.engine.api.aiming import StartOptions as StartOptions
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects.rounds import opened_event
from reviewtui.core.engine.site import Decide
from reviewtui.core.errors import UserError
from reviewtui.core.repo import diffs, specs
from reviewtui.core.repo.blobs import InMemory, Unkept
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.agent_names import LINT, named
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import Settings, Target
from reviewtui.core.store import listing, unscanned
from reviewtui.core.store.locks import start_worker
from reviewtui.core.text.safe import one_line, plural, some

LARGE_CHANGE_LINES = 3000
LARGE_CHANGE_FILES = 100
NO_CHECK = (
    "No `check` is set, so a fix that breaks your tests will not be caught. "
    "`reviewtui init` proposes one for this project."
)


class Plan(NamedTuple):
    settings: Settings
    opened: ev.RoundOpened
    blobs: InMemory  # what the two refer to; nothing is stored until the review starts
    diff: str
    spec: str
    hints: tuple[str, ...] = ()  # for the person who starts it, and no part of its record

    def describe(self) -> dict[str, str]:
        """What is about to be sent, for the user to see first."""
        settings, opened, workflow = self.settings, self.opened, self.settings.workflow
        reviewers = (named(each.agent or settings.reviewer).label for each in workflow.reviewers)
        skeptics = {
            "none": "",
            "plausible-critical": ", then 1 for each critical finding that is only plausible",
            "inferred": ", then 1 for each inferred finding",
            "all": ", then 1 for each candidate",
        }[workflow.skeptic]
        earlier = settings.approved_before[:8]
        return {
            "kind": settings.kind,
            "target": f"{settings.target.describe()} (+{opened.added} -{opened.removed})",
            "files": _some(opened.files),
            **({"approved": f"before, in review {earlier}"} if earlier else {}),
            "workflow": f"{workflow.name}, up to {plural(settings.limits.rounds, 'round')}",
            "mode": settings.mode,
            "reviewer": ", ".join(dict.fromkeys(reviewers)),
            "author": named(settings.author).label,
            "verifier": named(settings.verifier).label,
            "calls": f"{plural(len(workflow.reviewers), 'agent call')} to review{skeptics}",
            "docs": _some(settings.docs),
            "left out": _some(opened.left_out),
        }


def _some(names: Sequence[object]) -> str:
    return some([one_line(str(each)) for each in names], 12) or "none"


def plan(checkout: Checkout, asked: StartOptions) -> Plan:
    """Check everything that can be checked. No agent is called."""
    status = checkout.git.status()
    target, target_notes = aiming.target(checkout, asked, status)
    held = holding.held(checkout, target, status.head, asked.ignore_repo_config)
    config = checkout.config(asked.ignore_repo_config, held)
    workflow = templates.workflow(config, asked.workflow or config.workflow)
    if asked.mode is None and workflow.mode.startswith("auto"):
        config.require_trust(
            f"workflows.{workflow.name}", *([] if asked.workflow else ["workflow"])
        )
    tree = checkout.tree(config.exclude)._replace(blobs=(blobs := InMemory(Unkept())))
    spec = (
        specs.read(tree, asked.cwd or checkout.root, asked.spec)
        if asked.spec
        else new_settings.NO_SPEC
    )
    settings = new_settings.of(checkout, config, asked, workflow, target, status, given_spec=spec)
    reviewers = {each.agent or settings.reviewer or "" for each in settings.workflow.reviewers}
    denied = agent_choice.denied_to_all(config, settings, checkout.root, reviewers)
    change = diffs.collect(tree, target, status, first=True, denied=denied)
    opened = opened_event(blobs, 1, change, unscanned.key_of(change.diff))._replace(held=held)
    if not change.files:
        raise _nothing_to_review(target, change.left_out)
    frozen = workflow.frozen and not target.commit
    if frozen and tree.since(change.snapshot):
        raise UserError(
            "tree_moved",
            "The files changed while they were being frozen. Try again when they are still.",
        )
    large = (
        opened.added + opened.removed > LARGE_CHANGE_LINES or len(change.files) > LARGE_CHANGE_FILES
    )
    notes = (
        *target_notes,
        "This is a very large change, and a review of it may miss things." if large else "",
        "A merge is in progress, and some files have conflicts." if status.unmerged else "",
    )
    settings = settings._replace(notes=(*settings.notes, *filter(None, notes)))
    unchecked = settings.kind == "code" and settings.mode != "report" and not config.check
    first = unchecked and not listing.newest(checkout.ledger, checkout.root, checkout.id)
    hints = (NO_CHECK,) if first else ()
    settings = new_settings.with_docs(settings, config, change.files, held)
    settings = settings._replace(approved_before=_approved_before(checkout, settings, change.files))
    return Plan(settings, opened, blobs, change.diff, spec[0], hints)


def _approved_before(checkout: Checkout, settings: Settings, files: Iterable[str]) -> str:
    """The last review that approved some of this very change. lint's word is not enough."""
    target = settings.target
    if not (settings.branch and target.follows_tree):
        return ""
    for each in listing.approvals(checkout.ledger, settings.branch, settings.kind):
        is_same_change = target.kind == "branch" or each["base"] == target.base
        by_an_agent = set(each.get("reviewers") or [each["reviewer"]]) - {LINT, None}
        if is_same_change and by_an_agent and not set(each["files"]).isdisjoint(files):
            return str(each["id"])
    return ""


def _nothing_to_review(target: Target, left_out: Sequence[ev.LeftOut]) -> UserError:
    why = (
        "nothing is uncommitted, apart from any settings."
        if target.kind == "diff"
        else f"no changes in {target.describe()}."
    )
    if left_out:
        why = f"the only changes cannot be reviewed from here: {_some(left_out)}."
    elif target.kind == "diff":
        why += " To review committed work, use --branch or --commit."
    return UserError("nothing_to_review", f"Nothing to review: {why}", 5)


def start(
    checkout: Checkout, planned: Plan, review_id: str | None = None, first: Decide | None = None
) -> Review:
    """`first` gives events that are recorded before any work can begin."""
    now = time.time()
    timeline: list[tuple[float, ev.Event]] = [
        (now, ev.Started(planned.settings)),
        (now, planned.opened),
    ]
    with checkout.ledger.transaction():
        checkout.enlist()  # first, or a kill could leave a review that `--all` does not show
        for text in (planned.spec, planned.diff):
            unscanned.leave(checkout.home, text)
        for data in planned.blobs.added.values():
            checkout.ledger.put(data)
        review = checkout.ledger.create(review_id or new_id(), timeline)
        if first:
            review = checkout.ledger.update(review.id, first)
    start_worker(checkout.home, review.id)
    return review


def new_id() -> str:
    return os.urandom(16).hex()
