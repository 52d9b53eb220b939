"""The project's check on fixes: once for all that are queued, and more only to find a culprit."""

import contextlib

from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.engine.steps import project_check
from reviewtui.core.engine.steps.applying import put_in, take_out
from reviewtui.core.engine.steps.tree_writer import tree_lock
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.check_runs import Run, verdict
from reviewtui.core.review.patches import PROJECT_CHECK, Check
from reviewtui.core.review.scheduler import current
from reviewtui.core.review.state import Finding
from reviewtui.core.review.transitions import fixing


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
        numbers = [each.n for each in fixes]
        done, found = _judge(job, numbers, project_check.baseline(job))
        if found.result == "failed":
            _find_culprits(job, fixes, done)
        else:
            _settle(job, numbers, found, done)


def _judge(job: Job, fixes: list[int], before: Run | None) -> tuple[Run, Check]:
    """A failure counts only if it comes twice, since a check may fail once by chance."""
    done = project_check.run(job, fixes)
    hopeless = before is not None and before.code is None
    if (found := verdict(done, before)).result != "failed" or hopeless:
        return done, found
    done = project_check.run(job, fixes)
    if (again := verdict(done, before)).result == "passed":
        again = again._replace(detail=f"{again.detail}, after it had failed once")
    return done, again


def _settle(job: Job, numbers: list[int], found: Check, done: Run | None = None) -> None:
    with job.ledger.transaction():
        if done and found.result == "passed":
            project_check.remember(job, done)
        job.record(
            lambda now: [
                event
                for n in numbers
                if now.finding(n).todo == "check"
                for event in fixing.checked(now, now.finding(n), found)
            ]
        )


def _lift(job: Job, numbers: list[int]) -> list[int]:
    lifted: list[int] = []
    for n in reversed(numbers):
        with contextlib.suppress(PatchConflict):
            if take_out(job, n, "check", fixing.lifted):
                lifted.insert(0, n)
    return lifted


def _put_back(job: Job, numbers: list[int]) -> list[int]:
    """One that builds on a fix that is still out stays due, and is checked when it has gone in."""
    back = []
    for n in numbers:
        with contextlib.suppress(PatchConflict):
            back += [n] * put_in(job, n)
    return back


def _find_culprits(job: Job, fixes: list[Finding], with_all: Run) -> None:
    """The check needs the user's own environment, so the fixes come out of their tree and back."""
    known = project_check.baseline(job)
    lifted = _lift(job, [each.n for each in fixes if not (each.patch and each.patch.in_place)])
    staying = [each.n for each in fixes if each.n not in lifted]
    before, found = _judge(job, staying, known) if lifted else (with_all, verdict(with_all, known))
    _settle(job, staying, found)
    if (found := verdict(with_all, before)).result != "failed" or before.code is None:
        _settle(job, _put_back(job, lifted), found, with_all)  # no one of them makes it worse
        return
    culprits = {n: found for n in lifted if len(lifted) == 1}
    groups = [] if culprits else _halves(lifted)
    while groups:
        group = _put_back(job, groups.pop())
        done, found = _judge(job, group, before) if group else (before, found)
        if found.result != "failed":
            _settle(job, group, found, done)
            before = done
        elif len(group) == 1:  # it stays out for now, or it would be blamed on the others too
            culprits[group[0]] = found
            _lift(job, group)
        else:
            groups += _halves(_lift(job, group))
    for n, found in culprits.items():
        _settle(job, _put_back(job, [n]) or [n], found)


def _halves(numbers: list[int]) -> list[list[int]]:
    """The older half comes last, since it is tried first."""
    middle = len(numbers) // 2
    return [each for each in (numbers[middle:], numbers[:middle]) if each]
