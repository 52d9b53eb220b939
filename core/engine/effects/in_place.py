"""Measuring an edit that is made in the user's own tree."""

import shutil
from collections.abc import Sequence

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects.patch_checks import make_patch, weakened_tests
from reviewtui.core.engine.site import Site, work_folder
from reviewtui.core.repo.blobs import TempBlobs
from reviewtui.core.repo.files import is_unread
from reviewtui.core.repo.scratch import CopyChanges
from reviewtui.core.review.checks import authorship
from reviewtui.core.review.checks.authorship import Account
from reviewtui.core.review.model.events import PERSON
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.patch import AUTHORSHIP, Blobs, Change, Patch, Snapshot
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
    account = Account() if by == PERSON else _account(site, task, changes, said)
    changes = [each for each in changes if each.path not in account.others]
    lost = tuple(c.path for c in changes if is_unread(c.before) or is_unread(c.after))
    made = CopyChanges(tuple(each for each in changes if each.path not in lost), lost=lost)
    patch = make_patch(site, task, made, by, said, in_place=True)
    return patch._replace(checks=(*patch.checks, *account.checks))


def _account(site: Site, task: Task, changes: Sequence[Change], said: str) -> Account:
    fix = site.review.fix(task.fix)
    findings = [site.review.finding(n) for n in fix.findings]
    expected = {each.claim.file or "" for each in findings}
    expected |= {path for each in findings if each.failing_test for path in each.failing_test.paths}
    earlier = fix.patch if fix.in_tree else Patch((), "")
    expected |= {each.path for each in earlier.changes}
    found = authorship.account([c.path for c in changes], expected, said, site.checkout.root)
    # A revision builds on the earlier attempt, and so on whatever was mixed into that.
    doubts = (c for c in earlier.checks if c.name == AUTHORSHIP and c.result != "unchecked")
    # A weakened test could make the fix pass its check, whoever is said to have done that.
    others = [each for each in changes if each.path in found.others]
    return found._replace(checks=(*doubts, *found.checks, *weakened_tests(site.tree, others)))
