"""Which findings of two reviewers are about one cause, from the words that they share.

Two findings pair when each is the other's closest, by the cosine of their weighted words. That
puts look-alikes together too, so a pair may be shown as one but must never hide a finding.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from reviewtui.core.review.matching.words import FILLER, stems
from reviewtui.core.review.model.claim import Claim

_ALIKE = 0.34  # the least cosine of a pair
_HALVING = 50  # findings this many lines apart count as half as alike
_COMMON = 100  # a word in more findings than this tells none apart, and is slow to follow
_LENGTH = 2000  # a finding has stated its cause within this many characters
_COMPOUND = r"(?a)\b(?=\w*?[a-z](?:_\w|[A-Z]))\w+"


def same_causes(new: Sequence[Claim], known: Sequence[Claim]) -> dict[int, int]:
    """For each of `new` that has one, the index of its counterpart in `known`; none is used twice.

    Give each side whole, since a finding is weighed against the others beside it.
    """
    closest_known: dict[int, tuple[float, int]] = {}
    closest_new: dict[int, tuple[float, int]] = {}
    for one, other, cosine in _cosines(new, known):
        score = cosine * _nearness(new[one], known[other])
        if score >= _ALIKE:
            # The indexes are negated so that the earlier of two equals wins.
            closest_known[one] = max(closest_known.get(one, (0, 0)), (score, -other))
            closest_new[other] = max(closest_new.get(other, (0, 0)), (score, -one))
    return {
        one: -other for one, (_, other) in closest_known.items() if closest_new[-other][1] == -one
    }


def _cosines(new: Sequence[Claim], known: Sequence[Claim]) -> Iterator[tuple[int, int, float]]:
    """The indexes and the cosine of every two findings whose words are alike enough."""
    if not (new and known):
        return
    ours, theirs = [_terms(claim) for claim in new], [_terms(claim) for claim in known]
    # A word that one reviewer uses in many findings says little. The sides are counted apart,
    # or in a short review the very words that make a pair would look common.
    spread = _spread(ours) | _spread(theirs)
    users: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    for other, terms in enumerate(theirs):
        for term, weight in _weights(terms, spread).items():
            if spread[term] <= _COMMON:
                users[term].append((other, weight))
    for one, terms in enumerate(ours):
        cosines: defaultdict[int, float] = defaultdict(float)
        for term, weight in _weights(terms, spread).items():
            for other, their_weight in users[term]:
                cosines[other] += weight * their_weight
        yield from ((one, other, cosine) for other, cosine in cosines.items() if cosine >= _ALIKE)


def _spread(findings: Sequence[Counter[str]]) -> Counter[str]:
    return Counter(term for terms in findings for term in terms)


def _weights(terms: Counter[str], spread: Counter[str]) -> dict[str, float]:
    weights = {term: (1 + math.log(n)) / math.sqrt(spread[term]) for term, n in terms.items()}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def _nearness(one: Claim, other: Claim) -> float:
    """From 0 to 1. The same words far away are more likely about a second instance."""
    if not (one.file and other.file):
        return 1
    if one.file != other.file:
        return 0
    if not (one.line and other.line):
        return 1
    gap = max(one.line - (other.end_line or other.line), other.line - (one.end_line or one.line), 0)
    return _HALVING / (_HALVING + gap)


def _terms(claim: Claim) -> Counter[str]:
    text = unicodedata.normalize("NFKC", f"{claim.title}\n{claim.body}"[:_LENGTH])
    # An identifier counts whole as well as by its parts.
    terms = Counter(name.lower() for name in re.findall(_COMPOUND, text))
    terms.update(stems(text, FILLER, overlapping=True))
    return terms
