"""The fixed text layouts of particular tools: Codex's review, and CodeRabbit's plain output."""

import re
from itertools import pairwise
from textwrap import dedent

from reviewtui.core.protocol.readers import limits
from reviewtui.core.protocol.readers.freeform.json_finding import record_claim
from reviewtui.core.protocol.readers.place import line_range, split_place
from reviewtui.core.protocol.readers.severity import UNRATED, rate, take_rating
from reviewtui.core.protocol.readers.values import dig, string, title_from
from reviewtui.core.protocol.readers.verdicts import conclude, verdict_word
from reviewtui.core.review.claims import Claim, Reading

_CODEX_HEADING = re.compile(r"^[#* ]{0,8}(?:Full review comments|Review comment):\**[ \t]*$", re.M)
_CODEX_ITEM = re.compile(r"- (?:\[[ x]\] )?(.{1,1000}) (?:—|–|--) `?(.{1,1000}:\d+(?:-\d+)?)`?\s*")
_RABBIT_RECORD = re.compile(r"^File: (.+)\n+(?:Line:(.*)\n+)?Type: (.+)$", re.M)
_RABBIT_END = re.compile(r"^Review completed?\b.*", re.M)
_RABBIT_PART = re.compile(r"^(Comment|Prompt for AI Agents?):[ \t]*", re.M)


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
    rating, place = rating or UNRATED, split_place(item[2])
    return Claim(
        rating.severity,
        title or item[1],
        dedent("\n".join(body)).strip(),
        place.file,
        place.line,
        place.end_line,
        rating.label,
    )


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
    # The prompt opens with a stock instruction and the location, which make a poor title.
    gist = re.sub(
        r"\A(?:Verify each finding.*\s+)?(?:In \S+ (?:around|at) lines? [\d\sto-]+[,:] )?",
        "",
        prompt,
    )
    kind = record[3].strip()
    lines = line_range(record[2] or "")
    rating = rate(kind) if "nit" in kind else UNRATED
    return Claim(
        rating.severity,
        title_from(comment or gist) or kind.replace("_", " "),
        comment or prompt,
        record[1].strip(),
        lines.line,
        lines.end_line,
        label=rating.label,
        category=kind,
        suggestion=prompt if comment else "",
    )
