"""What an action is, and the dashboard's own, which work in every view.

The keys, the key bar, the help, the palette and the commands are made from such tables. The
command line reads this one at every start, so it imports neither Textual nor the rules.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from reviewtui.core.review.model.finding import Finding


class Action(NamedTuple):
    id: str  # its name under [keys], and its command's name
    keys: str
    label: str
    help: str
    rule: str = ""  # a key of `decisions.ON_FINDINGS`; on a review, a function of `api.actions`
    command: tuple[str, str] | None = None  # its description and example
    # The rest is for actions on findings.
    asks: str = ""  # the title of the prompt that takes its note first
    moves_on: bool = False  # the cursor then goes to the next finding that needs a person
    bar: Literal["", "first", "later"] = ""  # where the key bar has it, if its rule accepts it
    label_for: Callable[[Finding], str] | None = None  # empty: the bar leaves it out
    alone: bool = False  # on a row of several findings, it is for the one that the row shows
    anywhere: bool = False  # it needs no finding under the cursor


Table = Mapping[str, Sequence[Action]]  # by their heading in the help
HEADINGS = ("Decide", "Ask", "Review", "Move", "Changes", "View")  # any other comes after these


def by_name(table: Table) -> dict[str, Action]:
    return {action.id: action for actions in table.values() for action in actions}


KEYS: Table = {
    "Ask": (
        Action("edit_note", "ctrl+g", "editor", "In a note: write it in your editor"),
        Action("copy", "Y", "copy", "Copy what is shown"),
        Action("copy_message", "L", "message", "Copy a commit message"),
    ),
    "Review": (
        Action(
            "submit", "n", "next round", "Report back: re-review, or end", "submit",
            ("close the round: re-review, or end", ""),
        ),
        Action("submit_note", "ctrl+n", "next round…", "Re-review, with a note for the reviewer"),
        Action("resume", "c", "continue", "Continue a held review", "resume"),
        Action("end", "E", "end", "End a held review", "end"),
        Action("retry", "t", "retry", "Try again what failed", "retry"),
        Action("retry_at_reset", "W", "at reset", "Retry when the limit resets", "retry_at_reset"),
        Action("hand_over", "H", "hand over", "Hand over to another agent"),
        Action("wake", "w", "wake", "Wake the live session again", "wake"),
        Action("cancel", "x", "cancel", "Cancel the review (press twice)", "cancel"),
        Action("start", "N", "new review", "Start a review"),
        Action("import_pr", "I", "import", "Import the branch's pull request"),
        Action("publish", "B", "publish", "Answer the pull request's threads"),
    ),
    "Move": (
        Action("down", "j,down", "down", "Down"),
        Action("up", "k,up", "up", "Up"),
        Action("first", "g,home", "first", "To the top"),
        Action("last", "G,end", "last", "To the bottom"),
        Action("page_down", "J,pagedown", "scroll", "Scroll the text down"),
        Action("page_up", "K,pageup", "scroll up", "Scroll the text up"),
        Action("open", "enter", "open", "Open in full; raw text in a thread"),
        Action("back", "escape", "back", "Go back"),
    ),
    "View": (
        Action("theme", "T", "theme", "Switch between light and dark"),
        Action("palette", "colon,ctrl+p", "commands", "Open the command palette"),
        Action("help", "question_mark", "help", "Show the keys and symbols"),
        Action("quit", "q,ctrl+c", "quit", "Quit; work under way goes on"),
    ),
}  # fmt: skip
OWN = by_name(KEYS)
