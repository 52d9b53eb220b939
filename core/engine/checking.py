"""The project's own check: once for all queued fixes, and fix by fix only to find a culprit."""

import contextlib

from reviewtui.core.engine.fixing import put_in, take_out
from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.engine.project_check import Run, against_baseline, run, verdict
from reviewtui.core.engine.writing import tree_lock
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review import events as ev
from reviewtui.core.review import results
from reviewtui.core.review.patches import PROJECT_CHECK, Check
from reviewtui.core.review.state import Finding
from reviewtui.core.review.steps import current


def check(job: Job) -> None:
    job.config.require_trust("check")
    if not job.config.check:
        _settle(
            job, list(job.step.findings), Check(PROJECT_CHECK, "unchecked", "none is configured")
        )
        return
    with tree_lock(job.workspace, job.cancel):
        require_same_branch(job.workspace, job.review)
        fixes = sorted(
            current(job.ledger.load(job.review.id), job.step), key=lambda f: f.applied[-1]
        )
        if not fixes:
            return
        with_all = run(job, job.workspace.root)
        if with_all.code:
            _find_culprits(job, fixes, with_all)
        else:
            _settle(job, [each.n for each in fixes], verdict(with_all, None))


def _settle(job: Job, numbers: list[int], found: Check) -> None:
    job.record(
        lambda now: [
            event
            for n in numbers
            if now.finding(n).todo == "check"
            for event in results.checked(now, now.finding(n), found)
        ]
    )


def _lift(job: Job, n: int) -> bool:
    """Take a fix out for a moment. On record it is due to be applied, so a kill cannot lose it."""
    with contextlib.suppress(PatchConflict):
        return take_out(
            job, n, "check", lambda _: ev.Moved(n, "fixing", ev.ENGINE, "lifted", "", "apply")
        )
    return False


def _find_culprits(job: Job, fixes: list[Finding], with_all: Run) -> None:
    """The check needs the user's own environment, so the fixes come out of their tree and back."""
    root = job.workspace.root
    movable = [each.n for each in fixes if not (each.patch and each.patch.in_place)]
    lifted = [n for n in reversed(movable) if _lift(job, n)][::-1]
    before = run(job, root) if lifted else with_all
    if staying := [each for each in fixes if each.n not in lifted]:
        changes = [change for f in staying if f.patch for change in f.patch.changes]
        _settle(job, [each.n for each in staying], against_baseline(job, changes, before))
    nothing_new = verdict(with_all, before).result == "preexisting"
    culprits: dict[int, Check] = {}
    for n in lifted:
        if not put_in(job, n):
            continue
        same_as_all = nothing_new or (n == lifted[-1] and not culprits)
        after = with_all if same_as_all else run(job, root)
        found = verdict(after, before)
        # A culprit stays out until the others have been tried, or it would be blamed on them too.
        if found.result == "failed" and n != lifted[-1] and _lift(job, n):
            culprits[n] = found
        else:
            _settle(job, [n], found)
            before = before if nothing_new else after
    for n, found in culprits.items():
        put_in(job, n)
        _settle(job, [n], found)
