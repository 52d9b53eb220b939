"""Finding exact values in a text, in a time that does not grow with their number."""

import re
from collections.abc import Iterator, Mapping

from reviewtui.core.review.model.masks import Span

_FEW = 100  # up to this many, a search for each is quicker than a look at each word
_WHOLE_WORD_BELOW = 12  # a shorter value may be a part of an innocent word
_WORD = re.compile(rb"\\[nrt]|%[0-9A-F]{2}|([A-Za-z0-9]+)")
_GOES_ON = re.compile(rb"(?<=[A-Za-z0-9])(?<!\\[nrt])(?<!%[0-9A-F]{2})(?<![\[;\d]\dm)[A-Za-z0-9]")


class Exact:
    def __init__(self, kinds: Mapping[bytes, str]) -> None:
        self.kinds = kinds
        self._searched = list(kinds)[:_FEW]
        self._by_word: dict[bytes, list[tuple[bytes, int]]] = {}
        for value in list(kinds)[_FEW:]:
            if words := [each for each in _WORD.finditer(value) if each[1]]:
                longest = max(words, key=lambda each: len(each[1]))
                self._by_word.setdefault(longest[1], []).append((value, longest.start()))
            else:
                self._searched.append(value)

    def spans(self, data: bytes) -> Iterator[Span]:
        for value, start in self._places(data):
            end = start + len(value)
            within_a_word = _GOES_ON.match(data, start) or _GOES_ON.match(data, end)
            if len(value) >= _WHOLE_WORD_BELOW or not within_a_word:
                yield Span(start, end, self.kinds[value])

    def _places(self, data: bytes) -> Iterator[tuple[bytes, int]]:
        for value in self._searched:
            start = data.find(value)
            while start >= 0:
                yield value, start
                start = data.find(value, start + len(value))
        for word in _WORD.finditer(data) if self._by_word else ():
            for value, offset in self._by_word.get(word[1], ()):
                if word.start() >= offset and data.startswith(value, word.start() - offset):
                    yield value, word.start() - offset
