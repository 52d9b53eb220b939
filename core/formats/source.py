"""What the reader of a format is given."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviewtui.core.review.model.claim import Reading


class Source(NamedTuple):
    text: str
    values: Sequence[object]  # its JSON, if it holds nothing else
    from_agent: bool  # we set the format, so a near miss is a faulty reply in that format
    guess: Callable[[str], Reading]  # for what stands beside the format: it only adds findings

    @property
    def value(self) -> object:
        return self.values[0] if len(self.values) == 1 else None
