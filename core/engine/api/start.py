"""Starting a review: from what was asked, through preflight, to its first events."""

import os
import re
import time
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from reviewtui.core.config import rule_folders, templates
from reviewtui.core.config.load import Config
from reviewtui.core.engine import agent_choice, holding
from reviewtui.core.engine.api import aiming
from reviewtui.core.engine.api.aiming import StartOptions as StartOptions
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects.rounds import opened_event
from reviewtui.core.engine.site import Decide
from reviewtui.core.errors import UserError
from reviewtui.core.repo import diffs, specs
from reviewtui.core.repo.blobs import InMemory, Unkept
from reviewtui.core.repo.git import Status, matching
from reviewtui.core.review.file_kinds import privacy
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import terms
from reviewtui.core.review.model.agent_names import LINT, named
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import Limits, Settings, Target
from reviewtui.core.review.model.workflows import Workflow, gate_for
from reviewtui.core.store import listing, unscanned
from reviewtui.core.store.locks import start_worker
from reviewtui.core.text.safe import one_line, plural, some

LARGE_CHANGE_LINES = 3000
LARGE_CHANGE_FILES = 100
_NO_SPEC = ("", "no --spec was given")
NO_CHECK = (
    "No `check` is set, so a fix that breaks your tests will not be caught. "
    "`reviewtui init` proposes one for this project."
)
UNCHECKED_WORKTREE = (
    "The main checkout has a `check` and this worktree has none, so no fix is checked here. "
    "Bring its .reviewtui.toml into this branch, or run `reviewtui init` here."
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
    spec = specs.read(tree, asked.cwd or checkout.root, asked.spec) if asked.spec else _NO_SPEC
    settings = settings_for(checkout, config, asked, workflow, target, status, given=spec)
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
    settings = with_rules(settings, config, change.files, held)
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
        for text in (planned.spec, planned.diff):
            unscanned.leave(checkout.home, text)
        for data in planned.blobs.added.values():
            checkout.ledger.put(data)
        review = checkout.ledger.create(review_id or new_id(), timeline)
        if first:
            review = checkout.ledger.update(review.id, first)
    start_worker(checkout.home, review.id)
    checkout.enlist()
    return review


def new_id() -> str:
    return os.urandom(16).hex()


def settings_for(
    checkout: Checkout,
    config: Config,
    asked: StartOptions,
    workflow: Workflow,
    target: Target,
    status: Status,
    needs_reviewer: bool = True,
    given: tuple[str, str] = _NO_SPEC,
) -> Settings:
    mode, cwd = asked.mode or workflow.mode, asked.cwd or checkout.root
    config.require_trust("exclude")
    if mode != "report":
        config.require_trust_to_fix()
    chooser = agent_choice.RoleChooser(checkout, config, asked.asker)
    cast = chooser.cast(workflow, asked.reviewer, asked.author, asked.verifier, needs_reviewer)
    if mode.startswith("auto") and cast.author is None and cast.reviewer not in (LINT, None):
        raise UserError(
            "no_author",
            f"{mode} mode needs an author, and neither claude nor codex is installed. "
            "Name one with --author, or use --interactive.",
        )
    notes = list(cast.notes)
    if asked.ignore_repo_config:
        notes.append("The repository's own settings are ignored.")
    elif mode != "report" and not config.check and _main_is_checked(checkout):
        notes.append(UNCHECKED_WORKTREE)
    if replaced := templates.replaced(config):
        notes.append(f"The repository supplies its own {', '.join(replaced)}.")
    spec, problem = given
    reviewers = tuple(each for each in cast.workflow.reviewers if spec or not each.needs_spec)
    if len(reviewers) < len(workflow.reviewers):
        notes.append(f"The contract axis was skipped: {problem}.")
    elif asked.spec and not spec:
        notes.append(f"The spec is left out: {problem}.")
    purpose = asked.purpose
    if target.commit and not purpose:
        purpose = (
            checkout.git.ask("log", "-1", "--format=%B", "--no-show-signature", target.commit) or ""
        )
    return Settings(
        kind=asked.kind,
        workflow=cast.workflow._replace(reviewers=reviewers),
        mode=mode,
        gate=gate_for(workflow, asked.mode),
        target=target,
        checkout=checkout.root,
        branch=status.branch,
        limits=Limits(asked.max_rounds or workflow.rounds, asked.max_minutes, asked.max_cost),
        timeout=asked.timeout or config.timeout,
        parallel=config.parallel,
        token_price=config.token_price,
        reviewer=cast.reviewer,
        author=cast.author,
        verifier=cast.verifier,
        asker=asked.asker,
        rounds_given=asked.max_rounds is not None,
        docs=tuple(_named_doc(checkout.root, cwd, name) for name in asked.docs),
        spec=unscanned.key_of(spec),
        purpose=purpose,
        language=config.language,
        notes=tuple(notes),
        ignore_repo_config=asked.ignore_repo_config,
        checkout_id=checkout.id,
        exclude=tuple(config.exclude),
        focus=asked.focus,
        locale=_locale(),
        repairs=config.repairs,
        stall=config.stall,
    )


def _main_is_checked(checkout: Checkout) -> bool:
    if checkout.main_checkout in ("", checkout.root):
        return False
    try:
        return bool(Checkout(checkout.main_checkout, checkout.home).config().check)
    except UserError:  # a fault there is no reason to stop a review here
        return False


def _locale() -> str:
    """Such as ja_JP. It is empty for English, which agents write unasked."""
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    found = re.match(r"(?!en)[a-z]{2,3}(_[A-Z]{2})?(?=[.@]|$)", name)
    return found[0] if found else ""


def _named_doc(root: str, cwd: str, name: str) -> str:
    full = os.path.realpath(os.path.join(cwd, name))
    if not os.path.exists(full):
        raise UserError("missing_file", f"--doc {name} does not exist. Check the path.")
    return os.path.relpath(full, root) if full.startswith(f"{root}/") else full


def with_rules(
    settings: Settings, config: Config, files: Iterable[str], held: terms.HeldTerms | None = None
) -> Settings:
    """Adds the rule files on the way to the changed files, and what the configured globs match.

    A held one counts even where the change removes it.
    """
    root, kept = settings.checkout, held.paths if held else ()
    files = list(files)
    own = [*terms.rule_files(files), *rule_folders.applying(root, files, kept)]
    # Behind a linked folder, a change could rewrite a rule under another name, and not be held.
    paths = [path for path in own if not _is_behind_link(root, path)]
    paths += matching(root, config.docs)
    if kept and config.docs:
        paths += filter(holding.doc_test(config.docs), kept)

    def is_there(path: str) -> bool:
        full = os.path.realpath(os.path.join(root, path))
        return path in kept or (full.startswith(f"{root}/") and os.path.isfile(full))

    rules = dict.fromkeys([*filter(is_there, paths), *settings.docs])
    return settings._replace(
        docs=tuple(filterfalse(privacy(config.exclude), rules)),
        notes=(*settings.notes, terms.notice(held)) if held else settings.notes,
    )


def _is_behind_link(root: str, path: str) -> bool:
    folder = os.path.dirname(os.path.join(root, path))
    return ".claude/" in path and os.path.realpath(folder) != folder
