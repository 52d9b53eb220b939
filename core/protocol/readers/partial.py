"""The findings in a reply that broke off. Only whole ones in our own JSON count."""

import json
from collections.abc import Iterator

from reviewtui.core.protocol.readers.reply import read_reply
from reviewtui.core.review.claims import Claim

_LONGEST = 1 << 20
_MOST_FALSE_STARTS = 500


def read_partial(text: str) -> tuple[Claim, ...]:
    found = [each for each in _objects(text[-_LONGEST:]) if "severity" in each and "title" in each]
    reply = json.dumps({"verdict": "findings", "findings": found})
    return tuple(dict.fromkeys(read_reply(reply).claims)) if found else ()


def _objects(text: str) -> Iterator[dict[str, object]]:
    decoder, at, false_starts = json.JSONDecoder(), 0, 0
    while (at := text.find("{", at)) >= 0 and false_starts < _MOST_FALSE_STARTS:
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            at, false_starts = at + 1, false_starts + 1
            continue
        listed = value.get("findings")
        yield from (
            (each for each in listed if isinstance(each, dict))
            if isinstance(listed, list)
            else [value]
        )
