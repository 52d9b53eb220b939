"""Whether a finding's lines have been changed since it was raised, other than by a fix."""

from collections.abc import Callable, Sequence

from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.patch import Entry, Write
from reviewtui.core.text import merge

Differ = Callable[[str, str], Sequence[merge.Hunk]]  # between two blobs; "" stands for no file


def touch(finding: Finding, writes: Sequence[Write], now: str, differ: Differ) -> bool:
    """`now` is the blob of the finding's file. What lies between two writes is nobody's fix."""
    claim, version = finding.claim, finding.anchor.source
    line, end = claim.line, claim.end_line
    if merge.untouched(differ(version, now), line, end, 0):
        return False
    written = [
        (_blob(change.before), _blob(change.after))
        for write in writes
        if write.round >= finding.reports[-1].round
        for change in write.changes
        if change.path == claim.file
    ]
    # A finding that was added in the middle of a round has seen the earlier writes.
    seen = max((i for i, (_, after) in enumerate(written, 1) if after == version), default=0)
    for before, after in [*written[seen:], (now, now)]:
        by_hand = differ(version, before)
        if not merge.untouched(by_hand, line, end, 0):
            return True
        for hunks in (by_hand, differ(before, after)):
            line, end = (each and merge.map_line(hunks, each) for each in (line, end))
        version = after
    return False


def _blob(entry: Entry | None) -> str:
    return entry.blob if entry else ""
