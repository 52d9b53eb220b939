"""What a prompt needs from the files, from git and from the ledger. All of it is masked."""

import os
import shlex
from collections.abc import Callable

from reviewtui.core.config import templates
from reviewtui.core.disk import files_under, replace_private
from reviewtui.core.engine import holding, outgoing, queries
from reviewtui.core.engine.effects import since_approval
from reviewtui.core.engine.site import Site, work_folder
from reviewtui.core.prompts import prompts
from reviewtui.core.repo.files import read_bytes
from reviewtui.core.repo.git_diffs import only_named
from reviewtui.core.review.model.agent_names import AgentName
from reviewtui.core.review.model.masks import Masked
from reviewtui.core.review.model.patch import Patch, blob_key
from reviewtui.core.review.rules.scheduler import Batch, agent_of
from reviewtui.core.store.paths import folder
from reviewtui.core.text import patch_text

MOST_COMMITS = 30
Denied = Callable[[str], bool]


def attachments(site: Site, agent: AgentName) -> str:
    """Each agent has a folder of its own, since one may be denied what another is sent."""
    return folder(work_folder(site.checkout.home, site.review.id), _short(agent))


def prompt(
    site: Site,
    batch: Batch,
    cwd: str,
    attached: str,
    denied: Denied,
    write: Callable[[prompts.Context], str],
) -> Masked:
    """The files that it names are written to the folder `attached`."""
    review, masker = site.review, site.ledger.masker
    agent = agent_of(review, batch)
    files = {review.finding(n).claim.file for n in batch.findings}
    near = [f for f in review.findings if not files or f.claim.file in files or f.group]
    context = prompts.Context(
        lambda name: templates.text(site.config, name),
        queries.lines_under(site.ledger, cwd, near),
        lambda key: _diff_parts(attached, readable_diff(site, key, denied)),
        site.ledger.get_text(review.settings.spec),
        lambda patch: _patch_diff(site, patch, denied),
        lambda: masker.text(_commit_messages(site)),
        proves=bool(site.config.test),
        docs=_docs(site, attached, agent.is_live, denied),
        check=_as_typed(site.config.check),
        test=_as_typed(site.config.test),
        since_approval=lambda: _since_approval(site, attached, denied),
    )
    return masker.text(write(context))


def _as_typed(command: str | list[str] | None) -> str:
    if isinstance(command, list):
        return shlex.join(command).replace("'{files}'", "{files}")
    return command or ""


def _since_approval(site: Site, attached: str, denied: Denied) -> list[str] | None:
    diff = since_approval.diff(site)
    return None if diff is None else _diff_parts(attached, _readable(site, diff, denied))


def _docs(site: Site, attached: str, is_live: bool, denied: Denied) -> list[str]:
    """Where the agent finds each of the rules and specs, in the version that is in force."""
    held, paths = holding.texts(site.checkout, site.review.round.opened.held), []
    for doc in site.review.settings.docs:
        if doc not in held:
            is_outside = os.path.isabs(doc) and not is_live
            paths.append(_attached_doc(site, attached, doc) if is_outside else doc)
        elif (text := held[doc]) is not None and not denied(doc):
            copy = os.path.join(attached, "rules", doc)
            os.makedirs(os.path.dirname(copy), 0o700, exist_ok=True)
            replace_private(copy, site.ledger.masker.file(text))
            paths.append(copy)
    return paths


def readable_diff(site: Site, key: str, denied: Denied) -> Masked:
    """A stored diff, in which the files that are denied to the agent are only named."""
    return _readable(site, outgoing.stored_diff(site.checkout, site.review, key), denied)


def _readable(site: Site, diff: str, denied: Denied) -> Masked:
    return site.ledger.masker.text(
        only_named(diff, denied, "the user's settings deny you this file")
    )


def _patch_diff(site: Site, patch: Patch, denied: Denied) -> str:
    allowed = tuple(each for each in patch.changes if not denied(each.path))
    shown = outgoing.files(site.checkout)
    return queries.patch_diff(site.ledger, patch._replace(changes=allowed), shown)


def _diff_parts(attached: str, diff: Masked) -> list[str]:
    name, paths = f"change-{_short(diff)}", []
    for number, part in enumerate(patch_text.parts(diff), 1):
        paths.append(path := os.path.join(attached, f"{name}-{number}.diff"))
        replace_private(path, f"{prompts.fence('diff', part)}\n".encode())
    return paths


def _attached_doc(site: Site, attached: str, doc: str) -> str:
    """A rule or spec from outside the checkout goes along as a masked copy too."""
    copy = os.path.join(folder(attached, _short(doc)), os.path.basename(doc))
    for path in files_under(doc) or [doc]:
        data = read_bytes(*os.path.split(path))
        if data is not None and not site.tree.private(os.path.basename(path)):
            os.makedirs(os.path.dirname(place := copy + path[len(doc) :]), 0o700, exist_ok=True)
            replace_private(place, site.ledger.masker.file(data))
    return copy


def _short(text: str) -> str:
    return blob_key(text.encode("utf-8", "backslashreplace"))[:12]


def _commit_messages(site: Site) -> str:
    base = site.review.base
    if not (site.review.settings.target.follows_tree and base):
        return ""
    own = (f"-{MOST_COMMITS}", "--no-merges", "--first-parent", "--reverse", f"{base}..HEAD")
    return site.checkout.git.ask("log", "--no-show-signature", "--format=* %B", *own, "--") or ""
