"""Measuring an edit that is made in the user's own tree."""

import shutil

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects.patch_checks import make_patch
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.job import Job, work_folder
from reviewtui.core.repo.blobs import TempBlobs
from reviewtui.core.repo.files import is_unread
from reviewtui.core.repo.scratch import CopyChanges
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Blobs, Patch, Snapshot
from reviewtui.core.review.model.review import Finding
from reviewtui.core.review.rules import fixing
from reviewtui.core.review.rules.scheduler import is_being_edited


def _temp_blobs(checkout: Checkout, review_id: str) -> TempBlobs:
    return TempBlobs(work_folder(checkout.home, review_id) + "-shelf")


def snapshot_before_edit(job: Job, finding: Finding) -> str:
    """Any file may be edited, so all are put aside. Only those that are go into the ledger."""
    aside, status = _temp_blobs(job.checkout, job.review.id), job.tree.git.status(ignored=True)
    shutil.rmtree(aside.folder, ignore_errors=True)
    named = [finding.claim.file] if finding.claim.file and finding.anchor.source else []
    paths = {*job.review.files, *named, *status.dirty, *status.untracked}
    return job.tree._replace(blobs=aside).snapshot(paths, status).save(job.ledger)


def fetch(job: Job, snapshot: Snapshot, blobs: Blobs) -> None:
    """Put the files that `watch` has put aside into `blobs`."""
    aside = _temp_blobs(job.checkout, job.review.id)
    for entry in snapshot.entries.values():
        if entry and not (is_unread(entry) or blobs.holds(entry.blob)):
            blobs.put(aside.get(entry.blob))


def measured(job: Job, finding: Finding, before: str, by: str, said: str = "") -> Patch:
    old, aside = Snapshot.load(before, job.ledger), _temp_blobs(job.checkout, job.review.id)
    changes = job.tree.stored(
        job.tree.since(old), old, lambda _, key: aside.get(key) if aside.holds(key) else None
    )
    lost = tuple(c.path for c in changes if is_unread(c.before) or is_unread(c.after))
    made = CopyChanges(tuple(each for each in changes if each.path not in lost), lost=lost)
    return make_patch(job, finding, made, by, said, in_place=True)


def measure(job: Job) -> None:
    """Account for an edit in place that was cut off. What it changed stays, flagged."""
    (n,) = job.step.findings
    with tree_lock(job.checkout, job.cancel):  # an open editor holds this until it is closed
        review = job.ledger.load(job.review.id)
        finding = review.finding(n)
        if not finding.watching or is_being_edited(review, finding):
            return
        edited = finding.latest("edit", "fix", "admitted")
        by = ev.PERSON if edited and edited.act == "edit" else review.agents.author.label
        patch = measured(job, finding, finding.watching, by)
        moves = fixing.proposed(review, finding, patch, "the edit was interrupted")
        cut_off = finding.todo not in (None, "fix")  # a fix that was handed over is still due
        job.record(lambda _: [ev.Watching(n), *(moves if patch.to_write or cut_off else ())])
