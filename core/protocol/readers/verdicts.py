"""What a reply concludes: its verdict line, or failing that its own words."""

import re
from collections.abc import Sequence

from reviewtui.core.protocol.readers import limits
from reviewtui.core.protocol.readers.quoting import fenced, shown, spoken
from reviewtui.core.review.claims import Claim, Reading, Verdict

VERDICT_LINE = re.compile(
    r"\s*+(?:#{1,6} )?(?:<\w+>)?[*_]{0,2}REVIEW_RESULT[*_]{0,2}\s?[:：][*_\s]{0,4}"
    r"(approved|findings)[*_]{0,2}(?:</\w+>)?\s*",
    re.I,
)

_YES = (
    r"approved?|lgtm|pass(?:ed)?|clean|ok|accept(?:ed)?|patch is correct|ship(?: it)?"
    r"|ready to merge|no[ _-](?:issues|findings)|承認|合格|問題なし|指摘なし"
)
_NO = (
    r"findings|needs?[ _-](?:attention|changes|work|fix(?:es)?|revision)|request(?:ed)?[ _-]changes"
    r"|changes[ _-](?:requested|required|needed)|reject(?:ed)?|fail(?:ed)?|block(?:ed)?|revise"
    r"|patch is incorrect|not[ _-](?:approved|ready)|no[ -]go|要修正|不合格|不承認|差し戻し|却下"
)
_LABEL = (
    r"^[\W_]{0,12}(?:(?:final|overall|review|総合|最終)[ _]?)?"
    r"(?:verdict|(?<=review )(?:result|status)|decision|recommendation|assessment"
    r"|判定|結論)[\W_]{1,16}"
)
_APPROVAL = re.compile(
    rf"{_LABEL}(?:{_YES})(?![A-Za-z])|^[#*✅👍 ]{{0,8}}(?:lgtm\b|approved?[*.!✅👍 ]{{0,8}}$)",
    re.I | re.M,
)
_REJECTION = re.compile(
    rf"{_LABEL}(?:{_NO})(?![A-Za-z])|\b(?:request[ _]changes|changes[ _]re(?:quested|quired)"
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
    rf"{_LABEL}(?:{_YES})[^\n.]{{0,12}}?(?<![a-z])(?:after|once|if|pending|provided|subject to"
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


def conclude(
    verdict: Verdict | None,
    claims: Sequence[Claim],
    summary: str = "",
    examined: str = "",
    not_examined: str = "",
) -> Reading:
    """The reading of a review that was understood, so that no claims does mean none."""
    limits.check_findings(len(claims))
    if verdict == "approved" and claims:
        return Reading(
            "approved_with_findings", verdict, tuple(claims), summary, examined, not_examined
        )
    found = bool(claims) or verdict == "findings"
    return Reading(
        "findings" if found else "clean", verdict, tuple(claims), summary, examined, not_examined
    )


def verdict_word(word: str) -> Verdict | None:
    """What the value of a verdict field says."""
    word = word.strip()
    if re.fullmatch(rf"(?:{_YES})(?:[ _-]with[ _-]\w+)?\.?", word, re.I):
        return "approved"
    return "findings" if re.fullmatch(rf"(?:{_NO})\.?", word, re.I) else None


def stated_verdict(text: str) -> Verdict | None:
    """The last verdict line that is the reviewer's own."""
    if "review_result" not in text.lower():
        return None
    lines = text.split("\n")
    said = {
        n: found[1].lower()
        for n, line in enumerate(lines)
        if (found := VERDICT_LINE.fullmatch(line))
    }
    code = {n for first, last in fenced(lines) if last for n in range(first, last)}
    # Where it is in doubt whose words they are, only a pass is too risky to believe.
    doubtful = shown(lines)
    for number in reversed(said):
        if number in code:
            continue
        if said[number] == "findings":
            # Both verdicts side by side are the request's contract, echoed.
            if said.get(number + 1) != "approved":
                return "findings"
        elif number not in doubtful and "findings" not in map(said.get, (number - 1, number + 1)):
            return "approved"
    return None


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
    if re.search(_LABEL + f"(?:{_YES})(?![A-Za-z])", own, re.I | re.M):
        return True
    return bool(_ALL_CLEAR.search(own) or _APPROVAL.search(own)) and not _RESERVATION.search(text)
