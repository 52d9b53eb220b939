"""Placing a finding by the code that its evidence quotes.

A reviewer reads a diff, which has no line numbers, so its quotes are surer than its counting.
"""

import re

from reviewtui.core.review.model.claim import Claim

SHORTEST_PART = 12  # characters; a shorter part of a line may match by chance
_BLOCK = re.compile(r"(?s)(`{3,})[^\n`]*\n(.*?)\n[ \t]*\1")
_SPAN = re.compile(r"`([^`]+)`")
_NUMBER = re.compile(r"^\s*\d+[:|\t]")


def at_evidence(claim: Claim, lines: list[str]) -> Claim:
    """Only a quote that opens the evidence counts, and only if the file has it exactly once."""
    # A patch, a posted comment and a tool's report count their lines themselves.
    if claim.line is None or claim.edits or claim.posting or claim.quoted or not claim.evidence:
        return claim
    code = [(number, text) for number, line in enumerate(lines, 1) if (text := _plain(line))]
    readings = _readings(_opening_quote(claim.evidence.strip()))
    places = next(filter(None, (_places(each, code) for each in readings)), [])
    if len(places) != 1:
        return claim
    (first, last), end = places[0], claim.end_line or claim.line
    cited = _plain(" ".join(lines[claim.line - 1 : end]))
    # Evidence may show a caller, while the line is where the fault is to be fixed.
    named = _SPAN.findall(f"{claim.title}\n{_BLOCK.sub('', claim.evidence)}")
    is_borne_out = any(re.search(rf"(?<!\w){re.escape(_plain(n))}(?!\w)", cited) for n in named)
    if (first <= end and claim.line <= last) or (cited and is_borne_out):
        return claim
    moved = f"The reviewer cited line {claim.line}, but this code is at line {first}."
    return claim._replace(
        line=first, end_line=last if last > first else None, evidence=f"{claim.evidence}\n{moved}"
    )


def _plain(line: str) -> str:
    return " ".join(line.split())


def _opening_quote(evidence: str) -> str:
    if block := _BLOCK.match(evidence):
        return block[2]
    span = _SPAN.match(evidence)
    return span[1] if span else evidence


def _readings(quote: str) -> list[list[str]]:
    """Its lines as they are, as lines of a diff, and as numbered lines."""
    rows = quote.split("\n")
    of_diff = [row.removeprefix("+") for row in rows if not row.startswith(("-", "@@"))]
    unnumbered = [_NUMBER.sub("", row) for row in rows]
    return [list(filter(None, map(_plain, each))) for each in (rows, of_diff, unnumbered)]


def _places(quote: list[str], code: list[tuple[int, str]]) -> list[tuple[int, int]]:
    """The first and last line of each place that has the quote."""
    if len(quote) == 1:
        holding = [(number, text) for number, text in code if quote[0] in text]
        is_telling = len(quote[0]) >= SHORTEST_PART or quote[0] in dict(holding).values()
        return [(number, number) for number, _ in holding] if is_telling else []
    texts = [text for _, text in code]
    return [
        (code[at][0], code[at + len(quote) - 1][0])
        for at, text in enumerate(texts)
        if quote and text == quote[0] and texts[at : at + len(quote)] == quote
    ]
