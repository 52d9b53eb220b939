"""A batch of tasks as its runner holds it. The runner reads the review once, and finishes once."""

from collections.abc import Callable

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import calls
from reviewtui.core.engine.effects.calls import Reply
from reviewtui.core.engine.site import Decide, Site
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import review_actions
from reviewtui.core.review.rules.scheduler import Batch, current, still_due, still_wanted
from reviewtui.core.review.rules.steps import Events, in_turn
from reviewtui.core.store import mailbox


class Job:
    def __init__(self, checkout: Checkout, review: Review, batch: Batch) -> None:
        self.site, self.review, self.batch = Site(checkout, review), review, batch
        self.done = False

    @property
    def task(self) -> Task:
        (only,) = self.batch.tasks
        return only

    @property
    def finding(self) -> Finding:
        return self.review.finding(self.task.findings[0])

    @property
    def fix(self) -> Fix:
        return self.review.fix(self.task.fix)

    def each(self, rule: Callable[[Review, Task], Events]) -> Decide:
        """The rule's events for those of the tasks that nobody has ended meanwhile."""
        return lambda now: in_turn(now, current(now, self.batch), rule)

    def if_still_due(self, *events: ev.Event) -> Decide:
        """A decision made meanwhile may have put other work first; then this comes again."""
        return lambda now: events if still_due(self.review, now, self.batch) else []

    def finish(
        self, decide: Decide, reply: Reply | None = None, failure: ev.Failure | None = None
    ) -> None:
        """Record the result. A reply goes into the same transaction, so it is acted on once.

        `failure` says why a reply that came cannot be used.
        """
        ledger, key = self.site.ledger, calls.call_key(self.review, self.batch)
        if reply is None:
            ledger.update(self.review.id, decide)
            return
        answer, failure = reply.answer, failure or reply.answer.failure
        text = ledger.put_text(answer.text)
        ended = ev.CallEnded(key, text, answer.usage, failure, reply.characters)
        tainted = reply.edited and self.review.is_frozen

        def events(now: Review) -> Events:
            if now.abandoned:
                return [ended]
            return [ended, review_actions.sealed(False)] if tainted else [ended, *decide(now)]

        with ledger.transaction() as db:
            ledger.update(self.review.id, events)
            # A review that timed out stays in the mailbox, so that a late reply is still taken in.
            if not (self.batch.kind == "review" and failure and failure.kind == "timeout"):
                mailbox.finish(db, self.review.id, key)

    def give_up(self, failure: ev.Failure) -> None:
        """Finish a job whose runner has raised."""
        ledger, key = self.site.ledger, calls.call_key(self.review, self.batch)

        def events(now: Review) -> Events:
            is_open = any(each.request.key == key and not each.result for each in now.calls)
            ended: Events = [ev.CallEnded(key, failure=failure)] if is_open else []
            if failure.kind == "cancelled" or not still_wanted(now, self.batch):
                return ended
            return ended + review_actions.batch_failed(now, self.batch, failure)

        with ledger.transaction() as db:
            ledger.update(self.review.id, events)
            mailbox.finish(db, self.review.id, key)
