"""The project's check without any fix, while the author makes the first one."""

import contextlib

from reviewtui.core.engine.effects import project_check
from reviewtui.core.engine.effects.runs import Runs
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.errors import UserError
from reviewtui.core.store import journal


def run(job: Job) -> None:
    # The check of the fix meets the same fault, if any, and reports it.
    with contextlib.suppress(UserError, OSError):
        if not journal.unfinished(job.site.ledger):  # a kill may have left a fix half written
            taken = project_check.take_baseline(Runs(job.site, job.batch))
            job.finish(lambda _: taken)
