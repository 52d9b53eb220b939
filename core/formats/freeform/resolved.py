"""What a later round says of an earlier finding: dealt with, or still standing."""

import re

_DONE = "resolved|fixed|addressed"
_DONE_JA = "(?:解決|解消|修正|改修|対応|対処|反映)"
_OPEN = re.compile(
    rf"\b(?:not|never|partially|partly)[ _-](?:yet |fully |been ){{0,2}}(?:{_DONE})\b"
    r"|\b(?:un(?:resolved|addressed|fixed)|reopened)(?=[\s*]{0,3}(?:$|[\]).:(|—–]))"
    r"|\b(?:still|remains)[ _](?:open|present|unresolved)\b"
    rf"|未{_DONE_JA}|(?:一部|部分的?に?){_DONE_JA}|{_DONE_JA}(?:され|し)て(?:いません|いない)",
    re.I,
)
# "Fixed" also describes sizes and seeds, so the word must stand apart as a label does.
_SETTLED = re.compile(
    r"(?:^|[\[(（【—–→:：✅|]|\s-|\*\*|\s(?:now|been)(?= ))[\s*]{0,4}"
    rf"(?:now |already |fully |confirmed |verified )?(?:{_DONE}|withdrawn|^closed$|false positive"
    r"|not applicable|not an? (?:issue|bug|problem)|won.t fix"
    r"|(?-i:PASS|OK|DONE|CLOSED|SAFE)|解消|撤回|問題なし)"
    r"[\s*✅]{0,4}(?:$|[\])）】.;。:：—–(（|]|-\s|(?:in|at|by) [`\[]|in [0-9a-f]{7}|\d{4}-)"
    r"|^\W{0,4}(?:✅|✓|✔|👍|~~)|已修复|[:—–] (?:resolved|addressed|withdrawn),"
    rf"|{_DONE_JA}(?:済み?(?:です)?(?:$|[\s*。:：(（)）\]】])|完了(?:$|[*)）\]】]))"
    r"|解消(?:(?:を?確認)?(?:\*\*|[:：])|を?確認しました|(?:され|し)(?:ました|ています))"
    r"|^[\W_]{0,4}(?:good|praise|positive|strength|良い点)[*\s]{0,3}[:：\]】]",
    re.I,
)
_CONTRAST = re.compile(
    r"\b(?:still|but|however|except)\b|ただし|しかし|[すた]が|一[部方]|残|新た", re.I
)
_PRAISE = re.compile(r"\W*(?:excellent|good|great|strong|solid|clean|nice|well)[ -](?!up|to)", re.I)
_SENTENCE_END = re.compile(r"(?<=\.[\s*])|(?<=。)")


def is_open(text: str) -> bool:
    """Whether `text` says in so many words that an earlier finding stands."""
    return bool(_OPEN.search(text[:400]))


def is_pending(status: str) -> bool:
    """Under "Status", one word is enough to say so."""
    return bool(re.match(r"\W*(?:open|pending|to ?do|保留)", status, re.I))


def is_settled(text: str) -> bool:
    """Whether a first line or a status reports a point, unreservedly, as dealt with or as fine."""
    sentences = _SENTENCE_END.split(text[:400], maxsplit=3)
    if not _SETTLED.search("".join(sentences[:2])):
        return False
    return not (is_open(text) or _CONTRAST.search("".join(sentences[:3])))


def is_praise(title: str) -> bool:
    """Whether a note's title is a compliment, as under "Informational" many are."""
    return bool(_PRAISE.match(title)) and not _CONTRAST.search(title)


def is_status(text: str) -> bool:
    """Whether `text` says that a finding stands, and nothing about what it is."""
    return is_open(text) and not re.search(r"\w{3}", _OPEN.sub("", text))
