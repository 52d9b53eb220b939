"""Whether another version of the files, such as a pushed commit, holds a fix."""

import contextlib
import stat
from collections.abc import Callable, Mapping, Sequence

from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.patch import Blobs, Change, Entry
from reviewtui.core.review.model.review import Review
from reviewtui.core.text import merge

UNKNOWN_MODE = stat.S_IFREG  # of a file whose text is known and whose permissions are not
Merge = Callable[[bytes, bytes, bytes], bytes]  # base, ours, theirs; raises merge.Conflict


def paths_of(review: Review, finding: Finding) -> set[str]:
    return {c.path for w in review.writes if w.patch in finding.writes for c in w.changes}


def holds_fix(
    review: Review, finding: Finding, files: Mapping[str, Entry | None], blobs: Blobs, by: Merge
) -> bool:
    """A path that is missing from `files` could not be read, and unknown never passes."""
    histories: dict[tuple[int, str], list[Change]] = {}
    for write in review.writes:
        for change in write.changes:
            if write.patch in finding.writes:
                histories.setdefault((write.patch, change.path), [])
            for (_, path), history in histories.items():
                history += [change] if path == change.path else []
    return bool(histories) and all(
        path in files and _holds(history, files[path], blobs, by)
        for (_, path), history in histories.items()
    )


def _holds(history: Sequence[Change], there: Entry | None, blobs: Blobs, by: Merge) -> bool:
    """The first change is the fix. A later fix, or the formatter, may have rewritten its lines."""
    before, after = history[0].before, history[0].after
    if _contains(before, after, there, blobs, by):
        return True
    for later in history[1:]:
        # The fix must have been there still, and the later write must not have taken it back.
        if not _contains(before, after, later.before, blobs, by):
            return False
        if _lacks(history[0], later.after, blobs, by):
            return False
        after = later.after
        if _contains(before, after, there, blobs, by):
            return not _lacks(history[0], there, blobs, by)
    return False


def _texts(blobs: Blobs, *entries: Entry | None) -> list[bytes] | None:
    if not all(blobs.holds(each.blob) for each in entries if each):
        return None
    return [blobs.get(each.blob) if each else b"" for each in entries]


def _lacks(change: Change, there: Entry | None, blobs: Blobs, by: Merge) -> bool:
    """Whether the change would go in afresh."""
    if texts := _texts(blobs, change.before, there, change.after):
        with contextlib.suppress(merge.Conflict):
            return by(*texts) != texts[1]
    return False


def _contains(
    before: Entry | None, after: Entry | None, there: Entry | None, blobs: Blobs, by: Merge
) -> bool:
    if after is None or there is None:
        return after is there
    mode_changed = before and (before.mode ^ after.mode) & stat.S_IXUSR
    if mode_changed and (there.mode == UNKNOWN_MODE or (there.mode ^ after.mode) & stat.S_IXUSR):
        return False
    if not (texts := _texts(blobs, before, there, after)):
        return False
    try:
        return by(*texts) == texts[1]
    except merge.Conflict:  # as it is when the lines beside the fix have changed too
        return _own_lines_stand(*map(merge.split, texts))


def _own_lines_stand(before: list[bytes], there: list[bytes], after: list[bytes]) -> bool:
    since, shift = merge.hunks(after, there), 0
    for own in merge.hunks(before, after):
        start, removed = own.start + shift, set(before[own.start : own.end]) - set(own.lines)
        end = start + len(own.lines)
        shift += len(own.lines) - (own.end - own.start)
        for other in (each for each in since if each.start <= end and start <= each.end):
            # Where lines were only removed, whatever stands in their place may be them, reworded.
            overlaps = (other.start < end and start < other.end) or (start == end and other.grows)
            if overlaps or removed.intersection(other.lines):
                return False
    return True
