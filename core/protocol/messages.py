"""The frame of a message to a live session. The hook imports this, so it stays light."""

import re

PREFIX = "[msg-review]"
REQUEST_MARK = "REVIEWTUI_REQUEST:"
NUDGE = "reviewtui has a message for this session. Say ok and end your turn to receive it."

# What a message waits for.
VERDICT, ANSWER, NOTHING = "verdict", "answer", "nothing"


def header(kind: str, review_id: str, number: int) -> str:
    return f"{PREFIX} {kind} review_id={review_id} round={number}"


def read_header(text: str) -> tuple[str, str, int] | None:
    """The kind, review id and round on a message's first line."""
    first = text.lstrip().partition("\n")[0].strip("`* \r")
    if not first.startswith(PREFIX):
        return None
    found = re.fullmatch(r"\s+(\S+)\s+review_id=(\S+)\s+round=(\d{1,9})", first[len(PREFIX) :])
    return (found[1], found[2], int(found[3])) if found else None


def has_verdict_line(text: str) -> bool:
    """Only a sign that a message is meant as a review; the reader decides what it says."""
    return any(line.strip("* \t\r").startswith("REVIEW_RESULT:") for line in text.split("\n"))


def request_in(text: str) -> str | None:
    """The request that a sandboxed session put on the last line of its message."""
    last = text.rstrip("`\n\r ").rpartition("\n")[2].strip("` ")
    return last[len(REQUEST_MARK) :].strip() if last.startswith(REQUEST_MARK) else None
