"""What a reply concludes: its verdict line or verdict field."""

import re
from collections.abc import Sequence
from typing import Literal

from reviewtui.core.formats import limits
from reviewtui.core.formats.quoting import fenced, shown
from reviewtui.core.review.model.claim import Claim, Reading, Verdict

VERDICT_LINE = re.compile(
    r"\s*+(?:#{1,6} )?(?:<\w+>)?[*_]{0,2}REVIEW_RESULT[*_]{0,2}\s?[:：][*_\s]{0,4}"
    r"(approved|findings|incomplete)(?:(?<=incomplete)\W.*|[*_]{0,2}(?:</\w+>)?\s*)",
    re.I,
)

YES = (
    r"approved?|lgtm|pass(?:ed)?|clean|ok|accept(?:ed)?|patch is correct|ship(?: it)?"
    r"|ready to merge|no[ _-](?:issues|findings)|承認|合格|問題なし|指摘なし"
)
NO = (
    r"findings|needs?[ _-](?:attention|changes|work|fix(?:es)?|revision)|request(?:ed)?[ _-]changes"
    r"|changes[ _-](?:requested|required|needed)|reject(?:ed)?|fail(?:ed)?|block(?:ed)?|revise"
    r"|patch is incorrect|not[ _-](?:approved|ready)|no[ -]go|要修正|不合格|不承認|差し戻し|却下"
)


def conclude(verdict: Verdict | None, claims: Sequence[Claim], summary: str = "") -> Reading:
    """The reading of a review that was understood, so that no claims does mean none."""
    limits.check_findings(len(claims))
    if verdict == "approved" and claims:
        return Reading("approved_with_findings", verdict, tuple(claims), summary)
    found = bool(claims) or verdict == "findings"
    return Reading("findings" if found else "clean", verdict, tuple(claims), summary)


def tool_report(claims: Sequence[Claim], failures: Sequence[str] = ()) -> Reading:
    """What a tool's run gives. One that failed in any part keeps its findings and never passes."""
    reading = conclude("findings" if claims or failures else "approved", claims)
    why = " ".join(dict.fromkeys(failures)).strip()
    why = why and f"Mend the cause, run the tool again and import its new report. It said: {why}"
    return reading._replace(complete=not failures, not_examined=why, paths_from="folder")


def amended(reading: Reading, verdict: Verdict | None, claims: Sequence[Claim]) -> Reading:
    """`reading` concluded anew. A review that is not complete approves nothing."""
    outcome = conclude(verdict, claims).outcome if reading.complete else "findings"
    return reading._replace(outcome=outcome, verdict=verdict, claims=tuple(claims))


def verdict_word(word: str) -> Verdict | None:
    """What the value of a verdict field says."""
    word = word.strip()
    if re.fullmatch(rf"(?:{YES})(?:[ _-]with[ _-]\w+)?\.?", word, re.I):
        return "approved"
    return "findings" if re.fullmatch(rf"(?:{NO})\.?", word, re.I) else None


def stated_verdict(text: str) -> Verdict | Literal["incomplete"] | None:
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
        if said[number] == "incomplete":
            return "incomplete"
        if said[number] == "findings":
            # Both verdicts side by side are the request's contract, echoed.
            if said.get(number + 1) != "approved":
                return "findings"
        elif number not in doubtful and all(
            said.get(beside, "approved") == "approved" for beside in (number - 1, number + 1)
        ):
            return "approved"
    return None
