"""The words of a finding, in English and Japanese, as both matchers compare them."""

import re
from collections.abc import Iterator
from functools import lru_cache

FILLER = (
    "a|an|the|is|are|was|be|been|being|it|its|this|that|these|of|in|on|at|to|for|from|by|with|as|and"
    "|or|but|so|if|when|which|can|could|may|might|will|would|should|must|do|does|has|have|not|no"
    "|there|here|into|than|then|also|any|because"
)
# Patterns are compiled on first use: every command imports this module.
_WORD = (
    r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[ァ-ヺー]{2,}|[一-鿿]+"
    r"|[^\W\d_\x00-\x7f\u3040-\u30ff一-鿿]+"
)
_ENDING = r"(?<=\w{3})(?:ations?|ions?|ing|ie[sd]|e[sd]?|(?:al)?ly|y|(?<!s)s)$"
_DOUBLED = r"(?<=\w{3})(?:(?<=(\w))\1|y)$"


def stems(text: str, filler: str, overlapping: bool) -> Iterator[str]:
    """Words in lower case and without their endings. Kanji have no spaces, so they go in pairs."""
    for word in map(str.lower, re.findall(_WORD, text)):
        if not "一" <= word[0] <= "鿿":
            yield from _stem(word, filler)
        elif overlapping:
            yield from (word[start : start + 2] for start in range(max(1, len(word) - 1)))
        else:
            yield from re.findall("..?", word.removesuffix("時") or word)


@lru_cache(maxsize=16384)
def _stem(word: str, filler: str) -> tuple[str, ...]:
    """A filler has none."""
    return () if re.fullmatch(filler, word) else (re.sub(_DOUBLED, "", re.sub(_ENDING, "", word)),)
