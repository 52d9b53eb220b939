"""Working out what a patch, or its undo, makes of the files as they are now. Nothing is written."""

import contextlib
import stat
from collections.abc import Iterable, Sequence

from reviewtui.core.repo.files import content, is_unread, read_entry
from reviewtui.core.review import merge
from reviewtui.core.review.patches import Blobs, Change, Entry, Write, same


class PatchConflict(Exception):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


def applying(root: str, changes: Iterable[Change], blobs: Blobs) -> list[Change]:
    """The changes that bring a patch into the tree by three-way merge."""
    result = []
    for change in changes:
        now = read_entry(root, change.path, blobs)
        merged = _merged(change, now, blobs)
        if not same(merged, now):
            result.append(Change(change.path, now, merged))
    return result


def is_absent(root: str, changes: Sequence[Change], blobs: Blobs) -> bool:
    """Whether every file would take the patch afresh. One that was edited further would not."""
    try:
        return len(applying(root, changes, blobs)) == len(changes)
    except PatchConflict:
        return False


def undoing(root: str, writes: Sequence[Write], patch: int, blobs: Blobs) -> list[Change]:
    """The changes that take one patch out of the tree and leave every other edit."""
    result = []
    for change in next(write for write in writes if write.patch == patch).changes:
        now = read_entry(root, change.path, blobs)
        if same(now, change.before):
            continue
        if same(now, change.after) and not is_unread(change.before):
            restored = change.before
            if now and restored and change.after and now.mode != change.after.mode:
                restored = restored._replace(mode=now.mode)
        else:
            restored = _unwoven(change, now, writes, patch, blobs)
        result.append(Change(change.path, now, restored))
    return result


def _text_files(change: Change, now: Entry | None) -> tuple[Entry, Entry, Entry]:
    """Only regular files merge: one that a side created, deleted or linked conflicts."""
    sides = (change.before, change.after, now)
    files = [each for each in sides if each and not each.is_link and not is_unread(each)]
    if len(files) < len(sides):
        raise PatchConflict(change.path)
    return files[0], files[1], files[2]


def _mode(before: Entry, after: Entry, now: Entry) -> int:
    """The user's permissions, with the executable bit changed if the patch changed it."""
    if before.mode & stat.S_IXUSR == after.mode & stat.S_IXUSR:
        return now.mode
    return now.mode | (now.mode & 0o444) >> 2 if after.mode & stat.S_IXUSR else now.mode & ~0o111


def _merged(change: Change, now: Entry | None, blobs: Blobs) -> Entry | None:
    if any(map(is_unread, (change.before, change.after, now))):
        raise PatchConflict(change.path)
    if same(now, change.after):
        return now
    whole = any(each is None or each.is_link for each in (change.before, change.after))
    if whole and same(now, change.before):
        return change.after
    before, after, ours = _text_files(change, now)
    try:
        data = merge.merge(*(blobs.get(each.blob) for each in (before, ours, after)))
    except merge.Conflict:
        raise PatchConflict(change.path) from None
    return Entry(_mode(before, after, ours), blobs.put(data))


def _unwoven(
    change: Change, now: Entry | None, writes: Sequence[Write], patch: int, blobs: Blobs
) -> Entry:
    before, after, ours = _text_files(change, now)
    history = [(write, c) for write in writes for c in write.changes if c.path == change.path]
    if b"\0" in blobs.get(ours.blob):
        raise PatchConflict(change.path)
    weave = merge.Weave(content(history[0][1].before, blobs))
    try:
        for write, step in history:
            weave.advance(content(step.before, blobs))
            if write.undo:
                with contextlib.suppress(merge.Conflict):  # it came out whole, not line by line
                    weave.take_out(write.patch)
            weave.advance(content(step.after, blobs), None if write.undo else write.patch)
        weave.advance(blobs.get(ours.blob))
        weave.take_out(patch)
        return Entry(_mode(after, before, ours), blobs.put(weave.content()))
    except merge.Conflict:
        raise PatchConflict(change.path) from None
