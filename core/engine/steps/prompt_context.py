"""What a prompt needs from the files, from git and from the ledger."""

import os

from reviewtui.core.config import templates
from reviewtui.core.engine import queries
from reviewtui.core.engine.job import Job, work_folder
from reviewtui.core.protocol import patch_text, prompts
from reviewtui.core.store.paths import write_private

MOST_COMMITS = 30


def of(job: Job, cwd: str) -> prompts.Context:
    review = job.review
    files = {each.claim.file for each in job.findings}
    near = [f for f in review.findings if not files or f.claim.file in files or f.group]
    return prompts.Context(
        lambda name: templates.text(job.config, name),
        queries.lines_under(job.ledger, cwd, near),
        lambda key: _diff_parts(job, key),
        job.ledger.get_text(review.settings.spec),
        lambda patch: queries.patch_diff(job.ledger, patch),
        lambda: _commit_messages(job),
        proves=bool(job.config.test),
    )


def _diff_parts(job: Job, key: str) -> list[str]:
    folder, paths = work_folder(job.workspace.home, job.review.id), []
    for number, part in enumerate(patch_text.parts(job.ledger.get_text(key)), 1):
        paths.append(path := os.path.join(folder, f"change-{key[:12]}-{number}.diff"))
        if not os.path.exists(path):
            write_private(draft := f"{path}.{id(job)}", f"{prompts.fence('diff', part)}\n".encode())
            os.replace(draft, path)
    return paths


def _commit_messages(job: Job) -> str:
    base = job.review.base
    if job.review.settings.target.kind not in ("branch", "diff") or not base:
        return ""
    own = (f"-{MOST_COMMITS}", "--no-merges", "--first-parent", "--reverse", f"{base}..HEAD")
    return job.workspace.git.ask("log", "--no-show-signature", "--format=* %B", *own, "--") or ""
