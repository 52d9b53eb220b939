"""Bringing back what the project's check wrote into a fix's own files, as a part of that fix."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence

from reviewtui.core.engine.effects.patch_checks import is_harmful
from reviewtui.core.engine.effects.runs import Code
from reviewtui.core.engine.effects.tree_writer import rewrite
from reviewtui.core.engine.site import Decide, Site
from reviewtui.core.repo import patching
from reviewtui.core.repo.files import content, is_unread
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Blobs, Change, Write, same
from reviewtui.core.review.rules.scheduler import Batch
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


def harmless(site: Site, code: Code, changes: Sequence[Change]) -> list[Change]:
    """The edits that would not be flagged if an author had made them."""
    edits = filter(_is_an_edit, changes)
    return [each for each in edits if not is_harmful(code.tree, site.config, site.review, each)]


def is_layout(code: Code, change: Change) -> bool:
    blobs = code.tree.blobs
    return formatting.is_layout(content(change.before, blobs), content(change.after, blobs))


def bring_back(site: Site, batch: Batch, code: Code, change: Change) -> None:
    """What conflicts with the user's edits since is dropped."""
    for side in (change.before, change.after):
        site.ledger.put(content(side, code.tree.blobs))
    owners = {site.review.fix(each.fix).write: each.fix for each in batch.tasks}

    def plan(writes: Sequence[Write]) -> tuple[Sequence[Change], Decide]:
        merged = patching.applying(site.checkout.root, [change], site.ledger)
        events = [e for each in merged for e in _by_fix(site.ledger, owners, writes, each)]
        made = [merged[0]._replace(after=events[-1].change.after)] if events else []
        return made, lambda _: events

    with contextlib.suppress(patching.PatchConflict):
        rewrite(site, batch, plan)


def _is_an_edit(change: Change) -> bool:
    sides = (change.before, change.after)
    plain = all(each and not each.is_link and not is_unread(each) for each in sides)
    return plain and len({each.blob for each in sides if each}) == 2


def _by_fix(
    blobs: Blobs, owners: Mapping[int, int], writes: Sequence[Write], change: Change
) -> Iterator[ev.FixFormatted]:
    """Each fix gets the new form of its own lines, so that the fixes still come out one by one."""
    old, new = (content(each, blobs) for each in (change.before, change.after))
    places: dict[int, list[range]] = {}
    for made in (each for each in writes if each.patch in owners):
        for step in (each for each in made.changes if each.path == change.path):
            was, became = (content(each, blobs) for each in (step.before, step.after))
            places.setdefault(owners[made.patch], []).extend(formatting.own_lines(was, became, old))
    entry = change.before
    for fix, data in formatting.split_by_finding(old, new, places) if places else ():
        assert entry is not None
        last, entry = entry, entry._replace(blob=blobs.put(data))
        yield ev.FixFormatted(fix or [*places][-1], Change(change.path, last, entry), apart=not fix)
