"""The detached process that runs a review's tasks, and exits when only a person can move it on."""

import sys

if __name__ == "__main__" and sys.argv[2] == "standby":  # it takes longer than all that follows
    from reviewtui.core.masking.scanner import load_early

    load_early()

import contextlib
import os
import threading
import time
import traceback
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

from reviewtui.core.engine import outgoing, tasks
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import cleanup, notifications
from reviewtui.core.engine.effects.calls import call_key
from reviewtui.core.engine.effects.failures import failure_of
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.errors import UserError
from reviewtui.core.masking import scanner
from reviewtui.core.process import GRACE_SECONDS
from reviewtui.core.prompts.live_messages import NOTHING
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import review_actions, scheduler
from reviewtui.core.store import mailbox, workers
from reviewtui.core.store.ledger import Ledger
from reviewtui.core.store.locks import STANDBY, await_work, lock_path, try_lock
from reviewtui.core.store.mailbox import INTAKE

POLL_SECONDS = 0.04


def _runner(kind: str) -> Callable[[Job], None]:
    """A kind's runner is in the file of its name. Each is imported when it is first due."""
    own = f"{tasks.__name__}.{kind}"
    run: Callable[[Job], None] = import_module(
        own if find_spec(own) else f"{tasks.__name__}.answer"
    ).run
    return run


class Worker:
    def __init__(self, ledger: Ledger, review_id: str) -> None:
        self._ledger, self._id = ledger, review_id
        review = ledger.load(review_id)
        self._checkout = Checkout("", ledger.home, ledger).of(review)
        self._running: dict[scheduler.Batch, tuple[Job, threading.Thread]] = {}
        self._finished = threading.Event()

    def run(self) -> None:
        """Until there is nothing to do and the user has been told."""
        while True:
            # A killed worker's agents hold their scratch copies until they have been ended too.
            orphans = any(not call.result for call in self._ledger.load(self._id).calls)
            orphans_gone = time.monotonic() + (GRACE_SECONDS if orphans else 0)
            self._pick_up()
            review = self._work()
            notifications.announce(self._checkout, review)
            time.sleep(max(orphans_gone - time.monotonic(), 0))
            cleanup.tidy(self._checkout, review)
            cleanup.warm_pool_for_triage(self._checkout, review)
            with self._ledger.transaction():
                if self._ledger.load(self._id).seq == review.seq and not workers.unread_replies(
                    self._ledger, self._id
                ):
                    workers.rest(self._ledger, self._id)
                    return

    def _pick_up(self) -> None:
        """Close a dead worker's calls, take in late replies, and drop mail that is moot."""
        killed = ev.Failure("killed", "The worker was stopped, and the call is made again.")
        with self._ledger.transaction() as db:
            workers.clear_reports(self._ledger, self._id)
            review = self._ledger.update(
                self._id,
                lambda now: [
                    ev.CallEnded(c.request.key, failure=killed) for c in now.calls if not c.result
                ],
            )
            timed_out = {
                call_key(review, scheduler.Batch("review", role=each.role))
                for each in review.round.failed
                if each.failure.kind == "timeout" and not review.abandoned
            }
            if timed_out.intersection(workers.unread_replies(self._ledger, self._id)):
                review = self._ledger.update(self._id, lambda _: review_actions.late_reply())
            due = (*scheduler.pending(review), *scheduler.extras(review))
            wanted = timed_out | {call_key(review, batch) for batch in due}
            for mail in (
                each for each in mailbox.unfinished(db, self._id) if each.expects != NOTHING
            ):
                if mail.key not in wanted or (review.hold and mail.state == "answered"):
                    mailbox.finish(db, self._id, mail.key)

    def _work(self) -> Review:
        seen, shown = -1, ""
        while True:
            self._finished.clear()
            done = [batch for batch, (job, _) in self._running.items() if job.done]
            for batch in done:
                self._running.pop(batch)[1].join()
            review = self._ledger.load(self._id)
            if done or review.seq != seen:
                seen = review.seq
                self._dispatch(review)
                shown = notifications.show_progress(self._checkout, review, shown)
                if self._running and not any(batch.blocks for batch in self._running):
                    notifications.announce(self._checkout, review)  # nobody waits for those
            if not self._running:
                return review
            self._finished.wait(POLL_SECONDS)

    def _dispatch(self, review: Review) -> None:
        for batch, (job, _) in self._running.items():
            handed_over = scheduler.agent_of(review, batch) != scheduler.agent_of(job.review, batch)
            if handed_over or not scheduler.still_wanted(review, batch):
                job.site.cancel.set()
        for batch in scheduler.to_start(review, self._running):
            job = Job(self._checkout, review, batch)
            thread = threading.Thread(target=self._run_job, args=(job,), daemon=True)
            self._running[batch] = (job, thread)
            thread.start()
            if batch.kind == "review":
                cleanup.warm_pool(self._checkout, review)

    def _run_job(self, job: Job) -> None:
        try:
            try:
                if not job.batch.calls_agent:  # a call does it later, beside the scanner's loading
                    outgoing.study(job.site.checkout, job.review)
                _runner(job.batch.kind)(job)
            except Exception as error:
                job.give_up(failure_of(error, self._ledger.home))
        except BaseException:
            # Not even the failure could be recorded, as on a full disk. The record so far is
            # whole, and our agents die with us; the next worker goes on from there.
            with contextlib.suppress(OSError):  # the log is on the same disk
                traceback.print_exc()
            os._exit(70)
        job.done = True
        self._finished.set()


def main(home: str, name: str, inherited_lock: int) -> None:
    os.set_inheritable(inherited_lock, False)
    os.closerange(3, inherited_lock)
    os.closerange(inherited_lock + 1, 256)  # a caller's pipe must not stay open through us
    ledger, is_review = Ledger(home), name not in (INTAKE, workers.LEARN)
    if is_review and scheduler.pending(ledger.load(name)):
        scanner.load_early()
    lock: int | None = inherited_lock
    while lock is not None:
        if name == INTAKE:
            from reviewtui.core.engine.api import sandbox

            sandbox.serve(ledger)
        elif name == workers.LEARN:
            from reviewtui.core.engine.effects import learn_call

            learn_call.serve(ledger)
        else:
            Worker(ledger, name).run()
        os.close(lock)
        # An action that came just now found the lock held, and started no worker.
        lock = try_lock(lock_path(home, name)) if name in workers.wanted(ledger) else None
    cleanup.finish_warming()
    if is_review and scanner.is_loaded():  # the lock is free by now
        from reviewtui.core.engine.effects.scanning_ahead import scan_fix_prompts

        with contextlib.suppress(UserError):  # such as a review that was pruned meanwhile
            review = ledger.load(name)
            scan_fix_prompts(Checkout("", home, ledger).of(review), review)


if __name__ == "__main__":
    work: tuple[str, int] | None = (sys.argv[2], int(sys.argv[3]))
    if sys.argv[2] == STANDBY:
        _runner("review")
        work = await_work(int(sys.argv[3]))
    if work:
        main(sys.argv[1], *work)
