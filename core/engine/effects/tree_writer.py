"""The one way in which the user's tree is written: under a lock, through a journal."""

import contextlib
import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.site import Decide, Site, require_same_branch
from reviewtui.core.errors import Refused, UserError
from reviewtui.core.process import Cancelled
from reviewtui.core.repo import files, patching
from reviewtui.core.review.model.patch import Change, Write
from reviewtui.core.review.rules.scheduler import Batch, current
from reviewtui.core.store import journal
from reviewtui.core.store.locks import lock_path, try_lock


class TreeMoved(Exception):
    """A file changed between working out a write and making it."""


@contextlib.contextmanager
def tree_lock(checkout: Checkout, cancel: threading.Event | None) -> Iterator[None]:
    """The tree, for one writer at a time. With no `cancel` to wait on, a busy tree is refused."""
    name = "tree-" + hashlib.sha256(os.fsencode(checkout.id)).hexdigest()[:16]
    while (lock := try_lock(lock_path(checkout.home, name))) is None:
        if cancel is None:
            raise Refused("A fix or a check is using the files. Try again in a moment.")
        if cancel.wait(0.02):
            raise Cancelled
    try:
        _roll_back(checkout)
        yield
    finally:
        os.close(lock)


def rewrite(
    site: Site, batch: Batch, plan: Callable[[Sequence[Write]], tuple[Sequence[Change], Decide]]
) -> None:
    """Finish a batch by a write. `plan` is given the review's writes so far, and reads the files.

    Nothing is written if one of the tasks has ended meanwhile. Raises PatchConflict.
    """

    ledger, review_id = site.ledger, site.review.id

    def wanted() -> bool:
        return len(current(ledger.load(review_id), batch)) == len(batch.tasks)

    with tree_lock(site.checkout, site.cancel):
        require_same_branch(site.checkout, site.review)
        while True:
            changes, decide = plan(site.writes_now())
            with contextlib.suppress(TreeMoved):  # the user saved a file just then: merge again
                write(site.checkout, changes, wanted, partial(ledger.update, review_id, decide))
                return


def write(
    checkout: Checkout,
    changes: Sequence[Change],
    wanted: Callable[[], bool],
    record: Callable[[], object],
) -> None:
    """Write the files and record that, both or neither. The caller holds the tree's lock.

    The journal entry commits first and is removed with the record. Whoever finds one knows that
    the files may be half written and that no record says so, and puts them back.

    Raises PatchConflict, with nothing changed, if a byte would be lost that the ledger lacks.
    """
    _require_held(checkout, changes)
    ledger, key = checkout.ledger, os.fsencode(checkout.id)
    journal.begin(ledger, key, changes)
    try:
        with ledger.transaction():
            if wanted():
                _replace_files(checkout, changes)
                record()
            journal.end(ledger, key)
    except TreeMoved:
        journal.end(ledger, key)
        raise
    except BaseException:
        _roll_back(checkout)
        raise


def _require_held(checkout: Checkout, changes: Sequence[Change]) -> None:
    """That the files are what `before` says is checked later, just before they are replaced."""
    for change in changes:
        for entry in filter(None, (change.before, change.after)):
            if not checkout.ledger.holds(entry.blob):
                raise patching.PatchConflict(change.path)
    patching.require_room(checkout.root, changes)


def _replace_files(checkout: Checkout, changes: Sequence[Change]) -> None:
    root, ledger = checkout.root, checkout.ledger

    def unmoved() -> None:
        if any(files.read_entry(root, each.path, ledger) != each.before for each in changes):
            raise TreeMoved

    try:
        files.write_all(root, {each.path: each.after for each in changes}, ledger, unmoved)
    except OSError as error:
        paths = ", ".join(each.path for each in changes)
        why = error.strerror or error
        message = f"Cannot write {paths}: {why}. Nothing was changed; mend that, then retry."
        raise UserError("cannot_write", message, 1) from error


def _roll_back(checkout: Checkout) -> None:
    root, ledger = checkout.root, checkout.ledger
    for key, changes in journal.unfinished_in(ledger, checkout.id, root).items():
        files.discard_staged(root, (each.path for each in changes))
        while True:
            with contextlib.suppress(TreeMoved):  # the user saved a file just then: look again
                _replace_files(checkout, patching.rolling_back(root, changes, ledger))
                break
        for change in changes:
            files.prune(root, change.path)
        journal.end(ledger, key)
