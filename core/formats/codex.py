"""Codex's review, as text and as JSON."""

import re
from textwrap import dedent

from reviewtui.core.formats import limits
from reviewtui.core.formats.freeform.json_finding import record_claim
from reviewtui.core.formats.json_values import dig, string
from reviewtui.core.formats.place import split_place
from reviewtui.core.formats.severity import UNRATED, take_rating
from reviewtui.core.formats.verdicts import conclude, verdict_word
from reviewtui.core.review.model.claim import Claim, Reading

_CODEX_HEADING = re.compile(r"^[#* ]{0,8}(?:Full review comments|Review comment):\**[ \t]*$", re.M)
_CODEX_ITEM = re.compile(r"- (?:\[[ x]\] )?(.{1,1000}) (?:—|–|--) `?(.{1,1000}:\d+(?:-\d+)?)`?\s*")


def read_codex(text: str) -> Reading | None:
    """Bullets of `[P1] Title — path:1-2` under Codex's heading. A log may hold them twice."""
    headings = list(_CODEX_HEADING.finditer(text))
    if not headings:
        return None
    items: list[tuple[re.Match[str], list[str]]] = []
    body: list[str] | None = None
    for line in text[headings[0].end() :].split("\n"):
        if item := _CODEX_ITEM.fullmatch(line):
            body = []
            items.append((item, body))
            limits.check_findings(len(items) // 2)
        elif line.startswith("- [P"):
            return None  # not quite this layout, and the general reader loses nothing
        elif body is not None and (not line or line[0].isspace()):
            body.append(line)
        else:
            body = None
    claims = list(dict.fromkeys(_codex_claim(item, lines) for item, lines in items))
    summary = text[: headings[0].start()].strip().rpartition("\n\n")[2]
    return conclude("findings", claims, summary.rpartition("\ncodex\n")[2]) if claims else None


def read_codex_json(value: object) -> Reading | None:
    verdict = verdict_word(string(dig(value, "overall_correctness")))
    listed = dig(value, "findings")
    if not (verdict and isinstance(listed, list)):
        return None
    limits.check_findings(len(listed))
    claims = [record_claim(item, UNRATED) for item in listed]
    return conclude(verdict, claims, string(dig(value, "overall_explanation")))


def _codex_claim(item: re.Match[str], body: list[str]) -> Claim:
    rating, title = take_rating(item[1]) if item[1].startswith("[") else (None, item[1])
    text = dedent("\n".join(body)).strip()
    return split_place(item[2]).claim(rating or UNRATED, title or item[1], text)
