"""Whether two findings are one, from the code that they point at and what they claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewtui.core.review.claims import Claim


@dataclass(frozen=True)
class Sighting:
    """A claim in place. All sightings that are compared count lines in the same version."""

    claim: Claim
    line: int | None  # where its code is now
    code: str = ""  # the text of the lines that it pointed at when it was raised


def match(new: Sighting, earlier: Sequence[Sighting]) -> int | None:
    """The index of the one earlier finding that `new` repeats; None if there is none or doubt."""
    for index, old in enumerate(earlier):
        if (old.claim.file, old.line, old.claim.title) == (
            new.claim.file,
            new.line,
            new.claim.title,
        ):
            return index
    return None
