"""The project's check on a preview, whose diff is on screen and can be applied meanwhile."""

from reviewtui.core.engine.effects import runs
from reviewtui.core.engine.effects.runs import Runs
from reviewtui.core.engine.site import Site
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.checks.check_runs import verdict, with_remedy
from reviewtui.core.review.model.patch import COPY_CHECK, Check, Patch
from reviewtui.core.review.rules import advising
from reviewtui.core.review.rules.scheduler import Batch


def run(job: Job) -> None:
    job.site.config.require_trust("check", "sandbox")
    check = _check(job.site, job.batch, job.fix.patch)
    job.finish(job.each(lambda now, task: advising.preview_checked(now, task, check)))


def _check(site: Site, batch: Batch, patch: Patch) -> Check:
    """A failure counts only against a run without the patch."""
    code, run = runs.code_now(site, (each.path for each in patch.changes)), Runs(site, batch).check
    try:
        done = run(code.with_patch(patch.changes), "check of the preview")
    except PatchConflict as conflict:
        return Check(COPY_CHECK, "unchecked", f"{conflict.path} has changed since")
    before = None if done.code == 0 else run(code, "check without the preview")
    found = verdict(done, before)._replace(name=COPY_CHECK)
    return with_remedy(found) if before and before.code != 0 and not code.writes else found
