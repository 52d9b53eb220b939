"""Measuring an edit that is made in the user's own tree."""

import shutil

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects.patch_checks import make_patch
from reviewtui.core.engine.site import Site, work_folder
from reviewtui.core.repo.blobs import TempBlobs
from reviewtui.core.repo.files import is_unread
from reviewtui.core.repo.scratch import CopyChanges
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.patch import Blobs, Patch, Snapshot
from reviewtui.core.review.model.task import Task


def _temp_blobs(checkout: Checkout, review_id: str) -> TempBlobs:
    return TempBlobs(work_folder(checkout.home, review_id) + "-shelf")


def snapshot_before_edit(site: Site, finding: Finding) -> str:
    """Any file may be edited, so all are put aside. Only those that are go into the ledger."""
    aside, status = _temp_blobs(site.checkout, site.review.id), site.tree.git.status(ignored=True)
    shutil.rmtree(aside.folder, ignore_errors=True)
    named = [finding.claim.file] if finding.claim.file and finding.anchor.source else []
    paths = {*site.review.files, *named, *status.dirty, *status.untracked}
    return site.tree._replace(blobs=aside).snapshot(paths, status).save(site.ledger)


def fetch(site: Site, snapshot: Snapshot, blobs: Blobs) -> None:
    """Put the files that `snapshot_before_edit` has put aside into `blobs`."""
    aside = _temp_blobs(site.checkout, site.review.id)
    for entry in snapshot.entries.values():
        if entry and not (is_unread(entry) or blobs.holds(entry.blob)):
            blobs.put(aside.get(entry.blob))


def measured(site: Site, task: Task, before: str, by: str, said: str = "") -> Patch:
    old, aside = Snapshot.load(before, site.ledger), _temp_blobs(site.checkout, site.review.id)
    changes = site.tree.stored(site.tree.since(old), old, aside)
    lost = tuple(c.path for c in changes if is_unread(c.before) or is_unread(c.after))
    made = CopyChanges(tuple(each for each in changes if each.path not in lost), lost=lost)
    return make_patch(site, task, made, by, said, in_place=True)
