"""Reading a review's change: all of it, what came after a round was sent, or one fix.

Files are read one at a time and in order, so the first can be shown before the rest are known.
"""

import os
import stat
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects.rounds import reviews_commit
from reviewtui.core.engine.site import origin_of
from reviewtui.core.errors import UserError
from reviewtui.core.repo import history
from reviewtui.core.repo.diffs import MOVED, NESTED
from reviewtui.core.repo.git import Status
from reviewtui.core.repo.snapshots import Tree, with_folders
from reviewtui.core.review.model.patch import Blobs, Entry, Snapshot
from reviewtui.core.review.model.review import Review
from reviewtui.core.views.changes import UNKNOWN, FileChange, Revision, Version

BATCH = 40
MOST_RENAME_PAIRS = 40_000
_LINK, _PROGRAM, _FILE = 0o120000, 0o100755, 0o100644


class Scope(NamedTuple):
    """With neither, it is the whole change."""

    since_round: int | None = None
    fix: int | None = None  # a finding's number

    def describe(self) -> str:
        if self.fix:
            return f"fix {self.fix}"
        return f"since round {self.since_round}" if self.since_round else "whole change"


class _Side(NamedTuple):
    tree: Tree
    snapshot: Snapshot | None  # None: the work tree

    def get(self, path: str) -> Version | None:
        return self.get_all([path])[path]

    def get_all(self, paths: Collection[str]) -> dict[str, Version | None]:
        tree = self.tree.in_memory()
        if self.snapshot is None:
            entries = {path: tree.entry(path) for path in paths}
        else:
            entries = {p: self.snapshot.entries[p] for p in paths if p in self.snapshot.entries}
            for path, entry in entries.items():
                if entry and not tree.blobs.holds(entry.blob):  # the work tree may still have it
                    tree.entry(path)
            if rest := set(paths) - entries.keys():
                entries |= tree.committed(self.snapshot.head, rest)
        found = {path: version_of(entries.get(path), tree.blobs) for path in paths}
        return {p: v._replace(data=None) if v and tree.private(p) else v for p, v in found.items()}

    def stream(self, paths: Sequence[str]) -> Iterator[Version | None]:
        """In batches, since each asks git."""
        for start in range(0, len(paths), BATCH):
            batch = paths[start : start + BATCH]
            yield from map(self.get_all(batch).get, batch)

    def lacks(self, path: str) -> bool:
        """Quickly, and so only as far as it can tell without git."""
        if self.snapshot is None:
            return not os.path.lexists(os.path.join(self.tree.git.root, path))
        return self.snapshot.entries.get(path) is None


def version_of(entry: Entry | None, blobs: Blobs) -> Version | None:
    if entry is None:
        return None
    mode = _LINK if entry.is_link else _PROGRAM if entry.mode & stat.S_IXUSR else _FILE
    return Version(mode, blobs.get(entry.blob) if blobs.holds(entry.blob) else None)


def scopes(review: Review, finding: int | None) -> list[Scope]:
    """Those that one key goes through. The fix is this finding's, or else the latest."""
    fixed = [each.n for each in review.findings if each.fix]
    latest = [each.n for each in review.writes if each.n in fixed] or fixed
    just_sent = review.number > 1 and not review.round_writes
    found = [Scope(), Scope(since_round=review.number - just_sent)]
    return [*found, Scope(fix=finding if finding in fixed else latest[-1])] if fixed else found


def in_round(checkout: Checkout, review: Review) -> list[str]:
    """The files that differ from what the current round's reviewer was sent."""
    if not review.round.opened.snapshot:  # forge ran it, and kept no copy
        return list(review.files)
    return [each.path for each in files(checkout, review, Scope(since_round=review.number))]


def files(
    checkout: Checkout, review: Review, scope: Scope, also: Collection[str] = ()
) -> Iterator[FileChange]:
    """The changed files by path. Those in `also` are given even if they have not changed."""
    checkout = checkout.of(review)
    tree = checkout.tree_of(review)
    if scope.fix:
        yield from _of_fix(review, scope.fix, tree)
        return
    began = _sent(review, scope.since_round, tree.blobs) if scope.since_round else None
    status = tree.git.status() if os.path.isdir(checkout.root) else None
    origin = origin_of(checkout, review)
    here = status and (
        (status.branch and status.branch == origin.branch) or history.is_at_home(tree.git, origin)
    )
    as_sent = (review.outcome or (reviews_commit(review) and not review.writes)) and not began
    new = _Side(tree, None if here and not as_sent else _recorded(review, tree.blobs))
    paths = {*review.files, *(c.path for write in review.writes for c in write.changes)}
    base, target = review.base, review.settings.target
    if status and new.snapshot is None and target.follows_tree:
        own = history.own_change(tree.git, target, origin, status.head)
        base, committed = own.base, tree.git.changed_between(own.base, status.head)
        paths = (paths | set(committed)) - own.theirs
        paths |= _touched(status, began)
    old = _Side(tree, began or Snapshot(None if target.kind == "files" else base, {}))
    left_out = dict(review.round.opened.left_out)
    sources: set[str] = set()  # the record lists a renamed file under its new name alone
    if new.snapshot and target.kind != "files" and not began:
        between = tree.git.changed_between(base, new.snapshot.head) if base else ()
        sources = {*between, *(path for path, entry in new.snapshot.entries.items() if not entry)}
    renames = {k: v for k, v in _renames(old, new, paths | sources).items() if k in paths}
    trail = _Trail(review, scope.since_round, tree)
    listed = sorted({*paths, *also, *(() if began else left_out)} - {*renames.values()})
    olds = old.stream([renames.get(path, path) for path in listed])
    for path, was, now in zip(listed, olds, new.stream(listed), strict=True):
        if (why := tree.private(path) or left_out.get(path, "")) in (NESTED, MOVED):
            yield FileChange(path, Version(0, None), Version(0, None), left_out=why)
            continue
        change = FileChange(path, was, now, left_out=why)
        if began and not change.readable and _unmoved(tree, began, path):
            continue
        change = change._replace(renamed_from=renames.get(path, ""))
        differs = change.old != change.new or change.renamed_from or not change.readable
        if differs or (path in also and change.new):
            yield change._replace(revisions=trail.of(change))


def _touched(status: Status, began: Snapshot | None) -> set[str]:
    unseen = set(began.unseen if began else ())
    fresh = (path for path in status.untracked if unseen.isdisjoint(with_folders(path)))
    return {*status.dirty, *fresh}


def _unmoved(tree: Tree, began: Snapshot, path: str) -> bool:
    return path in began.entries and began.entries[path] == tree.entry(path, keep=False)


def _sent(review: Review, number: int, blobs: Blobs) -> Snapshot:
    sent = next((each for each in review.rounds if each.number == number), None)
    if sent is None:
        raise UserError(
            "unknown_round",
            f"Review {review.short_id} has no round {number}. It is at round {review.number}.",
        )
    if number == 1 and review.settings.target.commit:
        return Snapshot(review.settings.target.commit, {})
    if not sent.opened.snapshot:
        raise UserError("no_snapshot", f"forge ran round {number}, and kept no copy of its files.")
    return Snapshot.load(sent.opened.snapshot, blobs)


def _recorded(review: Review, blobs: Blobs) -> Snapshot:
    """The files as the review last knew them, whatever has become of the checkout since."""
    sent = _sent(review, review.number, blobs)
    written = {c.path: c.after for write in review.round_writes for c in write.changes}
    return sent._replace(entries={**sent.entries, **written})


def _of_fix(review: Review, n: int, tree: Tree) -> Iterator[FileChange]:
    fix = review.finding(n).fix
    for path, *sides in sorted(fix.patch.changes if fix else ()):
        old, new = (version_of(each, tree.blobs) for each in sides)
        yield FileChange(path, old, new, revisions=(Revision((new and new.data) or b"", n),))


def _renames(old: _Side, new: _Side, paths: Collection[str]) -> Mapping[str, str]:
    """Each new name's old one, where at least half of the lines stayed."""

    def only_in(side: _Side, other: _Side) -> dict[str, Counter[bytes]]:
        absent = (path for path in sorted(paths) if other.lacks(path) and not other.get(path))
        found = ((path, side.get(path)) for path in absent)
        return {
            p: Counter(v.data.splitlines()) for p, v in found if v and v.data and v.mode != _LINK
        }

    gone = only_in(old, new)
    come = only_in(new, old) if gone else {}
    if len(gone) * len(come) > MOST_RENAME_PAIRS:
        return {}
    shares = [
        ((was & now).total() / max(was.total(), now.total()), source, path)
        for source, was in gone.items()
        for path, now in come.items()
    ]
    renames: dict[str, str] = {}
    for share, source, path in sorted(shares, reverse=True):
        if share >= 0.5 and path not in renames and source not in renames.values():
            renames[path] = source
    return renames


class _Trail:
    """The states that the record knows of each file, from which its lines' writers follow."""

    def __init__(self, review: Review, since_round: int | None, tree: Tree) -> None:
        first = next(each for each in review.rounds if each.number >= (since_round or 0))
        self._blobs = tree.blobs
        self._writes = review.writes[first.writes_before :]
        known = first.opened.snapshot and not since_round
        self._first = _Side(tree, _sent(review, first.number, tree.blobs)) if known else None
        self._sent = first.opened.files
        self._start = UNKNOWN if first.opened.snapshot else 0

    def of(self, change: FileChange) -> tuple[Revision, ...]:
        states: list[tuple[Version | None, int, bool]] = []
        if self._first and change.path in self._sent:
            states.append((self._first.get(change.path), 0, False))
        for write in self._writes:
            for _, before, after in (c for c in write.changes if c.path == change.path):
                states.append((version_of(before, self._blobs), self._start, False))
                states.append((version_of(after, self._blobs), write.n, write.undo))
        states.append((change.new, self._start, False))
        return _distinct(change.old, states)


def _distinct(
    old: Version | None, states: Sequence[tuple[Version | None, int, bool]]
) -> tuple[Revision, ...]:
    revisions, last = [], old.data if old else b""
    for version, by, undo in states:
        if (data := version.data if version else b"") is None:
            return ()
        if data != last:
            revisions.append(Revision(last := data, by, undo))
    return tuple(revisions)
