"""Reviewers' words and colours for how bad a finding is."""

import re
from functools import lru_cache
from typing import NamedTuple

from reviewtui.core.review.model.claim import Severity

_SCALE: dict[Severity, str] = {
    "critical": "critical|crit|high|highest|blocker|blocking|severe|fatal|urgent|must fix|must"
    "|p0|p1|致命的|致命|重大|緊急|最重要|必須|高|クリティカル|ブロッカー|严重",
    "major": "major|medium|med|moderate|important|significant|warning|warn|error|should fix"
    "|should|p2|重要|警告|中程度|中|要修正|メジャー",
    "minor": "minor|low|lowest|nit|nits|nitpick|imo|trivial|info|informational|note|suggestion"
    "|optional|cosmetic|non blocking|non critical|nice to have|consider|p3|p4"
    "|軽微|軽度|低|提案|改善提案|推奨|任意|情報|参考|マイナー|建议",
    "unclassified": "unclassified",
}
_WORDS = {word: severity for severity, words in _SCALE.items() for word in words.split("|")}
_SQUEEZED = {word.replace(" ", ""): severity for word, severity in _WORDS.items()}
_COLOURS: dict[str, Severity] = {
    **dict.fromkeys("🔴🟥🚨⛔🛑", "critical"),
    **dict.fromkeys("🟡🟠🟨🟧", "major"),
    **dict.fromkeys("🟢🔵🟩🟦⚪💡", "minor"),
}
# These also open ordinary sentences and remarks, so they need brackets, a colour or capitals.
_EVERYDAY = {"note", "info", "error", "warning", "warn", "must", "should", "consider", "optional"}
_EVERYDAY |= {"suggestion", "参考", "情報", "提案", "推奨", "改善提案"}

COLOUR = f"[{''.join(_COLOURS)}]"
_LONGEST_FIRST = sorted((word for word in _WORDS if len(word) > 1), key=len, reverse=True)
_ANY = "|".join(word.replace(" ", "[ _-]?") for word in _LONGEST_FIRST)
# 高 and 中 are also parts of other words, and 重要度 is the scale's name.
# Case is turned off for it: folding so wide a range would take most of this module's import.
_KANJI = r"(?-i:(?:(?<![一-鿿])|(?<=度))[高中低](?=優|[^一-鿿ぁ-ん]|$))"
WORD = rf"(?<![A-Za-z0-9])(?:{_ANY}|{_KANJI})(?![A-Za-z0-9度])"
_NOUN = r"(?:severity|priority|risk|issue|bug|finding|重要度|重大度|深刻度|優先度)"
_RATED = rf"(?:{_NOUN}[*\s:：=]{{0,5}})?(?P<word>{WORD})(?:[-/]{WORD})?(?:[ -]?{_NOUN})?"
_COLOUR = re.compile(COLOUR)
_WORD = re.compile(WORD, re.I)
_SYMBOLS = r"[\s*_\u2190-\u2bff\ufe0f\U0001f300-\U0001faff]{0,12}"
_TAG = re.compile(
    rf"[\[(（【]{_SYMBOLS}{_RATED}\**(?:\s?[,/|·:、／—–-]?\s[^\[\]()（）【】]{{1,40}}?"
    rf"|[,/|:、／・][^\[\]()（）【】]{{1,40}}?)?[\])）】](?!\()",
    re.I,
)
_LEAD = re.compile(
    rf"{_SYMBOLS}`?{_RATED}(?:[ -]?#?\d{{1,3}}\b)?`?"
    r"(?P<stop>\s?\*\*|\s?[:：|｜·—–]|\s-\s|\.\s|\s?[(（\[]|\s`|\s*$)?",
    re.I,
)
_TAIL = re.compile(rf"(?:[—–|·]|\s-|{COLOUR}){_SYMBOLS}{_RATED}[\s*]{{0,4}}$", re.I)
_BETWEEN = re.compile(rf"(?:[—–|·]|\s-|(?<=[\d`]):)\s\**{_RATED}\**(?=\s?[—–|·:]|\s-\s)", re.I)
_INLINE = re.compile(
    rf"\**(?:severity|重要度|重大度|深刻度)[*\s]{{0,3}}[:：]{_SYMBOLS}{_RATED}\**", re.I
)
_CODE = re.compile(r"(`[^`\[(.]{0,11}`)|`[^`]*`")  # a short plain span may be a label
_TALLY = re.compile(
    rf"{WORD}|\b(?:{_NOUN}s?|total|none|found|and|suggestions)\b|件|なし|合計", re.I
)
_NO_RATING = re.compile(
    r"(?:high|medium|low)[ -](?:level|confidence|value|effort|quality)|critical paths?", re.I
)
_JOINED = re.compile(r"(?:issues|bugs|findings|problems|指摘|問題点?) ?(?:and |[&/と・])", re.I)
_LEVELS: dict[str, Severity] = {
    "error": "critical",
    "warning": "major",
    "note": "minor",
    **dict.fromkeys(("info", "information", "remark", "style", "convention", "refactor"), "minor"),
}
_HEAD = 600


class Rating(NamedTuple):
    severity: Severity
    label: str


UNRATED = Rating("unclassified", "")


def rate(label: str) -> Rating:
    """The rating in text that is known to be one: a field, a cell or a section's name."""
    label = label[:_HEAD].strip(" \t*`")
    if word := _WORD.search(label):
        negated = re.search(r"(?:\bnot |\bnon[ -]?|非)$", label[: word.start()], re.I)
        return Rating("minor", label) if negated else _rating(word[0])
    if colour := _COLOUR.search(label):
        return Rating(_COLOURS[colour[0]], colour[0])
    return Rating("unclassified", label[:40])


def analyser_level(word: str) -> Rating:
    return Rating(_LEVELS[word.lower()], word) if word.lower() in _LEVELS else rate(word)


def section_rating(heading: str) -> Rating | None:
    heading = _NO_RATING.sub("", heading[:_HEAD])
    rating = rate(re.sub(r"(?i)\b(nit|nitpick|blocker|warning|suggestion)s\b", r"\1", heading))
    # "Bugs and suggestions" are not all minor.
    mixed = rating.label.lower() in _EVERYDAY and _JOINED.search(heading)
    everyday = mixed or rating.label.lower() in ("error", "note", "情報")
    return None if rating.severity == "unclassified" or everyday else rating


def is_tally(text: str) -> bool:
    """Whether `text` holds only ratings and counts."""
    return len(text) < 200 and not re.search(r"[^\W\d_]", _TALLY.sub("", text))


def is_legend(text: str) -> bool:
    """Whether `text` explains the scale, or counts findings along it."""
    text = text[:_HEAD]
    if re.match(rf"[^\w=＝]*+(?:{WORD}[^\w=＝]*+)?[=＝]", text, re.I):
        return True
    marks = re.findall(
        rf"{COLOUR}|\bP[0-3]\b|\b(?:critical|high|major|medium|minor|low)\b", text, re.I
    )
    levels = len({rate(mark).severity for mark in marks})
    if re.match(r"\W*(?:\w+ )?(?:legend|scale|key|凡例)\W*[:：]", text, re.I):
        return levels > 1
    counted = len(re.findall(r"\b\d+\b", text)) >= levels > 1
    words = len(re.findall(r"[^\W\d]+", _TALLY.sub("", text)))
    return (counted and words < 4) or (levels > 2 and words < 10)


@lru_cache(maxsize=1024)
def take_rating(line: str) -> tuple[Rating | None, str]:
    """The rating that marks a finding's first line, and the line without it."""
    head = line[:_HEAD]
    masked = _CODE.sub(lambda code: code[1] or "\x00" * len(code[0]), head)
    colour = _COLOUR.search(masked)
    found = _marker(masked, colour)
    if found:
        rest = line[: found.start()] + " " + line[found.end() :]
        if found.re is _LEAD and (found["stop"] or "").endswith(("`", "(", "（", "[")):
            rest = line[found.end() - 1 :]
        return _rating(found["word"]), _COLOUR.sub("", rest, 1).strip()
    if colour and not re.search(r"[^\W\d]{2}", masked[: colour.start()]):
        return rate(colour[0]), _COLOUR.sub("", line, 1).strip()
    return None, line


def _marker(head: str, colour: re.Match[str] | None) -> re.Match[str] | None:
    """A word outranks a colour, but only where it is set off as a label."""
    if lead := _LEAD.match(head):
        word = lead["word"]
        shouted = word.isupper() and not head.startswith("-", lead.end())
        coloured = colour is not None and colour.start() < lead.start("word")
        everyday = word.lower() in _EVERYDAY
        if everyday and lead["stop"] is not None and (coloured or _bold_warning(head, word)):
            return lead
        if not everyday and (lead["stop"] is not None or shouted or (coloured and word.islower())):
            return lead
    for tag in _TAG.finditer(head):
        opens = not re.search(r"[^\W\d]{3}", head[: tag.start()])
        attached = re.match(r"\w", head[tag.start() - 1 : tag.start()], re.A)
        exact = len(tag[0]) - len(tag["word"]) <= 14 or tag["word"].isupper()
        closes = not head[tag.end() :].strip(" *.:") or head.startswith("**", tag.end())
        everyday = tag["word"].lower() in _EVERYDAY and tag[0][0] in "(（"
        everyday = everyday and not (closes and tag["word"].isascii() and tag["word"].isupper())
        adjective = re.fullmatch(r"\([a-z]+ (?!severity|priority|risk)[a-z]+s\)", tag[0])
        if opens or (not (attached or everyday or adjective) and (exact or closes)):
            return tag
    if colour and (beside := _LEAD.match(head, colour.start())):
        return beside if beside["stop"] is not None or beside["word"].islower() else None
    found = _INLINE.search(head) or _TAIL.search(head) or _BETWEEN.search(head)
    return None if found and found["word"] == "Note" else found


def _bold_warning(head: str, word: str) -> bool:
    """A bare `WARNING:` is a program's log line; a bold one is a reviewer's."""
    return head.startswith("**") and word.lower() in ("warning", "must", "should")


def _rating(word: str) -> Rating:
    return Rating(_SQUEEZED.get(re.sub("[ _-]", "", word.casefold()), "unclassified"), word)
