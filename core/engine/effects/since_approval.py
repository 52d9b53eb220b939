"""What has changed on a branch since an earlier review approved it."""

from reviewtui.core.engine import outgoing, queries
from reviewtui.core.engine.site import Site
from reviewtui.core.repo.git_diffs import paths_in
from reviewtui.core.review.model.patch import Change, Entry, Snapshot, same
from reviewtui.core.review.model.review import Review
from reviewtui.core.text.patch_text import sections


def diff(site: Site) -> str | None:
    """From the approved files to those of this round. None if that would spare no reading.

    A file that the approval did not cover, or whose bytes were not kept, comes with its whole diff.
    """
    review, ledger = site.review, site.ledger
    earlier = review.settings.approved_before
    if review.number > 1 or not (earlier and ledger.has(earlier)):
        return None
    approved = ledger.load(earlier)
    if not (covered := _covered(site, approved)):
        return None
    old, new = (Snapshot.load(each.round.opened.snapshot, ledger) for each in (approved, review))
    whole = outgoing.stored_diff(site.checkout, review, review.round.opened.diff)
    shown, parts, sent = outgoing.files(site.checkout), [], set(review.files)
    files, comparable = set(review.files), covered & old.entries.keys() & new.entries.keys()

    def is_kept(entry: Entry | None) -> bool:
        return entry is None or ledger.holds(entry.blob)

    for section in filter(None, sections(whole)):
        sent |= paths_in(section)
        paths = paths_in(section) & files  # of a renamed file, its new name
        known = paths if paths <= comparable else set()
        changes = [Change(path, old.entries[path], new.entries[path]) for path in sorted(known)]
        changes = [each for each in changes if not same(each.before, each.after)]
        if known and all(is_kept(each.before) and is_kept(each.after) for each in changes):
            parts.append(queries.changes_diff(ledger, changes, shown))
        else:
            parts.append(section)
    # These were approved, and are no longer a part of the change: they are as the base has them.
    gone = {path for path in covered - sent if not site.tree.private(path)} & old.entries.keys()
    hashed = site.tree.in_memory().committed(review.base, gone)
    taken_back = sorted(path for path in gone if not same(old.entries[path], hashed.get(path)))
    parts += (
        f"diff --git a/{path} b/{path}\nThe approved change to this file is gone.\n"
        for path in taken_back
        if "\n" not in path
    )
    since = "".join(parts)
    return since if len(since) < len(whole) else None


def _covered(site: Site, approved: Review) -> set[str]:
    """The files whose whole change that review saw. It did not see the commits below its base."""
    opened, git, base = approved.round.opened, site.checkout.git, site.review.base
    if not opened.snapshot:
        return set()
    seen = set(opened.files) - {each.path for each in opened.left_out}
    if approved.base == base or approved.base is None:
        return seen
    fork = base and git.ask("merge-base", approved.base, base)
    return seen - set(git.changed_between(fork, approved.base)) if fork else set()
