"""Running the project's own check, and what its result means."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewtui.core import process
from reviewtui.core.engine.job import Job
from reviewtui.core.protocol.decoding import plain
from reviewtui.core.protocol.wording import duration
from reviewtui.core.repo import snapshots
from reviewtui.core.repo.scratch import Pool
from reviewtui.core.review.patches import PROJECT_CHECK, Change, Check, fails_as_before

SHOWN_OUTPUT = 3000


class Run(NamedTuple):
    code: int | None  # None: it gave no result
    about: str
    output: str


def run(job: Job, root: str) -> Run:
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


def verdict(after: Run, before: Run | None) -> Check:
    if after.code == 0:
        return Check(PROJECT_CHECK, "passed", after.about)
    shown = after.output[-SHOWN_OUTPUT:].strip()
    if after.code and before and before.code and fails_as_before(before.output, after.output):
        return Check(
            PROJECT_CHECK, "preexisting", f"{after.about}, as it did before the fix\n{shown}"
        )
    return Check(PROJECT_CHECK, "failed", f"{after.about}\n{shown}")


def against_baseline(job: Job, changes: Sequence[Change], now: Run | None = None) -> Check:
    """For edits in place. They are never reverted unasked, so their baseline is a scratch copy."""
    now = now or run(job, job.workspace.root)
    if not now.code:
        return verdict(now, None)
    snapshot = snapshots.take(job.workspace.git, job.ledger, job.review.files)
    snapshot.entries.update({change.path: change.before for change in reversed(changes)})
    with Pool(job.workspace.git).lease(snapshot, job.ledger) as scratch:
        return verdict(now, run(job, scratch.git.root))
