"""A new review's settings, from what was asked and the configuration in force."""

import os
import re
from collections.abc import Iterable
from itertools import filterfalse

from reviewtui.core.config import rule_folders, templates
from reviewtui.core.config.load import Config
from reviewtui.core.engine import holding, role_choice
from reviewtui.core.engine.api.aiming import StartOptions as StartOptions
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.repo.git import Status, matching
from reviewtui.core.review.file_kinds import privacy
from reviewtui.core.review.model import terms
from reviewtui.core.review.model.agent_names import LINT
from reviewtui.core.review.model.settings import Limits, Settings, Target
from reviewtui.core.review.model.workflows import Workflow, gate_for
from reviewtui.core.store import unscanned

NO_SPEC = ("", "no --spec was given")

UNCHECKED_WORKTREE = (
    "The main checkout has a `check` and this worktree has none, so no fix is checked here. "
    "Bring its .reviewtui.toml into this branch, or run `reviewtui init` here."
)


def of(
    checkout: Checkout,
    config: Config,
    asked: StartOptions,
    workflow: Workflow,
    target: Target,
    status: Status,
    needs_reviewer: bool = True,
    given_spec: tuple[str, str] = NO_SPEC,
) -> Settings:
    mode, cwd = asked.mode or workflow.mode, asked.cwd or checkout.root
    config.require_trust("exclude")
    if mode != "report":
        config.require_trust_to_fix()
    chooser = role_choice.RoleChooser(checkout, config, asked.asker)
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
    spec, problem = given_spec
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


def with_docs(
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
