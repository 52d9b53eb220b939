"""What a prompt needs from the files, from git and from the ledger. All of it is masked."""

import os
from collections.abc import Callable

from reviewtui.core.config import templates
from reviewtui.core.engine import holding, outgoing, queries
from reviewtui.core.engine.job import Job, work_folder
from reviewtui.core.prompts import prompts
from reviewtui.core.repo.files import read_bytes
from reviewtui.core.repo.git_diffs import only_named
from reviewtui.core.review.model.masks import Masked
from reviewtui.core.review.model.patch import Patch, blob_key
from reviewtui.core.store.paths import folder, write_private
from reviewtui.core.text import patch_text

MOST_COMMITS = 30
Denied = Callable[[str], bool]


def attachments(job: Job) -> str:
    """Each agent has a folder of its own, since one may be denied what another is sent."""
    return folder(work_folder(job.checkout.home, job.review.id), _short(job.agent))


def prompt(job: Job, cwd: str, denied: Denied, write: Callable[[prompts.Context], str]) -> Masked:
    review, masker = job.review, job.ledger.masker
    files = {each.claim.file for each in job.findings}
    near = [f for f in review.findings if not files or f.claim.file in files or f.group]
    context = prompts.Context(
        lambda name: templates.text(job.config, name),
        queries.lines_under(job.ledger, cwd, near),
        lambda key: _diff_parts(job, readable_diff(job, key, denied)),
        job.ledger.get_text(review.settings.spec),
        lambda patch: _patch_diff(job, patch, denied),
        lambda: masker.text(_commit_messages(job)),
        proves=bool(job.config.test),
        docs=_docs(job, denied),
    )
    return masker.text(write(context))


def _docs(job: Job, denied: Denied) -> list[str]:
    """Where the agent finds each of the rules and specs, in the version that is in force."""
    held, paths = holding.texts(job.checkout, job.review.round.opened.held), []
    for doc in job.review.settings.docs:
        if doc not in held:
            is_outside = os.path.isabs(doc) and not job.agent.is_live
            paths.append(_attached_doc(job, doc) if is_outside else doc)
        elif (text := held[doc]) is not None and not denied(doc):
            copy = os.path.join(attachments(job), "rules", doc)
            os.makedirs(os.path.dirname(copy), 0o700, exist_ok=True)
            _attach(job, copy, job.ledger.masker.file(text))
            paths.append(copy)
    return paths


def readable_diff(job: Job, key: str, denied: Denied) -> Masked:
    """A stored diff, in which the files that are denied to the agent are only named."""
    diff = outgoing.stored_diff(job.checkout, job.review, key)
    return job.ledger.masker.text(
        only_named(diff, denied, "the user's settings deny you this file")
    )


def _patch_diff(job: Job, patch: Patch, denied: Denied) -> str:
    allowed = tuple(each for each in patch.changes if not denied(each.path))
    shown = outgoing.files(job.checkout)
    return queries.patch_diff(job.ledger, patch._replace(changes=allowed), shown)


def _diff_parts(job: Job, diff: Masked) -> list[str]:
    name, paths = f"change-{_short(diff)}", []
    for number, part in enumerate(patch_text.parts(diff), 1):
        paths.append(path := os.path.join(attachments(job), f"{name}-{number}.diff"))
        _attach(job, path, f"{prompts.fence('diff', part)}\n".encode())
    return paths


def _attached_doc(job: Job, doc: str) -> str:
    """A rule or spec from outside the checkout goes along as a masked copy too."""
    copy = os.path.join(folder(attachments(job), _short(doc)), os.path.basename(doc))
    walked = [os.path.join(top, name) for top, _, names in os.walk(doc) for name in names]
    for path in walked or [doc]:
        data = read_bytes(*os.path.split(path))
        if data is not None and not job.tree.private(os.path.basename(path)):
            os.makedirs(os.path.dirname(place := copy + path[len(doc) :]), 0o700, exist_ok=True)
            _attach(job, place, job.ledger.masker.file(data))
    return copy


def _attach(job: Job, path: str, data: bytes) -> None:
    write_private(draft := f"{path}.{id(job)}", data)
    os.replace(draft, path)


def _short(text: str) -> str:
    return blob_key(text.encode("utf-8", "backslashreplace"))[:12]


def _commit_messages(job: Job) -> str:
    base = job.review.base
    if job.review.settings.target.kind not in ("branch", "diff") or not base:
        return ""
    own = (f"-{MOST_COMMITS}", "--no-merges", "--first-parent", "--reverse", f"{base}..HEAD")
    return job.checkout.git.ask("log", "--no-show-signature", "--format=* %B", *own, "--") or ""
