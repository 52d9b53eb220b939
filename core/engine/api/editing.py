"""A person fixes a finding in their editor, and the change is measured like any other."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from functools import partial

from reviewtui.core.engine import queries
from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.engine.steps import project_check
from reviewtui.core.engine.steps.in_place import measured, watch
from reviewtui.core.engine.steps.tree_writer import tree_lock
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import Refused
from reviewtui.core.process import Cancelled
from reviewtui.core.repo.files import locate, read_bytes
from reviewtui.core.review import events as ev
from reviewtui.core.review.scheduler import Step
from reviewtui.core.review.state import Review
from reviewtui.core.review.transitions import decisions, fixing
from reviewtui.core.store.locks import start_worker


@contextlib.contextmanager
def editing(
    workspace: Workspace,
    review_id: str,
    n: int,
    wait_for: Callable[[Callable[[], None], threading.Event], object],
) -> Iterator[tuple[str, int]]:
    """A person fixes a finding in the body of this block. Yields the full path and the line.

    `wait_for` is given the check's first run to make, and an event that gives it up.
    """
    review = workspace.ledger.load(review_id)
    workspace, finding = workspace.of(review), review.finding(n)
    path = finding.claim.file and locate(workspace.root, finding.claim.file)
    code = read_bytes(workspace.root, finding.claim.file)
    if not path or code is None:
        raise Refused(f"Finding {n} names no file of this repository to open.")
    require_same_branch(workspace, review)
    job = Job(workspace, review, Step("edit"))
    job.config.require_trust("check", "test", "checkers")
    decisions.require_active(review)
    decisions.edit(review, finding, "")  # a refusal comes before the wait for the check

    def begin(now: Review) -> list[ev.Event]:
        decisions.require_active(now)
        return [*decisions.edit(now, now.finding(n), ""), ev.Watching(n, before)]

    try:
        with tree_lock(workspace, None):
            if project_check.needs_baseline(job):
                with contextlib.suppress(Cancelled):  # then no failure will be excused
                    wait_for(partial(project_check.take_baseline, job), job.cancel)
            before = watch(job, finding)
            ticket = workspace.ledger.update(review_id, begin).finding(n).ticket
            yield os.path.normpath(path), queries.line_in(workspace.ledger, finding, code) or 1
            patch = measured(job, finding, before, ev.PERSON)
            workspace.ledger.update(
                review_id,
                lambda now: (
                    [ev.Watching(n), *fixing.proposed(now, now.finding(n), patch)]
                    if now.finding(n).ticket == ticket
                    else []
                ),
            )
    finally:
        start_worker(workspace.home, review_id)
