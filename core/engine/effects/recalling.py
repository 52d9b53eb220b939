"""Tying a decision to its code, and finding that code in the files of a later review."""

from collections.abc import Callable, Sequence
from functools import cache

from reviewtui.core.engine import queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.site import require_same_branch
from reviewtui.core.errors import UserError
from reviewtui.core.repo.files import read_bytes
from reviewtui.core.review.model.finding import Finding, Sighting
from reviewtui.core.review.model.memory import Memory
from reviewtui.core.review.model.patch import blob_key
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
    for memory in memories.dismissals(ledger, set(files), but=review.id):
        claim = memory.claim
        if (now := read(claim.file)) is None:
            continue
        since = queries.hunks_between(ledger, memory.anchor.source, now)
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


def sightings(
    checkout: Checkout, review: Review, findings: Sequence[Finding]
) -> dict[int, Sighting]:
    """Where each finding's code is, for those whose files have changed since they were raised."""
    own, ledger = checkout.of(review), checkout.ledger

    @cache
    def changed(path: str | None, source: str) -> tuple[str, bytes] | None:
        data = read_bytes(own.root, path)
        if data is None or blob_key(data) == source or own.tree_of(review).private(path or ""):
            return None
        try:
            require_same_branch(own, review)
        except UserError:  # the files are another branch's, so the decision is not about them
            return None
        return ledger.put(data), data

    return {
        each.n: Sighting(now[0], queries.line_in(ledger, each, now[1]))
        for each in findings
        if each.anchor.source and (now := changed(each.claim.file, each.anchor.source))
    }
