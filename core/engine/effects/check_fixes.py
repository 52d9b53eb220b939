"""The project's check on fixes: once for all that are queued, and more only to find a culprit."""

from collections.abc import Collection, Sequence

from reviewtui.core.engine import queries
from reviewtui.core.engine.effects import project_check, reformatting, runs
from reviewtui.core.engine.effects.runs import Code
from reviewtui.core.engine.job import Job
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.checks import culprits
from reviewtui.core.review.checks.check_runs import Run, verdict, with_remedy
from reviewtui.core.review.model.patch import PROJECT_CHECK, Check
from reviewtui.core.review.rules import fixing
from reviewtui.core.review.rules.scheduler import current

_NOT_THERE = Check(PROJECT_CHECK, "unchecked", "the fix is no longer in the files")
_TAKEN_BACK = Check(PROJECT_CHECK, "unchecked", "the check itself took the fix out of its copy")


def check(job: Job) -> None:
    """Here a fix is named by the id of its patch."""
    project_check.take_baseline(job)
    if not job.config.check:
        _settle(job, _waiting(job), Check(PROJECT_CHECK, "unchecked", "none is configured"))
        return
    baseline, code = project_check.baseline(job), _code_with_fixes(job)
    if not _waiting(job):
        return
    done, rewritten = _run_and_format(job, code, "check", baseline)
    found = verdict(done, baseline)
    hopeless = baseline is not None and baseline.code is None and done.code is None
    if found.result == "failed" and not hopeless and _waiting(job):
        code = _code_with_fixes(job) if rewritten else code
        done, rewritten = _run_and_format(job, code, "check, again", baseline)
        if (found := verdict(done, baseline)).result == "passed":
            found = found._replace(detail=f"{found.detail}, after it had failed once")
    if found.result == "failed" and not hopeless and _waiting(job):
        _find_culprits(job, code, done, baseline)
    else:
        _settle(job, _waiting(job), found, done)


def _waiting(job: Job) -> list[int]:
    """Oldest first."""
    review = job.ledger.load(job.review.id)
    patches = {each.applied[-1] for each in current(review, job.step)}
    newest_first = dict.fromkeys(w.patch for w in reversed(review.writes) if w.patch in patches)
    return list(newest_first)[::-1]


def _code_with_fixes(job: Job) -> Code:
    """A fix that the user has stashed or overwritten would never be seen by the check."""
    code = runs.code_now(job)
    _settle(job, code.lacks(_waiting(job)), _NOT_THERE)
    return code


def _run_and_format(job: Job, code: Code, what: str, baseline: Run | None) -> tuple[Run, bool]:
    """Also says whether the check has rewritten files of the fixes."""
    fixes = _waiting(job)
    watched = reformatting.files_of(code, fixes)
    done, changes = runs.run(job, job.config.check or "", code, what, watched)
    lost = [p for p in fixes if any(reformatting.takes_back(code, c, p) for c in changes)]
    if done.code == 0:
        _settle(job, lost, _TAKEN_BACK)
    unsafe = reformatting.files_of(code, lost)
    edits = [each for each in changes if each.path not in unsafe and done.code is not None]
    edits = reformatting.harmless(job, code, edits)
    if not all(reformatting.is_layout(code, each) for each in edits):
        # More than layout has changed, and no run has seen that code yet.
        again = project_check.run(job, code.changed(edits), "check of what it rewrote")
        if verdict(again, baseline).result == "failed":
            edits = [each for each in edits if reformatting.is_layout(code, each)]
        else:
            done = again
    if edits:
        reformatting.bring_back(job, code, edits)
    return done, bool(edits)


def _find_culprits(job: Job, code: Code, with_all: Run, baseline: Run | None) -> None:
    """The fixes come out of copies only. Those that cannot come out are judged together."""
    fixes: list[int] = []
    for patch in reversed(waiting := _waiting(job)):
        if _can_come_out(code, [patch, *fixes]):
            fixes.insert(0, patch)
    with_none = with_all
    if fixes:
        bare = code.without(fixes)
        with_none = project_check.run_twice_if_failing(
            job, bare, "check without the new fixes", baseline
        )
    _settle(job, [each for each in waiting if each not in fixes], verdict(with_none, baseline))
    if (found := verdict(with_all, with_none)).result != "failed" or with_none.code is None:
        _settle(job, fixes, found, with_all)  # no one of them makes it worse
        return

    def run_with(kept: Sequence[int]) -> Run:
        what = f"check with {len(kept)} of {len(fixes)} fixes"
        return project_check.run(job, code.without({*fixes} - {*kept}), what)

    def can_stand(kept: Sequence[int]) -> bool:
        return _can_come_out(code, {*fixes} - {*kept})

    for judged, done in culprits.search(fixes, with_all, with_none, run_with, can_stand):
        _settle(job, judged, verdict(done, with_none), done)


def _can_come_out(code: Code, patches: Collection[int]) -> bool:
    try:
        code.without(patches)
    except PatchConflict:
        return False
    return True


def _settle(job: Job, patches: Collection[int], found: Check, done: Run | None = None) -> None:
    if not patches:
        return
    review = job.ledger.load(job.review.id)
    found = with_remedy(found) if review.fails_unfixed else found
    left = queries.fixes_that_left(job.checkout, review) if found.result == "passed" else set()
    with job.ledger.transaction():
        if done and found.result == "passed":
            project_check.remember(job, done)
        job.record(
            job.for_each(
                lambda now, each: (
                    fixing.checked(now, each, _NOT_THERE if each.applied[-1] in left else found)
                    if each.applied[-1] in patches
                    else []
                )
            )
        )
