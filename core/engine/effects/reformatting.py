"""Bringing back what the project's check wrote into a fix's own files, as a part of that fix."""

import contextlib
from collections.abc import Iterator, Sequence

from reviewtui.core.engine.effects.patch_checks import is_harmful
from reviewtui.core.engine.effects.runs import Code
from reviewtui.core.engine.effects.tree_writer import TreeMoved, tree_lock, write
from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.repo import patching
from reviewtui.core.repo.files import content, is_unread
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Change, same
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.scheduler import current
from reviewtui.core.text import formatting


def files_of(code: Code, patches: Sequence[int]) -> set[str]:
    return {c.path for each in code.writes if each.patch in patches for c in each.changes}


def takes_back(code: Code, change: Change, patch: int) -> bool:
    """Whether the run has removed the patch from the file, so that it may never have seen it."""
    own = [c for w in code.writes if w.patch == patch for c in w.changes if c.path == change.path]
    if not (own and _is_an_edit(change)):
        return bool(own) and not (
            change.before and change.after and change.after.blob == change.before.blob
        )
    committed = code.tree.committed(code.snapshot.head, {change.path}).get(change.path)
    unfixed, fixed = own[0].before, own[-1].after
    sides = (content(each, code.tree.blobs) for each in (unfixed, fixed, change.after))
    return same(change.after, committed) or formatting.takes_back(*sides)


def harmless(job: Job, code: Code, changes: Sequence[Change]) -> list[Change]:
    """The edits that would not be flagged if an author had made them."""
    edits = filter(_is_an_edit, changes)
    return [each for each in edits if not is_harmful(code.tree, job.config, job.review, each)]


def is_layout(code: Code, change: Change) -> bool:
    blobs = code.tree.blobs
    return formatting.is_layout(content(change.before, blobs), content(change.after, blobs))


def bring_back(job: Job, code: Code, edits: Sequence[Change]) -> None:
    """What conflicts with the user's edits since is dropped."""
    with tree_lock(job.checkout, job.cancel):
        require_same_branch(job.checkout, job.review)
        for change in edits:
            job.ledger.put(content(change.before, code.tree.blobs))
            job.ledger.put(content(change.after, code.tree.blobs))
            with contextlib.suppress(patching.PatchConflict, TreeMoved):
                for merged in patching.applying(job.checkout.root, [change], job.ledger):
                    _write(job, merged)


def _is_an_edit(change: Change) -> bool:
    sides = (change.before, change.after)
    plain = all(each and not each.is_link and not is_unread(each) for each in sides)
    return plain and len({each.blob for each in sides if each}) == 2


def _write(job: Job, change: Change) -> None:
    review = job.ledger.load(job.review.id)
    if events := list(_shares(job, review, change)):
        made = [change._replace(after=events[-1].change.after)]
        write(
            job.checkout,
            review.id,
            made,
            lambda now: current(now, job.step) == current(review, job.step),
            lambda _: events,
        )


def _shares(job: Job, review: Review, change: Change) -> Iterator[ev.Reformatted]:
    """Each fix gets the new form of its own lines, so that the fixes still come out one by one."""
    old, new = (content(each, job.ledger) for each in (change.before, change.after))
    owners = {each.applied[-1]: each.n for each in current(review, job.step)}
    places: dict[int, list[range]] = {}
    for made in (each for each in review.writes if each.patch in owners):
        for step in (each for each in made.changes if each.path == change.path):
            was, became = (content(each, job.ledger) for each in (step.before, step.after))
            places.setdefault(owners[made.patch], []).extend(formatting.own_lines(was, became, old))
    entry = change.before
    for n, data in formatting.split_by_finding(old, new, places) if places else ():
        assert entry is not None
        last, entry = entry, entry._replace(blob=job.ledger.put(data))
        yield ev.Reformatted(n or [*places][-1], Change(change.path, last, entry), apart=not n)
