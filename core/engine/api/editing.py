"""A person fixes a finding in their editor, and the change is measured like any other."""

import contextlib
import os
from collections.abc import Iterator

from reviewtui.core.engine import queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects.in_place import measured, snapshot_before_edit
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.site import Site, require_same_branch
from reviewtui.core.errors import Refused
from reviewtui.core.repo.files import locate, read_bytes
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import decisions, fixing
from reviewtui.core.review.rules.steps import Events
from reviewtui.core.store.locks import start_worker


@contextlib.contextmanager
def editing(checkout: Checkout, review_id: str, n: int) -> Iterator[tuple[str, int]]:
    """A person fixes a finding in the body of this block. Yields the full path and the line."""
    review = checkout.ledger.load(review_id)
    checkout, finding = checkout.of(review), review.finding(n)
    path = finding.claim.file and locate(checkout.root, finding.claim.file)
    code = read_bytes(checkout.root, finding.claim.file)
    if not path or code is None:
        raise Refused(f"Finding {n} names no file of this repository to open.")
    require_same_branch(checkout, review)
    site = Site(checkout, review)
    site.config.require_trust_to_fix()

    def begin(now: Review) -> Events:
        decisions.require_active(now)
        started = ev.EditStarted(len(now.fixes) + 1, before)
        return [*decisions.numbered(decisions.edit(now, now.finding(n), ""), now.seq), started]

    def end(now: Review) -> Events:
        is_wanted = now.task(task.id)  # else the worker measures it, as an edit that was cut off
        return [ev.EditEnded(task.fix), *fixing.proposed(now, task, patch)] if is_wanted else []

    try:
        with tree_lock(checkout, None):
            before = snapshot_before_edit(site, finding)
            review = checkout.ledger.update(review_id, begin)
            task = review.tasks[-1]
            start_worker(checkout.home, review_id)  # for the baseline of the project's check
            yield os.path.normpath(path), queries.line_in(checkout.ledger, finding, code) or 1
            patch = measured(Site(checkout, review), task, before, ev.PERSON)
            checkout.ledger.update(review_id, end)
    finally:
        start_worker(checkout.home, review_id)
