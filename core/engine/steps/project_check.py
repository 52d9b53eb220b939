"""Running the project's own check in the user's tree, and keeping track of what it writes.

The caller holds the tree's lock.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.engine.steps import copies
from reviewtui.core.engine.steps.commands import execute
from reviewtui.core.engine.steps.tree_writer import TreeMoved, write
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.files import content, is_unread, read_bytes, write_all
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review import events as ev
from reviewtui.core.review import formatting
from reviewtui.core.review.check_runs import Run, fails_alike, verdict
from reviewtui.core.review.patches import Change, Snapshot
from reviewtui.core.review.settings import CHECK
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.transitions import fixing


def run(job: Job, fixes: Sequence[int] = ()) -> Run:
    """What it reformats belongs to `fixes`. With none, the user's layout is put back."""
    review, tree = job.ledger.load(job.review.id), job.tree._replace(blobs=InMemory(job.ledger))
    written = {change.path for each in review.writes for change in each.changes}
    before = tree.snapshot({*review.files, *written})
    done = execute(job, job.config.check or "", job.workspace.root, {})
    findings = [review.finding(n) for n in fixes]
    edits = list(_edits(tree, before))
    again = cache(partial(_written_in_a_copy, job, tree, edits))
    shares = [each for c in edits for each in _shares(job, review, findings, tree, c, again)]
    if fixes and shares:
        job.record(
            lambda now: [
                ev.Reformatted(n or fixes[-1], change, apart=not n)
                for n, change in shares
                if now.finding(n or fixes[-1]).applied
            ]
        )
    elif shares:
        _put_back(job, [change for _, change in shares])
    return done


def _edits(tree: Tree, before: Snapshot) -> Iterator[Change]:
    edited = (each for each in tree.since(before) if each.before and each.after)
    for change in tree.stored(edited, before, lambda *_: None):
        if not any(each is None or each.is_link or is_unread(each) for each in change[1:]):
            yield change


def _written_in_a_copy(job: Job, tree: Tree, edits: list[Change]) -> dict[str, bytes]:
    """What the check makes of these files as they were, in a place where nobody is typing."""
    with copies.leased(job, ()) as root:
        write_all(root, {each.path: each.before for each in edits}, tree.blobs)
        copies.run(job, job.config.check or "", root)
        return {each.path: read_bytes(root, each.path) or b"" for each in edits}


def _shares(
    job: Job,
    review: Review,
    fixes: list[Finding],
    tree: Tree,
    change: Change,
    again: Callable[[], dict[str, bytes]],
) -> Iterator[tuple[int, Change]]:
    """Each fix's share of an edit made during the check, and last the rest of the check's, as 0."""
    old, new = (content(each, tree.blobs) for each in change[1:])
    places: dict[int, list[range]] = {}
    owners = {each.applied[-1]: each.n for each in fixes if each.applied}
    for made in (each for each in review.writes if each.patch in owners):
        for step in (each for each in made.changes if each.path == change.path):
            was, became = (content(each, tree.blobs) for each in step[1:])
            places.setdefault(owners[made.patch], []).extend(formatting.own_lines(was, became, old))
    entry = change.before
    for n, data in formatting.shares(old, new, places, lambda: again()[change.path]):
        assert entry is not None
        job.ledger.put(old)
        last, entry = entry, entry._replace(blob=job.ledger.put(data))
        yield n, Change(change.path, last, entry)


def _put_back(job: Job, changes: list[Change]) -> None:
    """Only in files where the check changed nothing else, and nobody has saved since."""
    for path, before, after in changes:
        with contextlib.suppress(TreeMoved):
            back = [Change(path, after, before)]
            write(job.workspace, job.review.id, back, lambda _: True, lambda _: [])


def remember(job: Job, done: Run) -> None:
    event = ev.Baselined(done.code, job.ledger.put_text(done.output))
    job.record(lambda _: [event])


def baseline(job: Job) -> Run | None:
    """The run before the first fix, or a later one that passed, unless a fix was undone since."""
    if not (known := job.ledger.load(job.review.id).baselines):
        return None
    return Run(known[-1].code, "", job.ledger.get_text(known[-1].output))


def needs_baseline(job: Job) -> bool:
    """It is taken once, before a review's first fix lands."""
    review = job.ledger.load(job.review.id)
    return bool(job.config.check) and not (review.baselines or review.writes)


def take_baseline(job: Job) -> None:
    if needs_baseline(job):
        require_same_branch(job.workspace, job.review)
        remember(job, run(job))


def at_close(job: Job, edited: bool) -> list[ev.Event]:
    """The check of the tree as the round leaves it, unless that very tree has been through it."""
    review, this = job.review, job.review.round
    known = this.checks and this.checked_writes == len(review.writes)
    sound = known and all(each.result != "failed" for each in this.checks)
    own = [each for each in review.findings if CHECK in each.roles]
    due = edited or (review.round_writes and not sound) or any(each.remains for each in own)
    if not (job.config.check and due):
        return []
    before, done = baseline(job), run(job)
    before = before if done.code else None  # the person may remove tests; only a fix may not
    if verdict(done, before).result == "failed":
        done = run(job)  # it may have failed by chance
    check = verdict(done, before if done.code else None)
    shown = done._replace(output=check.detail.partition("\n")[2])
    skipped = (Run(done.code, "", each.claim.evidence) for each in own if each.state != "fixed")
    return fixing.checked_at_close(
        review,
        check,
        any(each.output == shown.output or fails_alike(each, shown) for each in skipped),
    )
