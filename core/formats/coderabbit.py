"""CodeRabbit's plain output."""

import re
from itertools import pairwise

from reviewtui.core.formats import limits
from reviewtui.core.formats.json_values import title_from
from reviewtui.core.formats.place import line_range
from reviewtui.core.formats.severity import UNRATED, rate
from reviewtui.core.formats.verdicts import conclude
from reviewtui.core.review.model.claim import Claim, Reading

_RABBIT_RECORD = re.compile(r"^File: (.+)\n+(?:Line:(.*)\n+)?Type: (.+)$", re.M)
_RABBIT_END = re.compile(r"^Review completed?\b.*", re.M)
# A prompt opens with a stock instruction and the location, which make a poor title.
INSTRUCTION = re.compile(
    r"\A(?:(?s:.{0,600}?\s)??In \S.{0,300}? (?:around|at|on) lines? "
    r"(?P<lines>\d[\d\sto–-]{0,30})[,:]\s|Verify each finding.*\n\s*)?"
)
_RABBIT_PART = re.compile(r"^(Comment|Prompt for AI Agents?):[ \t]*", re.M)


def read_coderabbit(text: str) -> Reading | None:
    """Records are found by their labels alone, as this output leaves fences unbalanced."""
    found = list(_RABBIT_RECORD.finditer(text))
    started = re.search(r"^Starting CodeRabbit review", text, re.M)
    if not started and not (found and re.search(r"^={10,}\n+File: ", text, re.M)):
        return None
    limits.check_findings(len(found))
    bounds = pairwise([*(record.start() for record in found), len(text)])
    claims = [
        _rabbit_claim(record, text[record.end() : end])
        for record, (_, end) in zip(found, bounds, strict=True)
    ]
    ending = _RABBIT_END.search(text, found[-1].end() if found else 0)
    if ending and not claims and re.search(r"[1-9]\d{0,9} finding", ending[0]):
        return None
    if ending:
        return conclude("findings" if claims else "approved", claims)
    return Reading("cut_off", claims=tuple(claims)) if claims else None


def _rabbit_claim(record: re.Match[str], text: str) -> Claim:
    text = re.split(r"(?m)^(?:={10,}$|Review completed?\b)", text, maxsplit=1)[0]
    before, *pieces = _RABBIT_PART.split(text)
    parts = {name[0]: part.strip() for name, part in zip(pieces[::2], pieces[1::2], strict=True)}
    comment, prompt = parts.get("C") or before.strip(), parts.get("P", "")
    gist = INSTRUCTION.sub("", prompt)
    kind = record[3].strip()
    place = line_range(record[2] or "")._replace(file=record[1].strip())
    rating = rate(kind) if "nit" in kind else UNRATED
    title = title_from(comment or gist) or kind.replace("_", " ")
    claim = place.claim(rating, title, comment or prompt)
    return claim._replace(category=kind, suggestion=prompt if comment else "")
