"""The project's own check: once for all queued fixes, and fix by fix only to find a culprit."""

import contextlib
from typing import NamedTuple

from reviewtui.core import process
from reviewtui.core.engine.fixing import put_in, take_out
from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.engine.writing import tree_lock
from reviewtui.core.protocol.decoding import plain
from reviewtui.core.protocol.wording import duration
from reviewtui.core.repo import snapshots
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.repo.scratch import Pool
from reviewtui.core.review import events as ev
from reviewtui.core.review import results
from reviewtui.core.review.patches import PROJECT_CHECK, Check, fails_as_before
from reviewtui.core.review.state import Finding
from reviewtui.core.review.steps import current

SHOWN_OUTPUT = 3000


class Run(NamedTuple):
    code: int | None  # None: it gave no result
    about: str
    output: str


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
        with_all = _run(job, job.workspace.root)
        if with_all.code:
            _find_culprits(job, fixes, with_all)
        else:
            _settle(job, [each.n for each in fixes], _verdict(with_all, None))


def _run(job: Job, root: str) -> Run:
    command, timeout = job.config.check or "", job.config.check_timeout
    argv = ["/bin/sh", "-c", command] if isinstance(command, str) else command
    name = command if isinstance(command, str) else " ".join(command)
    # Python would reuse a cached module if a fix kept its size and came within the second.
    env = {**process.clean_environment(), "PYTHONDONTWRITEBYTECODE": "1", "PWD": root}
    done = process.run(argv, root, timeout, env=env, cancel=job.cancel)
    output = plain(done.output).replace(root, ".")
    if done.timed_out or done.overflowed:
        return Run(None, f"`{name}` did not finish in {duration(timeout)}", output)
    if done.code in (126, 127):
        return Run(None, f"`{name}` could not run", output)
    return Run(done.code, f"`{name}` exited {done.code}", output)


def _verdict(after: Run, before: Run | None) -> Check:
    if after.code == 0:
        return Check(PROJECT_CHECK, "passed", after.about)
    shown = after.output[-SHOWN_OUTPUT:].strip()
    if after.code and before and before.code and fails_as_before(before.output, after.output):
        return Check(
            PROJECT_CHECK, "preexisting", f"{after.about}, as it did before the fix\n{shown}"
        )
    return Check(PROJECT_CHECK, "failed", f"{after.about}\n{shown}")


def _settle(job: Job, numbers: list[int], verdict: Check) -> None:
    job.record(
        lambda now: [
            event
            for n in numbers
            if now.finding(n).todo == "check"
            for event in results.checked(now, now.finding(n), verdict)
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
    before = _run(job, root) if lifted else with_all
    if staying := [each for each in fixes if each.n not in lifted]:
        verdict = _verdict(before, _run_without(job, staying) if before.code else None)
        _settle(job, [each.n for each in staying], verdict)
    nothing_new = _verdict(with_all, before).result == "preexisting"
    culprits: dict[int, Check] = {}
    for n in lifted:
        if not put_in(job, n):
            continue
        same_as_all = nothing_new or (n == lifted[-1] and not culprits)
        after = with_all if same_as_all else _run(job, root)
        verdict = _verdict(after, before)
        # A culprit stays out until the others have been tried, or it would be blamed on them too.
        if verdict.result == "failed" and n != lifted[-1] and _lift(job, n):
            culprits[n] = verdict
        else:
            _settle(job, [n], verdict)
            before = before if nothing_new else after
    for n, verdict in culprits.items():
        put_in(job, n)
        _settle(job, [n], verdict)


def _run_without(job: Job, fixes: list[Finding]) -> Run:
    """Edits in place are never reverted unasked, so their baseline runs in a scratch copy."""
    snapshot = snapshots.take(job.workspace.git, job.ledger, job.review.files)
    for patch in (each.patch for each in reversed(fixes) if each.patch):
        snapshot.entries.update({change.path: change.before for change in patch.changes})
    with Pool(job.workspace.git).lease(snapshot, job.ledger) as scratch:
        return _run(job, scratch.git.root)
