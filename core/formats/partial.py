"""The findings in a reply that broke off, in JSON or in prose."""

import json
from collections.abc import Iterator

from reviewtui.core.errors import UserError
from reviewtui.core.formats.json_values import records
from reviewtui.core.formats.reply import read_reply
from reviewtui.core.review.model.claim import Claim

_LONGEST = 1 << 20
_MOST_FALSE_STARTS = 500


def read_partial(text: str) -> tuple[Claim, ...]:
    text = text[-_LONGEST:]
    found = [each for each in _objects(text) if "severity" in each and "title" in each]
    reply = json.dumps({"verdict": "findings", "findings": found})
    whole = read_reply(reply).claims if found else ()
    titles = {claim.title for claim in whole}
    return tuple(dict.fromkeys([*whole, *(c for c in _in_prose(text) if c.title not in titles)]))


def _in_prose(text: str) -> list[Claim]:
    """What has neither a severity nor a place is the reviewer thinking aloud."""
    try:
        claims = read_reply(text).claims
    except UserError:  # too large to be a review
        return []
    return [each for each in claims if each.file or each.severity != "unclassified"]


def _objects(text: str) -> Iterator[dict[str, object]]:
    decoder, at, false_starts = json.JSONDecoder(), 0, 0
    while (at := text.find("{", at)) >= 0 and false_starts < _MOST_FALSE_STARTS:
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            at, false_starts = at + 1, false_starts + 1
            continue
        listed = value.get("findings")
        yield from records(listed) if isinstance(listed, list) else [value]
