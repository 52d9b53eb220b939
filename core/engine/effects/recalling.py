"""Finding the code of earlier reviews' decisions in the files as they are now."""

from collections.abc import Callable, Sequence
from functools import cache

from reviewtui.core.review.model.memory import Memory
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.remembering import Standing
from reviewtui.core.store import memories
from reviewtui.core.store.ledger import Ledger
from reviewtui.core.text import merge

CONTEXT_LINES = 3
Reader = Callable[[str | None], bytes | None]


def dismissals(
    ledger: Ledger, review: Review, files: Sequence[str], read: Reader
) -> list[Standing]:
    """Those whose code is unchanged. In doubt a dismissal lapses, since it hides a finding."""
    found = []

    @cache
    def changes(source: str, file: str) -> list[merge.Hunk]:
        return merge.hunks(merge.split(ledger.get(source)), merge.split(read(file) or b""))

    for memory in memories.dismissals(ledger, set(files), but=review.id):
        claim = memory.claim
        if read(claim.file) is None:
            continue
        since = changes(memory.anchor.source, claim.file)
        if merge.untouched(since, claim.line, claim.end_line, CONTEXT_LINES):
            found.append((memory, claim.line and merge.map_line(since, claim.line)))
    return found


def put_off(ledger: Ledger, review: Review, read: Reader) -> list[Memory]:
    """Those of which some code is left, each at its line now. In doubt a finding comes back."""
    found = []
    for memory in memories.put_off(ledger, but=review.id):
        claim, source = memory.claim, memory.anchor.source
        if source and (now := read(claim.file)) is not None and claim.line:
            span = range(claim.line, claim.line + claim.more_lines + 1)
            line = merge.surviving_line(merge.split(ledger.get(source)), merge.split(now), span)
            if line is None:
                continue
            claim = claim._replace(line=line, end_line=claim.end_line and line + len(span) - 1)
        if not source or read(claim.file) is not None:
            found.append(memory._replace(claim=claim))
    return found
