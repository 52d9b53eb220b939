"""Working out what a patch, or its undo, makes of the files as they are now. Nothing is written."""

import contextlib
import stat
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from reviewtui.core.repo import merging
from reviewtui.core.repo.files import content, is_unread, obstacle, read_entry
from reviewtui.core.review.model.patch import Blobs, Change, Entry, Write, same
from reviewtui.core.text.blocks import without_block
from reviewtui.core.text.merge import Conflict
from reviewtui.core.text.weave import Weave

_REMEMBERED_FILES = 16
Files = Callable[[str], Entry | None]  # a tree's or a snapshot's, by path


class PatchConflict(Exception):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


class _Step(NamedTuple):
    """One write to one file."""

    patch: int
    undo: bool
    change: Change


class _Replay(NamedTuple):
    history: Sequence[_Step]
    weave: Weave
    numbers: dict[int, tuple[int, ...]]  # for each patch, its steps in the weave


# Undoing many fixes would replay the whole history for each. Blobs are named by their content,
# so a replay holds for any history that begins with the same steps.
_replays: dict[str, _Replay] = {}


def applying(root: str, changes: Iterable[Change], blobs: Blobs) -> list[Change]:
    """The changes that bring a patch into the tree by three-way merge."""
    result = merging_in(partial(read_entry, root, blobs=blobs), changes, blobs)
    require_room(root, result)
    return result


def merging_in(files: Files, changes: Iterable[Change], blobs: Blobs) -> list[Change]:
    result = []
    for change in changes:
        now = files(change.path)
        if not same(merged := _merged(change, now, blobs), now):
            result.append(Change(change.path, now, merged))
    return result


class Draft:
    """Several changes to the user's tree, worked out in turn and gathered into one write."""

    def __init__(self, root: str, blobs: Blobs) -> None:
        self.root, self.blobs = root, blobs
        self.changed: dict[str, Change] = {}

    def entry(self, path: str) -> Entry | None:
        known = self.changed.get(path)
        return known.after if known else read_entry(self.root, path, self.blobs)

    def take(self, made: Iterable[Change]) -> None:
        for each in made:
            self.changed[each.path] = self.changed.get(each.path, each)._replace(after=each.after)

    def merge(self, changes: Iterable[Change]) -> None:
        made = merging_in(self.entry, changes, self.blobs)
        require_room(self.root, made)
        self.take(made)


def is_absent(root: str, changes: Sequence[Change], blobs: Blobs) -> bool:
    """Whether every file would take the patch afresh. One that was edited further would not."""
    try:
        return len(applying(root, changes, blobs)) == len(changes)
    except PatchConflict:
        return False


def taking_out(files: Files, writes: Sequence[Write], patch: int, blobs: Blobs) -> list[Change]:
    """The changes that take every write of one patch out of the files and leave all other edits."""
    own = (write for write in writes if write.patch == patch and not write.undo)
    histories: dict[str, list[_Step]] = {c.path: [] for write in own for c in write.changes}
    for write in writes:
        for change in write.changes:
            if change.path in histories:
                histories[change.path].append(_Step(write.patch, write.undo, change))
    result = []
    for path, history in histories.items():
        now = files(path)
        if not same(restored := _without(patch, history, now, blobs), now):
            result.append(Change(path, now, restored))
    return result


def composed(first: Iterable[Change], second: Iterable[Change], blobs: Blobs) -> list[Change]:
    """Two patches as one. What others wrote between them stays out where it can be told apart."""
    whole = {each.path: each for each in first}
    for change in second:
        before = change.before
        if old := whole.get(change.path):
            try:
                before = _merged(Change(old.path, old.after, old.before), before, blobs)
            except PatchConflict:
                before = old.before
        whole[change.path] = change._replace(before=before)
    return [each for each in whole.values() if not same(each.before, each.after)]


def accounted(
    path: str, start: Entry | None, writes: Iterable[Write], blobs: Blobs
) -> Entry | None:
    """A file as the recorded writes alone would have left it. Raises PatchConflict."""
    for change in (c for write in writes for c in write.changes if c.path == path):
        start = _merged(change, start, blobs)
    return start


def rolling_back(root: str, changes: Iterable[Change], blobs: Blobs) -> list[Change]:
    """The changes that take back however much of an interrupted write was made.

    Where the user has since edited the same lines, or put something in the way, theirs stays.
    """
    result = {}
    for change in changes:
        now = read_entry(root, change.path, blobs)
        with contextlib.suppress(PatchConflict):
            if same(now, change.after):
                restored = _before(change, now)
            else:
                restored = _merged(Change(change.path, change.after, change.before), now, blobs)
            if not same(restored, now):
                result[change.path] = Change(change.path, now, restored)
    while blocked := obstacle(root, {path: each.after for path, each in result.items()}):
        del result[blocked]
    return list(result.values())


def require_room(root: str, changes: Iterable[Change]) -> None:
    if blocked := obstacle(root, {each.path: each.after for each in changes}):
        raise PatchConflict(blocked)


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
        data = merging.merged(*(blobs.get(each.blob) for each in (before, ours, after)))
    except Conflict:
        raise PatchConflict(change.path) from None
    return Entry(_mode(before, after, ours), blobs.put(data))


def _before(change: Change, now: Entry | None) -> Entry | None:
    """What a file was before a change that nobody has edited since, but for its permissions."""
    before, after = change.before, change.after
    if is_unread(before) or is_unread(now):
        raise PatchConflict(change.path)
    if before and after and now and now.mode != after.mode and not before.is_link:
        return before._replace(mode=_mode(after, before, now))
    return before


def _without(patch: int, history: Sequence[_Step], now: Entry | None, blobs: Blobs) -> Entry | None:
    """A file with the patch's writes taken out, the latest first."""
    own = [step.change for step in history if step.patch == patch and not step.undo]
    state = now
    for i, change in reversed(list(enumerate(own))):
        if same(state, change.before):
            continue
        if same(state, change.after):
            state = _before(change, state)
            continue
        before, after, ours = _text_files(change, state)
        if b"\0" in (data := blobs.get(ours.blob)):
            raise PatchConflict(change.path)
        _, weave, numbers = _replay(history, blobs)
        weave.advance(content(now, blobs))
        _retrace(weave, numbers[patch][i + 1 :], data)
        try:
            weave.take_out(numbers[patch][i])
            text: bytes | None = weave.content()
        except Conflict:
            is_all_recorded = same(now, history[-1].change.after)
            sides = (blobs.get(before.blob), blobs.get(after.blob))
            text = without_block(*sides, data) if is_all_recorded else None
        if text is None:
            raise PatchConflict(change.path)
        state = Entry(_mode(after, before, ours), blobs.put(text))
    return state


def _replay(history: Sequence[_Step], blobs: Blobs) -> _Replay:
    """The file's recorded history, in a weave that is the caller's to change."""
    first = history[0].change
    known = _replays.pop(first.path, None)
    if known is None or history[: len(known.history)] != known.history:
        known = _Replay([], Weave(content(first.before, blobs)), {})
    done, weave, numbers = known
    last = done[-1].change.after if done else first.before
    for patch, undo, change in history[len(done) :]:
        if not same(change.before, last):
            weave.advance(content(change.before, blobs))
        if undo:
            _retrace(weave, numbers.get(patch, ()), content(change.after, blobs))
        else:
            numbers[patch] = (*numbers.get(patch, ()), weave.advance(content(change.after, blobs)))
        last = change.after
    result = _Replay(history, weave.copy(), dict(numbers))
    if len(_replays) >= _REMEMBERED_FILES:
        _replays.clear()
    _replays[first.path] = _Replay(history, weave, numbers)
    return result


def _retrace(weave: Weave, steps: Sequence[int], result: bytes) -> None:
    """Follow an undo whose result is known."""
    for step in reversed(steps):
        with contextlib.suppress(Conflict):  # it came out whole, not line by line
            weave.take_out(step)
    weave.advance(result)
