"""Making a fix of what a person has changed by themselves, once they mark a finding done."""

from collections import defaultdict
from collections.abc import Iterator

from reviewtui.core.engine import queries
from reviewtui.core.engine.effects.patch_checks import make_patch
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.site import Site, require_same_branch
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.repo import patching
from reviewtui.core.repo.files import content, is_unread
from reviewtui.core.repo.scratch import CopyChanges
from reviewtui.core.repo.snapshots import with_folders
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.patch import Change, Entry, Snapshot, same
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import fixing
from reviewtui.core.text import own_edits


def run(job: Job) -> None:
    site, tasks = job.site, job.batch.tasks
    with tree_lock(site.checkout, site.cancel):
        require_same_branch(site.checkout, job.review)
        review = job.review._replace(writes=site.writes_now())
        by_path: dict[str, list[Finding]] = defaultdict(list)
        for each in (review.finding(task.findings[0]) for task in tasks):
            for path in [each.claim.file] if each.claim.file else review.files:
                by_path[path].append(each)
        own: dict[int, tuple[Change, ...]] = defaultdict(tuple)
        for path, owners in by_path.items():
            for n, change in _by_finding(site, review, path, owners):
                own[n] += (change,)
        patches = {
            t.id: make_patch(site, t, CopyChanges(own[t.findings[0]]), ev.PERSON, t.note, True)
            for t in tasks
        }
        job.finish(job.each(lambda now, task: fixing.collected(now, task, patches[task.id])))


def _by_finding(
    site: Site, review: Review, path: str, owners: list[Finding]
) -> Iterator[tuple[int, Change]]:
    before, now = _accounted(site, review, path, owners[0]), site.tree.entry(path)
    if same(before, now) or is_unread(before) or is_unread(now):
        return
    if not (before and now) or before.is_link or now.is_link or before.blob == now.blob:
        yield owners[0].n, Change(path, before, now)
        return
    old, new = content(before, site.ledger), content(now, site.ledger)

    def place(finding: Finding) -> range:
        line = queries.line_in(site.ledger, finding, old) or 0
        return range(line - 1, line + finding.claim.more_lines)

    others = [
        place(f) for f in review.findings if f.claim.file == path and f.undecided and f.claim.line
    ]
    for n, *sides in own_edits.split_by_finding(old, new, {f.n: place(f) for f in owners}, others):
        yield n, Change(path, *(now._replace(blob=site.ledger.put(each)) for each in sides))


def _accounted(site: Site, review: Review, path: str, finding: Finding) -> Entry | None:
    """The file as the round began, with the round's fixes."""
    key, source = review.round.opened.snapshot, finding.anchor.source
    began = Snapshot.load(key, site.ledger) if key else Snapshot(None, {})
    entry = began.entries.get(path, site.tree.committed(began.head, {path}).get(path))
    if not (entry and site.ledger.holds(entry.blob)):
        now = site.tree.entry(path, keep=False)
        if source and now and path == finding.claim.file:  # the finding kept what the round did not
            entry = now._replace(blob=source)
        elif entry or _is_unseen(site, path):
            return now  # it may well have been there, so no change of it can be measured
    for write in review.round_writes:
        try:
            entry = patching.accounted(path, entry, [write], site.ledger)
        except patching.PatchConflict:  # the fix was built on their edit, so that is part of it
            entry = next(each.after for each in write.changes if each.path == path)
    return entry


def _is_unseen(site: Site, path: str) -> bool:
    """Whether git hides the path, so that a round's snapshot says nothing of it."""
    status = site.tree.git.status(ignored=True)
    return not {*status.ignored, *status.nested}.isdisjoint(with_folders(path))
