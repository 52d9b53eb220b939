"""Findings that bots put in a review's body or a pull request's comment, where no thread is.

Entries are found by their labels alone, as these bodies leave fences unbalanced. A section says
how many it holds, so one whose layout has changed is kept whole and never reads as empty.
"""

import re
from collections.abc import Iterator
from html import unescape
from urllib.parse import unquote

from reviewtui.core.formats import limits
from reviewtui.core.formats.github.comment import Comment, comment_claim, read_comment
from reviewtui.core.formats.github.markup import shown_text
from reviewtui.core.formats.place import place_at
from reviewtui.core.formats.severity import rate
from reviewtui.core.review.model.claim import Claim

_SECTION = re.compile(
    r"^(?P<quote>(?: {0,3}> ?)*+) *+(?P<fold>(?:<details>)?<summary>)?(?(fold)|(?:#{1,6} |\*\*))"
    r"(?:<[^<>\n]{1,200}>|[^\w\n<]){0,20}+(?P<name>Outside diff range(?: and nitpick)? comments"
    r"|(?:Nitpick|Duplicate|Critical|Major|Minor|Other|Suppressed) comments"
    r"|Comments (?:failed to post|suppressed due to low confidence))"
    r"(?: \((?P<count>\d{1,5})\)|: (?P<after>\d{1,5})).*",
    re.M,
)
_FOLD = re.compile(r"<(/?)details\b")
_SECTION_END = re.compile(r"^(?:#{1,3} \S|- \*\*Files reviewed)", re.M)
_LINES = r"(?P<line>\d{1,9})(?:-L?(?P<end>\d{1,9}))?"
_ENTRY = re.compile(
    # CodeRabbit names a file, then gives each entry's lines. Copilot gives both at once.
    r"^ *+(?:(?:<details> *+)?<summary>(?P<group>[^<>\n]{1,1000}?)"
    r"(?:-\d{1,9}-\d{1,9})? \(\d{1,5}\)</summary>"
    rf"|(?:(?:Line range hint )?`|\*\*(?P<file>[^*\n]{{1,1000}}):){_LINES}"
    r"(?(file)\*\*:?\s*+(?:[*-] )?|`: *+))",
    re.M,
)
_CODEX_ENTRY = re.compile(
    r"^(?:https?://\S{1,300}?/blob/[0-9a-f]{7,64}/(?P<file>[^\s#?]++)(?:\?plain=1)?"
    rf"(?:#L{_LINES})? *+\n\s*+)?(?P<badge>\*\*(?:<sub>)*+!\[P\d Badge)",
    re.M,
)
_RATED_SECTIONS = ("Nitpick", "Critical", "Major", "Minor")


def findings_in_body(body: str) -> list[Claim]:
    """Their lines count in the commit that was reviewed. None has a ready patch.

    Prose around the bots' lists, and a person's summary, give no finding.
    """
    text = body.replace("\r\n", "\n")
    sections = list(_SECTION.finditer(text))
    ends = [*(section.start() for section in sections[1:]), len(text)]
    claims = [
        claim
        for section, end in zip(sections, ends, strict=False)
        for claim in _section(section, text[section.end() : end])
    ]
    if "Codex Review" in text:
        claims += _codex(text)
    limits.check_findings(len(claims))
    return claims


def _section(heading: re.Match[str], text: str) -> list[Claim]:
    name, count = heading["name"], int(heading["count"] or heading["after"])
    if heading["quote"]:
        text = re.sub(r"(?m)^(?: {0,3}> ?)+", "", text)
    text = text[: _end_of(text, folded=bool(heading["fold"]))]
    kind = name.partition(" ")[0]
    claims = [
        claim._replace(category=claim.category or name)
        for claim in _entries(text, kind if kind in _RATED_SECTIONS else "")
    ]
    if len(claims) >= count:
        return claims
    title = f"{name}: {count - len(claims)} of {count} could not be read"
    return [*claims, Claim("unclassified", title, shown_text(text), category=name)]


def _end_of(text: str, folded: bool) -> int:
    depth, end = 1, len(text)
    for tag in _FOLD.finditer(text):
        depth += -1 if tag[1] else 1
        if not depth:
            end = text.rfind("<", 0, tag.end())
            break
    if folded:
        return end
    # Copilot quotes code, which may have headings of its own.
    outside = re.sub(r"(?ms)^```.*?^```", lambda code: " " * len(code[0]), text[:end])
    return after.start() if (after := _SECTION_END.search(outside)) else end


def _entries(text: str, default_label: str) -> Iterator[Claim]:
    group = None
    for mark, words in _cut(text, list(_ENTRY.finditer(text))):
        if mark["group"]:
            group = unescape(mark["group"])
        elif mark["file"] or group:
            comment = read_comment(words)
            if default_label and not comment.rating.label:
                comment = comment._replace(rating=rate(default_label))
            yield _placed(comment, mark["file"] or group, mark)


def _codex(text: str) -> Iterator[Claim]:
    for mark, words in _cut(text, list(_CODEX_ENTRY.finditer(text))):
        file = mark["file"] and unquote(mark["file"])
        yield _placed(read_comment(mark["badge"] + words), file, mark)


def _cut(text: str, marks: list[re.Match[str]]) -> Iterator[tuple[re.Match[str], str]]:
    """Each mark with the words up to the next, less the rule that parts them."""
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    for mark, end in zip(marks, ends, strict=False):
        yield mark, text[mark.end() : end].rstrip().removesuffix("\n---")


def _placed(comment: Comment, file: str | None, mark: re.Match[str]) -> Claim:
    _, line, end, _ = place_at(file, mark)
    claim = comment_claim(comment, file, line, end)
    return claim._replace(edits=())
