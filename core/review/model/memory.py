"""What outlasts a review: a person's dismissals, and the findings that they have put off."""

import hashlib
from typing import NamedTuple

from reviewtui.core.review.model.claim import Claim
from reviewtui.core.review.model.finding import Anchor, State


class Memory(NamedTuple):
    """A decision from an earlier review."""

    key: str  # the review's id and the finding's number, joined by a colon
    claim: Claim  # its lines are counted in the anchor's source
    anchor: Anchor  # the file as it was at the decision
    state: State
    reason: str
    deferred: bool = False
    own: bool = False  # the reason is the person's; formats 1 and 2 did not tell


class Entry(NamedTuple):
    """A memory as it is listed."""

    key: str
    file: str | None
    line: int | None
    title: str
    state: State
    note: str
    deferred: bool = False
    own: bool = False

    @property
    def id(self) -> str:
        return entry_id(self.key)

    @property
    def review(self) -> str:
        return self.key.rpartition(":")[0]

    @property
    def n(self) -> int:
        return int(self.key.rpartition(":")[2])


def entry_id(key: str) -> str:
    """One review's keys all begin alike, so a prefix of a hash names an entry better."""
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def entry_of(memory: Memory) -> Entry:
    key, claim, _, state, reason, deferred, own = memory
    return Entry(key, claim.file, claim.line, claim.title, state, reason, deferred, own)
