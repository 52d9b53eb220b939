"""Approval in a review's own words. Only an import may pass on these."""

import re

from reviewtui.core.formats.quoting import spoken
from reviewtui.core.formats.verdicts import NO, YES

_LABEL = (
    r"^[\W_]{0,12}(?:(?:final|overall|review|総合|最終)[ _]?)?"
    r"(?:verdict|(?<=review )(?:result|status)|decision|recommendation|assessment"
    r"|判定|結論)[\W_]{1,16}"
)
_APPROVAL = re.compile(
    rf"{_LABEL}(?:{YES})(?![A-Za-z])|^[#*✅👍 ]{{0,8}}(?:lgtm\b|approved?[*.!✅👍 ]{{0,8}}$)",
    re.I | re.M,
)
_REJECTION = re.compile(
    rf"{_LABEL}(?:{NO})(?![A-Za-z])|\b(?:request[ _]changes|changes[ _]re(?:quested|quired)"
    r"|do not (?:merge|ship)|no-ship|not approved)\b|要修正|不合格",
    re.I | re.M,
)
_FAULTS = r"(?:issues?|bugs?|problems?|findings?|defects?|regressions?|concerns?)"
_ALL_CLEAR = re.compile(
    rf"\b(?:found|see|identified) no (?:[\w,-]+ ){{0,4}}{_FAULTS}"
    rf"|\bno (?:[\w,-]+ ){{0,4}}{_FAULTS} (?:were |was |are )?(?:found|identified|detected|evident)"
    rf"|^\W{{0,8}}no (?:(?:actionable|material|new) )?{_FAULTS}[^\w\n]{{0,4}}$"
    rf"|\b(?:did not|didn.t|do not|don.t) (?:find|identify|see|spot) (?:[\w,-]+ ){{0,6}}{_FAULTS}"
    r"|\blooks good to me\b"
    r"|(?:問題|指摘)(?:点|事項)?[はも]?(?:特に)?(?:ありません|なし|見つかりません|見当たりません)",
    re.I | re.M,
)
_FAILURE = re.compile(
    r"\b(?:sorry|apologi[sz]e|unable to|(?:could|can) ?(?:not|n.t|.t) (?:be )?"
    r"(?:review|access|read|complete|open|inspect|see)|interrupted|timed out|(?:usage|rate) limit"
    r"|not reviewed|so far|no (?:diff|changes|files) (?:to|was|were|found|provided))"
    r"|^\W{0,4}(?:error|fatal|traceback)\b|申し訳|できません|中断",
    re.I | re.M,
)
_RESERVATION = re.compile(
    r"\b(?:but|however|except|although|other than|apart from|aside from|otherwise|must|should"
    r"|(?:cannot|can.t|not) (?:say|claim|confirm|mean)|whether|unless|until|would"
    r"|needs? to|if|no (?:other|further|critical|major|serious|high|blocking)\w*)\b"
    r"|重大な|ただし|しかし|以外|ですが|ますが|んが|必要|べき|言えません|場合",
    re.I,
)
_CONDITION = re.compile(
    rf"{_LABEL}(?:{YES})[^\n.]{{0,12}}?(?<![a-z])(?:after|once|if|pending|provided|subject to"
    r"|conditional\w*|with[ _-](?:\w+ )?(?:concerns|changes|conditions|fixes|reservations))"
    r"(?![a-z])|条件付き?(?:で?承認|合格)",
    re.I | re.M,
)
_SERIOUS = re.compile(
    r"\b(?:critical|major|blocker|(?:high|medium)[ -](?:severity|priority)|must(?: be)? fix"
    r"|before merg)|重大|致命",
    re.I,
)
_CLEARED = re.compile(
    r"\b(?:no|none|not|non|nothing|without|zero|0|(?<!be )(?:fixed|resolved|addressed|closed))\b"
    r"|解消|解決|済|なし|ない|ません",
    re.I,
)


def approves(text: str) -> bool:
    """Whether prose without a verdict line gives its approval in so many words."""
    return bool(_APPROVAL.search(spoken(text))) and not _objects(text)


def states_verdict(line: str) -> bool:
    return bool(re.match(rf"{_LABEL}\w", line, re.I))


def rejects(text: str) -> bool:
    return bool(_REJECTION.search(text))


def _objects(text: str) -> bool:
    """A rejection, a condition, or talk of something serious that is not said to be gone."""
    sentences = (one for one in re.split(r"\.\s|。|\n(?=\W)", text) if len(one) > 40)
    serious = any(_SERIOUS.search(one) and not _CLEARED.search(one) for one in sentences)
    return serious or rejects(text) or bool(_CONDITION.search(text))


def all_clear(text: str) -> bool:
    """Whether prose in which no finding was read also says, unreservedly, that there is none."""
    if _FAILURE.search(text) or _objects(text):
        return False
    own = spoken(text)
    if re.search(_LABEL + f"(?:{YES})(?![A-Za-z])", own, re.I | re.M):
        return True
    return bool(_ALL_CLEAR.search(own) or _APPROVAL.search(own)) and not _RESERVATION.search(text)
