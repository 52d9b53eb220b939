"""A file's history with removed lines kept in place, so that any one step can be taken out.

A reverse three-way merge cannot tell in which order two neighbouring deletions go back in.
"""

from __future__ import annotations

import copy
from itertools import compress, count
from operator import not_

from reviewtui.core.text.merge import Conflict, Hunk, hunks, join, moves, pieces


class Weave:
    """Every line that the file has had is a thread. Steps are numbered from 1; 0 is none."""

    def __init__(self, content: bytes) -> None:
        self._lines = pieces(content)  # the file as it is now
        # Parallel lists, so that a scan of a long file runs at the speed of C.
        self._text = list(self._lines)
        self._added_by = [0] * len(self._text)
        self._removed_by = [0] * len(self._text)
        self._pins: set[tuple[int, int]] = set()  # a step, and a later one that holds it in
        self._steps = 0

    def copy(self) -> Weave:
        other = copy.copy(self)
        vars(other).update({name: copy.copy(value) for name, value in vars(self).items()})
        return other

    def content(self) -> bytes:
        return join(self._lines)

    def advance(self, content: bytes) -> int:
        """Record the step to `content`, and return its number."""
        self._steps = step = self._steps + 1
        lines = pieces(content)
        if not (changes := hunks(self._lines, lines)):
            return step
        places = self._places()
        # A move takes two hunks, and looking for one costs more than all the rest.
        pinned = self._steps_in(places, moves(self._lines, lines)) if changes[1:] else set()
        for hunk in changes:
            pinned |= self._disturbed(places, hunk)
        self._pins |= {(each, step) for each in pinned if each}
        for hunk in reversed(changes):
            for place in places[hunk.start : hunk.end]:
                self._removed_by[place] = step
            # New lines go before those that they replace, so nothing comes between the two.
            at = places[hunk.start] if hunk.end else 0
            self._text[at:at] = hunk.lines
            self._added_by[at:at] = [step] * len(hunk.lines)
            self._removed_by[at:at] = [0] * len(hunk.lines)
        self._lines = lines
        return step

    def take_out(self, step: int) -> None:
        """Raises Conflict, and changes nothing, if later steps left its place in doubt."""
        if any(pinned == step for pinned, _ in self._pins):
            raise Conflict
        text, added_by, removed_by = self._text[:], self._added_by[:], self._removed_by[:]
        returning, leaving = _where(removed_by, step), _where(added_by, step)
        for place in returning:
            removed_by[place] = 0
        for place in reversed(leaving):
            del text[place], added_by[place], removed_by[place]
        if {self._text[at] for at in returning} & {self._text[at] for at in leaving}:
            # Code that the step moved would go back without what was done to it since.
            threads = zip(text, added_by, removed_by, strict=True)
            older = [line for line, added, removed in threads if added < step and not removed]
            if max(self._steps_in(self._places(), moves(self._lines, older)), default=0) > step:
                raise Conflict
        self._lines = list(compress(text, map(not_, removed_by)))
        self._text, self._added_by, self._removed_by = text, added_by, removed_by
        self._pins = {pin for pin in self._pins if pin[1] != step}

    def _places(self) -> list[int]:
        """The thread of each present line, and then the end."""
        return [*compress(count(), map(not_, self._removed_by)), len(self._text)]

    def _authors(self, start: int, end: int) -> set[int]:
        return {*self._added_by[start:end], *self._removed_by[start:end]}

    def _steps_in(self, places: list[int], ranges: list[tuple[int, int]]) -> set[int]:
        """The steps that changed these ranges of lines, or removed lines at their edges."""
        spans = ((places[start - 1] + 1 if start else 0, places[end]) for start, end in ranges)
        return {step for span in spans for step in self._authors(*span)}

    def _disturbed(self, places: list[int], hunk: Hunk) -> set[int]:
        """The steps whose lines a hunk changes, or whose place it takes."""
        at_end = hunk.end == len(self._lines)
        if hunk.start < hunk.end:
            # What was removed after the last block of a file belonged to that block.
            block = at_end and hunk.end - hunk.start > 1
            return self._authors(
                places[hunk.start], places[-1] if block else places[hunk.end - 1] + 1
            )
        if hunk.start == 0 or at_end:
            return set()
        above, below = places[hunk.start - 1], places[hunk.start]
        writer = self._added_by[above]
        # Lines that were deleted here might go back on either side of the new ones.
        deleters = set(self._removed_by[above + 1 : below]) - {writer}
        return deleters | ({writer} & {self._added_by[below]})


def _where(steps: list[int], step: int) -> list[int]:
    return list(compress(count(), map(step.__eq__, steps)))
