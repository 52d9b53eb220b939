"""A usage limit that a client reports in place of an answer, or after a part of one, and exits 0.

An answer may well be about limits, so only a closing line that begins as a notice does counts.
"""

import re
from datetime import datetime

from reviewtui.core.agents import limits
from reviewtui.core.agents.base import Answer
from reviewtui.core.prompts.schemas import json_object
from reviewtui.core.review.model.events import Failure

_NOTICE = re.compile(
    r"(?:[^\w\s*#>`\"'|-]{1,2} ?)?"
    r"(?:(?:\[?[\w-]+ )?(?:error|fatal)[]:].*"
    r"|you(?:['’]ve| have)? (?:hit|reached|exceeded) your .*"
    r"|(?:you(?:['’]re| are)|your \w+ is) out of .*"
    r"|(?:your )?credit balance is too low.*"
    r"|(?:(?:http )?429:? too many requests|(?:(?:your|claude|codex|ai|api|usage|rate|spend\w*"
    r"|session|daily|weekly|monthly|\d+-hour) ){0,4}(?:limit|quota) (?:reached|exceeded))"
    r"(?:\s*[.,:;!|·∙•(—–-].*| for .*)?)",
    re.IGNORECASE,
)
_VERDICT = re.compile(r'REVIEW_RESULT|"verdict"')
_CLOSING_LINES = 4  # a notice may go on with the time of the reset, or an address


def heeded(agent: str, answer: Answer) -> Answer:
    """The answer as the failure that it is, if it ends in a notice."""
    if answer.failure or not (limit := failure(agent, answer.text)):
        return answer
    return answer._replace(failure=limit)


def failure(agent: str, text: str) -> Failure | None:
    envelope = json_object(text)
    for said in _messages(envelope) if envelope else [text]:
        if notice := split(said)[1]:
            return limits.failure(agent, notice[:600], datetime.now().astimezone())
    return None


def split(text: str) -> tuple[str, str]:
    """What came before the closing notice, and the notice. That is empty if there is none."""
    lines = text.rstrip().split("\n")
    closing = [n for n, line in enumerate(lines) if line.strip()][-_CLOSING_LINES:]
    for n in closing:
        line, rest = lines[n].rstrip(), " ".join(" ".join(lines[n:]).split())
        is_last_word = not has_verdict(rest) and "```" not in rest
        if is_last_word and _NOTICE.fullmatch(line[:1000]) and limits.is_limit(line):
            return "\n".join(lines[:n]), rest
    return text, ""


def has_verdict(text: str) -> bool:
    return bool(_VERDICT.search(text))


def _messages(envelope: dict[str, object]) -> list[str]:
    """Where a client that answers in JSON puts such a notice."""
    error = envelope.get("error")
    parts = error.values() if isinstance(error, dict) else [error]
    said = [envelope.get(key) for key in ("result", "response", "message")]
    if not envelope.get("findings"):
        said.append(envelope.get("summary"))
    return [
        *(f"Error: {each}" for each in parts if isinstance(each, str)),
        *(each for each in said if isinstance(each, str)),
    ]
