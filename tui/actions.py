"""The action table: all that a person can do, with its rule, key, command and help.

The keys, the key bar, the help, the palette and the commands on findings are made from it. The
command line reads it at every start, so it imports neither Textual nor the rules.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from reviewtui.core.review.model.finding import Finding


class Action(NamedTuple):
    id: str  # its name under [keys], and its command's name
    keys: str
    label: str
    help: str
    rule: str = ""  # a key of `decisions.ON_FINDINGS`
    command: tuple[str, str] | None = None  # its description and example
    asks: str = ""  # the title of the prompt that takes its note first
    moves_on: bool = False  # the cursor then goes to the next finding that needs a person
    bar: Literal["", "first", "later"] = ""  # where the key bar has it, if its rule accepts it
    label_for: Callable[[Finding], str] | None = None  # empty: the bar leaves it out
    alone: bool = False  # on a row of several findings, it is for the one that the row shows
    gives_way: bool = False  # added since the first release, so a user's [keys] may hold its key


def _undoing(finding: Finding) -> str:
    return "drop" if finding.state == "flagged" else "undo fix" if finding.applied else "reopen"


def _undecided(label: str) -> Callable[[Finding], str]:
    return lambda finding: label * (finding.state in ("open", "excluded"))


GROUPS = {
    "Decide": (
        Action(
            "fix", "f", "fix", "Have it fixed and checked", "fix",
            ("have findings fixed, and the fixes checked", '1 3 --note "keep the API"'),
            moves_on=True, bar="first",
        ),
        Action(
            "skip", "s", "skip", "Skip it", "skip",
            ("leave findings as they are", '2 --note "goes away next week"'),
            moves_on=True, bar="first", label_for=_undecided("skip"),
        ),
        Action(
            "refute", "r", "refute", "Rebut it, and get a ruling", "refute",
            ("send a rebuttal and get a ruling", '2 --note "the caller locks"'),
            moves_on=True, bar="first", label_for=_undecided("refute"),
        ),
        Action(
            "follow", "full_stop", "follow", "Do as the author advises", "follow",
            ("do as the author advises", "1 2 3"), moves_on=True, bar="first", gives_way=True,
        ),
        Action(
            "preview", "P", "preview", "Make the fix and show it first", "preview",
            bar="later", alone=True, gives_way=True,
        ),
        Action("alternative", "m", "other fix", "Pick another way to fix it", gives_way=True),
        Action(
            "done", "d", "done", "Say that you have fixed it yourself", "done",
            ("say that you have fixed findings yourself", "1"),
            moves_on=True, bar="later", label_for=_undecided("done"), gives_way=True,
        ),
        Action(
            "fix_note", "F", "fix…", "Fix it, with a note", "fix",
            asks="Fix {}, with this note for the author:", moves_on=True,
        ),
        Action(
            "skip_note", "S", "skip…", "Skip it, with a note", "skip",
            asks="Skip {}, because (it is remembered):", moves_on=True,
        ),
        Action(
            "refute_note", "R", "refute…", "Rebut it in your own words", "refute",
            asks="Refute {}. Your rebuttal:", moves_on=True,
        ),
        Action(
            "overrule", "O", "overrule", "Refute it on your word alone", "overrule",
            asks="Overrule the reviewer on {}, because:", moves_on=True, bar="later",
            label_for=lambda finding: "overrule" * (finding.history[-1].act == "restate"),
        ),
        Action(
            "edit", "e", "edit", "Fix it in your editor", bar="later",
            label_for=lambda finding: _undecided("edit")(finding) * bool(finding.anchor.source),
        ),
        Action(
            "keep", "y", "keep", "Keep a flagged fix", "keep",
            ("keep a flagged fix", '1 --note "the caller had to change too"'),
            asks="Keep the flagged fix of {}, because:", moves_on=True, bar="first",
        ),
        Action("undo_last", "u", "undo", "Undo the last decision", "take_back"),
        Action(
            "undo", "U", "undo this", "Undo this one, or drop its fix", "undo",
            ("take back a fix or a decision", "1"), bar="first", label_for=_undoing,
        ),
        Action(
            "redo", "ctrl+r", "redo", "Bring back the fix that an undo removed", "redo",
            ("bring back what an undo removed", "1"), bar="first", gives_way=True,
        ),
        Action("mark", "space", "mark", "Mark it, to decide several"),
        Action("group", "equals_sign", "group", "Join the marked findings", gives_way=True),
        Action(
            "ungroup", "minus", "ungroup", "Split its group up", "part",
            ("take findings out of their groups", "4"), gives_way=True,
        ),
        Action("add", "plus", "add", "Add a finding of your own here", gives_way=True),
        Action("fix_admitted", "A", "fix all", "Fix all that the gate admits"),
        Action("skip_minor", "M", "skip minor", "Skip all minor findings"),
    ),
    "Ask": (
        Action(
            "ask", "a", "ask", "Ask the reviewer about it", "ask",
            asks="Ask the reviewer about {}:", bar="later", alone=True,
        ),
        Action(
            "advise", "ctrl+a", "advise", "Ask the author for advice", "advise",
            ("get the author's advice on open findings", ""), gives_way=True,
        ),
        Action("verify", "v", "skeptic", "Have a skeptic test it", "verify", bar="later"),
        Action("split", "p", "split", "Split unread text into findings", "split", bar="first"),
        Action("copy", "Y", "copy", "Copy what is shown"),
        Action("copy_message", "L", "message", "Copy a commit message", gives_way=True),
    ),
    "Review": (
        Action("submit", "n", "next round", "Report back: re-review, or end"),
        Action("resume", "c", "continue", "Continue a held review"),
        Action("end", "E", "end", "End a held review"),
        Action("retry", "t", "retry", "Try again what failed"),
        Action("retry_at_reset", "W", "at reset", "Retry when the limit resets", gives_way=True),
        Action("hand_over", "H", "hand over", "Hand over to another agent", gives_way=True),
        Action("wake", "w", "wake", "Wake the live session again"),
        Action("cancel", "x", "cancel", "Cancel the review (press twice)"),
        Action("start", "N", "new review", "Start a review"),
        Action("import_pr", "I", "import", "Import the branch's pull request", gives_way=True),
        Action("publish", "B", "publish", "Answer the pull request's threads", gives_way=True),
    ),
    "Move": (
        Action("down", "j,down", "down", "Down"),
        Action("up", "k,up", "up", "Up"),
        Action("next_open", "tab", "next open", "To the next open finding"),
        Action("first", "g,home", "first", "To the top"),
        Action("last", "G,end", "last", "To the bottom"),
        Action("page_down", "J,pagedown", "scroll", "Scroll the text down"),
        Action("page_up", "K,pageup", "scroll up", "Scroll the text up"),
        Action("open", "enter", "open", "Open in full; raw text in a thread"),
        Action("back", "escape", "back", "Go back"),
    ),
    "Changes": (
        Action("scope", "h", "scope", "Show all, this round, or one fix", gives_way=True),
        Action("next_hunk", "right_square_bracket", "hunk", "To the next hunk", gives_way=True),
        Action("last_hunk", "left_square_bracket", "hunk", "To the hunk before", gives_way=True),
        Action("next_file", "right_curly_bracket", "file", "To the next file", gives_way=True),
        Action("last_file", "left_curly_bracket", "file", "To the file before", gives_way=True),
        Action("next_match", "asterisk", "match", "To the next match", gives_way=True),
        Action("more_context", "z", "context", "Show more lines around", gives_way=True),
        Action("less_context", "Z", "less", "Show fewer lines around", gives_way=True),
    ),
    "View": (
        Action("findings", "1", "findings", "Show the findings"),
        Action("summary", "2", "summary", "Show rounds and the report"),
        Action("thread", "3", "thread", "Show the messages"),
        Action("changes", "4", "changes", "Show the change itself", gives_way=True),
        Action("reviews", "b", "reviews", "Show all reviews"),
        Action("search", "slash", "search", "Search the findings or the change"),
        Action("filter", "i", "filter", "Change the filter"),
        Action("sort", "o", "sort", "Change the order"),
        Action("theme", "T", "theme", "Switch between light and dark"),
        Action("palette", "colon,ctrl+p", "commands", "Open the command palette"),
        Action("help", "question_mark", "help", "Show the keys and symbols"),
        Action("quit", "q,ctrl+c", "quit", "Quit; work under way goes on"),
    ),
}  # fmt: skip
ACTIONS = {each.id: each for group in GROUPS.values() for each in group}
COMMANDS = {each.id: each.command for each in ACTIONS.values() if each.command}
