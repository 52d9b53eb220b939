"""The project's check on fixes: once for all that are queued, and more only to find a culprit."""

from collections.abc import Collection, Iterator, Sequence

from reviewtui.core.engine import queries
from reviewtui.core.engine.effects import project_check, reformatting, runs
from reviewtui.core.engine.effects.runs import Code, Runs
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.checks import culprits
from reviewtui.core.review.checks.check_runs import Run, verdict, with_remedy
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.patch import PROJECT_CHECK, Check
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import fixing
from reviewtui.core.review.rules.steps import Events

_NOT_THERE = Check(PROJECT_CHECK, "unchecked", "the fix is no longer in the files")
_TAKEN_BACK = Check(PROJECT_CHECK, "unchecked", "the check itself took the fix out of its copy")


# Fixes, each named by the id of its writes, with their check and the run that it is from.
Judged = tuple[Collection[int], Check, Run | None]


def run(job: Job) -> None:
    site, run = job.site, Runs(job.site, job.batch)
    own = {job.review.fix(each.fix).write for each in job.batch.tasks}
    newest_first = dict.fromkeys(w.patch for w in reversed(job.review.writes) if w.patch in own)
    baselines = project_check.take_baseline(run)
    fails_unfixed = after(job.review, baselines).fails_unfixed
    checks: dict[int, Check] = {}
    for fixes, found, done in _judge(
        run, [*newest_first][::-1], project_check.baseline(site, baselines)
    ):
        checks |= dict.fromkeys(fixes, with_remedy(found) if fails_unfixed else found)
        if fixes and done and found.result == "passed":
            baselines.append(project_check.as_baseline(site, done))
            fails_unfixed = False
    if passed := {fix for fix, found in checks.items() if found.result == "passed"}:
        left = queries.fixes_that_left(site.checkout, job.review._replace(writes=site.writes_now()))
        checks |= dict.fromkeys(left & passed, _NOT_THERE)

    def settle(now: Review, task: Task) -> Events:
        found = checks.get(now.fix(task.fix).write)  # none: it builds on a culprit, and waits
        return fixing.checked(now, task, found) if found else []

    job.finish(lambda now: [*baselines, *job.each(settle)(now)])


def _judge(run: Runs, fixes: list[int], baseline: Run | None) -> Iterator[Judged]:
    """`fixes` come oldest first."""
    if not run.site.config.check:
        yield fixes, Check(PROJECT_CHECK, "unchecked", "none is configured"), None
        return
    code = runs.code_now(run.site)
    for what in ("check", "check, again"):
        # A fix that the user has stashed or overwritten would never be seen by the check.
        yield (missing := code.lacks(fixes)), _NOT_THERE, None
        if not (fixes := [each for each in fixes if each not in missing]):
            return
        done, lost, rewritten = _run_and_format(run, code, fixes, what, baseline)
        yield lost, _TAKEN_BACK, None
        fixes, found = [each for each in fixes if each not in lost], verdict(done, baseline)
        hopeless = baseline is not None and baseline.code is None and done.code is None
        if found.result == "passed" and what != "check":
            found = found._replace(detail=f"{found.detail}, after it had failed once")
        if found.result != "failed" or hopeless or not fixes:
            yield fixes, found, done
            return
        code = runs.code_now(run.site) if rewritten and what == "check" else code
    yield from _find_culprits(run, code, fixes, done, baseline)


def _run_and_format(
    run: Runs, code: Code, fixes: list[int], what: str, baseline: Run | None
) -> tuple[Run, list[int], bool]:
    """The run, the fixes that it passed without, and whether it has rewritten files of theirs."""
    site = run.site
    done, changes = run.run(site.config.check or "", code, what, reformatting.files_of(code, fixes))
    lost = [p for p in fixes if any(reformatting.takes_back(code, c, p) for c in changes)]
    unsafe = reformatting.files_of(code, lost)
    lost = lost if done.code == 0 else []
    edits = [each for each in changes if each.path not in unsafe and done.code is not None]
    edits = reformatting.harmless(site, code, edits)
    if not all(reformatting.is_layout(code, each) for each in edits):
        # More than layout has changed, and no run has seen that code yet.
        again = run.check(code.changed(edits), "check of what it rewrote")
        if verdict(again, baseline).result == "failed":
            edits = [each for each in edits if reformatting.is_layout(code, each)]
        else:
            done = again
    for change in edits:
        reformatting.bring_back(site, run.batch, code, change)
    return done, lost, bool(edits)


def _find_culprits(
    run: Runs, code: Code, waiting: list[int], with_all: Run, baseline: Run | None
) -> Iterator[Judged]:
    """The fixes come out of copies only. Those that cannot come out are judged together."""
    fixes: list[int] = []
    for patch in reversed(waiting):
        if _can_come_out(code, [patch, *fixes]):
            fixes.insert(0, patch)
    with_none = with_all
    if fixes:
        bare = code.without(fixes)
        with_none = run.check_twice_if_failing(bare, "check without the new fixes", baseline)
    yield [each for each in waiting if each not in fixes], verdict(with_none, baseline), None
    if (found := verdict(with_all, with_none)).result != "failed" or with_none.code is None:
        yield fixes, found, with_all  # no one of them makes it worse
        return

    def run_with(kept: Sequence[int]) -> Run:
        what = f"check with {len(kept)} of {len(fixes)} fixes"
        return run.check(code.without({*fixes} - {*kept}), what)

    def can_stand(kept: Sequence[int]) -> bool:
        return _can_come_out(code, {*fixes} - {*kept})

    for judged, done in culprits.search(fixes, with_all, with_none, run_with, can_stand):
        yield judged, verdict(done, with_none), done


def _can_come_out(code: Code, patches: Collection[int]) -> bool:
    try:
        code.without(patches)
    except PatchConflict:
        return False
    return True
