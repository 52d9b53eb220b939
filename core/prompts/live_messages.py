"""The frame of a message to a live session. The hook imports this, so it stays light."""

PREFIX = "[msg-review]"
REQUEST_MARK = "REVIEWTUI_REQUEST:"
LONGEST = 1500  # characters: a message is shown in the session's pane, and stays in its context
NUDGE = "reviewtui has a message for this session. Say ok and end your turn to receive it."
LIST_YOUR_FILES = (
    "The user may be editing other files meanwhile. So end your message with a list of every "
    "file that you yourself changed, made or deleted for this, one a line: `CHANGED: path`. "
    "If there is none, write `CHANGED: none`."
)

# What a message waits for.
VERDICT, ANSWER, NOTHING = "verdict", "answer", "nothing"
# A request to edit files becomes due when the session can take it. The worker then takes a
# snapshot, and only after that does it wait for an ANSWER and go out.
EDIT, EDIT_DUE = "edit", "edit due"


def header(kind: str, review_id: str, number: int) -> str:
    return f"{PREFIX} {kind} review_id={review_id} round={number}"


def where(checkout: str) -> str:
    """A session can move to another worktree at any time, also while its message waits."""
    return f"The files are in {checkout}. Work there, even if you are in another worktree now."


def wait_command(review_id: str, number: int) -> str:
    return f"reviewtui wait {review_id[:8]} --until-round {number}"


def go_on_waiting(review_id: str, number: int) -> str:
    return (
        f"{PREFIX} Review {review_id[:8]} is under way. Wait for it with this command, and do what "
        f"it prints:\n{wait_command(review_id, number)}"
    )


def read_header(text: str) -> tuple[str, str, int] | None:
    """The kind, review id and round on a message's first line."""
    first = text.lstrip().partition("\n")[0].strip("`* \r")
    match first.split(maxsplit=4):
        case [prefix, kind, review, number] if prefix == PREFIX:
            review_id, digits = review.removeprefix("review_id="), number.removeprefix("round=")
            if review != review_id != "" and number != digits and digits.isdecimal():
                return kind, review_id, int(digits[:9])
    return None


def without_header(text: str) -> str:
    return text.lstrip().partition("\n")[2].lstrip("\r\n") if read_header(text) else text


def has_verdict_line(text: str) -> bool:
    """Only a sign that a message is meant as a review; the reader decides what it says."""
    fenced = False
    for line in text.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and line.strip("* \t\r").startswith("REVIEW_RESULT:"):
            return True
    return False


def request_in(text: str) -> str | None:
    """The request that a sandboxed session put on the last line of its message."""
    last = text.rstrip("`\n\r ").rpartition("\n")[2].strip("` ")
    return last[len(REQUEST_MARK) :].strip() if last.startswith(REQUEST_MARK) else None
