"""Making a fix of what a person has changed by themselves, once they mark a finding done."""

from collections import defaultdict
from collections.abc import Iterator

from reviewtui.core.engine import queries
from reviewtui.core.engine.effects.patch_checks import make_patch
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.repo import patching
from reviewtui.core.repo.files import content, is_unread
from reviewtui.core.repo.scratch import CopyChanges
from reviewtui.core.repo.snapshots import with_folders
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Change, Entry, Snapshot, same
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.rules import fixing
from reviewtui.core.review.rules.scheduler import current
from reviewtui.core.text import own_edits


def collect(job: Job) -> None:
    with tree_lock(job.checkout, job.cancel):
        require_same_branch(job.checkout, job.review)
        review = job.ledger.load(job.review.id)
        findings = current(review, job.step)
        by_path: dict[str, list[Finding]] = defaultdict(list)
        for each in findings:
            for path in [each.claim.file] if each.claim.file else review.files:
                by_path[path].append(each)
        shares: dict[int, list[Change]] = defaultdict(list)
        for path, owners in by_path.items():
            for n, change in _shares(job, review, path, owners):
                shares[n].append(change)
        patches = {
            f.n: make_patch(
                job, f, CopyChanges(tuple(shares[f.n])), ev.PERSON, f.note, in_place=True
            )
            for f in findings
        }
        job.record(job.for_each(lambda now, each: fixing.collected(now, each, patches[each.n])))


def _shares(
    job: Job, review: Review, path: str, owners: list[Finding]
) -> Iterator[tuple[int, Change]]:
    before, now = _accounted(job, review, path, owners[0]), job.tree.entry(path)
    if same(before, now) or is_unread(before) or is_unread(now):
        return
    if not (before and now) or before.is_link or now.is_link or before.blob == now.blob:
        yield owners[0].n, Change(path, before, now)
        return
    old, new = content(before, job.ledger), content(now, job.ledger)

    def place(finding: Finding) -> range:
        line, claim = queries.line_in(job.ledger, finding, old) or 0, finding.claim
        return range(line - 1, line + max((claim.end_line or 0) - (claim.line or 0), 0))

    others = [
        place(f) for f in review.findings if f.claim.file == path and f.undecided and f.claim.line
    ]
    for n, *sides in own_edits.split_by_finding(old, new, {f.n: place(f) for f in owners}, others):
        yield n, Change(path, *(now._replace(blob=job.ledger.put(each)) for each in sides))


def _accounted(job: Job, review: Review, path: str, finding: Finding) -> Entry | None:
    """The file as the round began, with the round's fixes."""
    key, source = review.round.opened.snapshot, finding.anchor.source
    began = Snapshot.load(key, job.ledger) if key else Snapshot(None, {})
    entry = began.entries.get(path, job.tree.committed(began.head, {path}).get(path))
    if not (entry and job.ledger.holds(entry.blob)):
        now = job.tree.entry(path, keep=False)
        if source and now and path == finding.claim.file:  # the finding kept what the round did not
            entry = now._replace(blob=source)
        elif entry or _is_unseen(job, path):
            return now  # it may well have been there, so no change of it can be measured
    for write in review.round_writes:
        try:
            entry = patching.accounted(path, entry, [write], job.ledger)
        except patching.PatchConflict:  # the fix was built on their edit, so that is part of it
            entry = next(each.after for each in write.changes if each.path == path)
    return entry


def _is_unseen(job: Job, path: str) -> bool:
    """Whether git hides the path, so that a round's snapshot says nothing of it."""
    status = job.tree.git.status(ignored=True)
    return not {*status.ignored, *status.nested}.isdisjoint(with_folders(path))
