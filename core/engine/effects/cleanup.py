"""Keeping scratch copies and work files in order around a worker's steps."""

import contextlib
import os
import shutil
import threading
from functools import partial

from reviewtui.core.agents import registry
from reviewtui.core.engine import outgoing
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.errors import UserError
from reviewtui.core.repo import pool, scratch
from reviewtui.core.review.model.patch import Snapshot
from reviewtui.core.review.model.review import Review
from reviewtui.core.store import journal, listing, mailbox, unscanned, workers

_warming = threading.Lock()


def warm_pool(checkout: Checkout, review: Review) -> None:
    """Make the first copy while a live reviewer works, so that the first fix need not."""
    if review.agents.reviewer.is_live:
        _warm(checkout, review)


def warm_pool_for_triage(checkout: Checkout, review: Review) -> None:
    """An import or lint's review has made no copy, so a large one is made as the person reads."""
    needs_author = any(each.undecided and not each.claim.edits for each in review.findings)
    if needs_author and not review.outcome and scratch.would_be_large(checkout.root):
        _warm(checkout, review)


def _warm(checkout: Checkout, review: Review) -> None:
    author = review.agents.author
    if not author or author.is_live or review.mode == "report" or scratch.exists(checkout.root):
        return

    def warm() -> None:
        # A fault here will come again, and be reported, when a fix needs the copy.
        with contextlib.ExitStack() as after, contextlib.suppress(UserError, OSError):
            after.callback(_warming.release)
            outgoing.note_encrypted_files(checkout)
            snapshot = partial(Snapshot.load, review.round.opened.snapshot, checkout.ledger)
            tree, masker = checkout.tree_of(review), checkout.ledger.masker
            exclude = (*review.settings.exclude, *checkout.config_of(review).exclude)
            with scratch.lease(tree, snapshot, masker, scratch.Use(exclude=exclude)):
                pass

    if review.round.opened.snapshot and _warming.acquire(blocking=False):
        threading.Thread(target=warm).start()


def finish_warming() -> None:
    """Python starts no further threads once the main one has ended."""
    with _warming:
        pass


def tidy(checkout: Checkout, review: Review) -> None:
    """Remove what this review no longer needs, and what killed workers left."""
    ledger = checkout.ledger
    if journal.unfinished(ledger):
        with contextlib.suppress(UserError), tree_lock(checkout, None):
            pass  # taking the lock puts half-written files back
    texts = (review.round.opened.diff, review.settings.spec) if review.rounds else ()
    if any(unscanned.waits(checkout.home, key) for key in texts):
        with contextlib.suppress(UserError):  # a step has reported it, or the next one will
            outgoing.study(checkout, review)  # the review was cancelled before any call
    workers.clear_reports(ledger, review.id)
    with ledger.connection() as db:
        mail = mailbox.unfinished(db, review.id)
    work = os.path.join(checkout.home, "work", review.id)
    for folder in (f"{work}-calls", *(() if mail else (work,))):
        shutil.rmtree(folder, ignore_errors=True)
    if os.path.exists(aside := f"{work}-shelf"):
        with contextlib.suppress(UserError), tree_lock(checkout, None):
            if not any(each.snapshot for each in ledger.load(review.id).fixes):
                shutil.rmtree(aside, ignore_errors=True)
    if not listing.is_going_on(ledger, checkout.root, checkout.id):
        with _warming:
            scratch.clear(checkout.root, registry.CLIENTS)
    scratch.expire()
    pool.clear_orphans()
