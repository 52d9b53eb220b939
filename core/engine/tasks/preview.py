"""Making a fix and checking it in a copy, for a person to read before it is applied."""

from reviewtui.core.engine.effects import calls, project_check, runs
from reviewtui.core.engine.effects.patch_checks import make_patch
from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.engine.tasks import fix
from reviewtui.core.errors import UserError
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.checks.check_runs import verdict, with_remedy
from reviewtui.core.review.model.patch import COPY_CHECK, Check, Patch
from reviewtui.core.review.model.review import Finding
from reviewtui.core.review.rules import advising
from reviewtui.core.review.rules.scheduler import covered, current, uses_replacement
from reviewtui.core.text import merge


def run(job: Job) -> None:
    (finding,) = job.findings
    require_same_branch(job.checkout, job.review)
    job.config.require_trust("check", "test", "checkers", "sandbox")
    if not finding.preview:  # a worker that was killed may have got this far
        _make(job, finding)
    # The diff is on screen, and can be applied, while the slow check runs.
    for each in current(job.ledger.load(job.review.id), job.step):
        assert each.preview is not None
        check = _check(job, each.preview.patch) if job.config.check else None
        job.record(job.for_each(lambda _, now: advising.preview_checked(now, check)))  # noqa: B023


def _make(job: Job, finding: Finding) -> None:
    covers = tuple(each.n for each in covered(job.review, finding))
    if uses_replacement(job.review, finding):
        try:
            ready = fix.ready_patch(job, finding)
        except merge.Conflict:
            raise UserError(
                "conflict", "Its replacement does not fit. Fix it with a note."
            ) from None
        job.record(job.for_each(lambda _, each: advising.previewed(each, ready, covers)))
        return
    if job.agent.is_live:
        raise UserError("refused", f"{job.agent.label} edits in place, so it cannot preview.")
    said, by = fix.ask_author(job, finding)
    failure = said.answer.failure
    made = failure or make_patch(job, finding, said.made, by, said.answer.text)
    calls.conclude(job, said, job.for_each(lambda _, each: advising.previewed(each, made, covers)))


def _check(job: Job, patch: Patch) -> Check:
    """A failure counts only against a run without the patch."""
    code = runs.code_now(job, (each.path for each in patch.changes))
    try:
        done = project_check.run(job, code.with_patch(patch.changes), "check of the preview")
    except PatchConflict as conflict:
        return Check(COPY_CHECK, "unchecked", f"{conflict.path} has changed since")
    before = None if done.code == 0 else project_check.run(job, code, "check without the preview")
    found = verdict(done, before)._replace(name=COPY_CHECK)
    return with_remedy(found) if before and before.code != 0 and not code.writes else found
