"""Every command of the dashboard, once: its keys, and its words for the bar, help and palette."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.binding import Binding
from textual.keys import Keys, format_key

from reviewtui.core.config.values import nearest
from reviewtui.core.errors import UserError


class Command(NamedTuple):
    id: str
    keys: str
    label: str
    help: str
    gives_way: bool = False  # added since the first release, so a user's [keys] may hold its key


GROUPS = {
    "Decide": (
        Command("fix", "f", "fix", "Have it fixed and checked"),
        Command("skip", "s", "skip", "Skip it"),
        Command("refute", "r", "refute", "Rebut it, and get a ruling"),
        Command("fix_note", "F", "fix…", "Fix it, with a note"),
        Command("skip_note", "S", "skip…", "Skip it, with a note"),
        Command("refute_note", "R", "refute…", "Rebut it in your own words"),
        Command("overrule", "O", "overrule", "Refute it on your word alone"),
        Command("edit", "e", "edit", "Fix it in your editor"),
        Command("keep", "y", "keep", "Keep a flagged fix"),
        Command("undo_last", "u", "undo", "Undo the last decision"),
        Command("undo", "U", "undo this", "Undo this one, or drop its fix"),
        Command("redo", "ctrl+r", "redo", "Bring back the fix that an undo removed", True),
        Command("mark", "space", "mark", "Mark it, to decide several"),
        Command("fix_admitted", "A", "fix all", "Fix all that the gate admits"),
        Command("skip_minor", "M", "skip minor", "Skip all minor findings"),
    ),
    "Ask": (
        Command("ask", "a", "ask", "Ask the reviewer about it"),
        Command("verify", "v", "skeptic", "Have a skeptic test it"),
        Command("split", "p", "split", "Split unread text into findings"),
        Command("copy", "Y", "copy", "Copy what is shown"),
    ),
    "Review": (
        Command("submit", "n", "next round", "Report back: re-review, or end"),
        Command("resume", "c", "continue", "Continue a held review"),
        Command("end", "E", "end", "End a held review"),
        Command("retry", "t", "retry", "Try again what failed"),
        Command("wake", "w", "wake", "Wake the live session again"),
        Command("cancel", "x", "cancel", "Cancel the review (press twice)"),
        Command("start", "N", "new review", "Start a review"),
    ),
    "Move": (
        Command("down", "j,down", "down", "Down"),
        Command("up", "k,up", "up", "Up"),
        Command("next_open", "tab", "next open", "To the next open finding"),
        Command("first", "g,home", "first", "To the top"),
        Command("last", "G,end", "last", "To the bottom"),
        Command("page_down", "J,pagedown", "scroll", "Scroll the text down"),
        Command("page_up", "K,pageup", "scroll up", "Scroll the text up"),
        Command("open", "enter", "open", "Open in full; raw text in a thread"),
        Command("back", "escape", "back", "Go back"),
    ),
    "View": (
        Command("findings", "1", "findings", "Show the findings"),
        Command("summary", "2", "summary", "Show rounds and the report"),
        Command("thread", "3", "thread", "Show the messages"),
        Command("reviews", "b", "reviews", "Show all reviews"),
        Command("search", "slash", "search", "Search the findings"),
        Command("filter", "i", "filter", "Change the filter"),
        Command("sort", "o", "sort", "Change the order"),
        Command("theme", "T", "theme", "Switch between light and dark"),
        Command("palette", "colon,ctrl+p", "commands", "Open the command palette"),
        Command("help", "question_mark", "help", "Show the keys and symbols"),
        Command("quit", "q,ctrl+c", "quit", "Quit; work under way goes on"),
    ),
}
COMMANDS = {each.id: each for group in GROUPS.values() for each in group}
_SHORT = {"space": "spc", "pagedown": "pgdn", "pageup": "pgup"}


def bindings() -> list[Binding]:
    # Priority, so that a key is acted on before the next is read, however quickly they come.
    return [
        Binding(each.keys, f"do('{each.id}')", each.label, False, None, True, each.help, each.id)
        for each in COMMANDS.values()
    ]


def shown(key: str) -> str:
    return _SHORT.get(key) or format_key(key).replace("ctrl+", "^")


def _is_key(key: str) -> bool:
    *modifiers, base = key.split("+") if len(key) > 1 else [key]
    known = base in {each.value for each in Keys} or len(format_key(base)) == 1
    return known and set(modifiers) <= {"ctrl", "shift", "alt", "meta", "super"}


def with_remapped(remapped: Mapping[str, str]) -> dict[str, list[str]]:
    """Each command's keys as they are shown. A mapping that would lose a command is refused.

    Only a command that gives way can be left with no key, and the palette still has it.
    """
    for name in remapped.keys() - COMMANDS.keys():
        hint = nearest(name, COMMANDS) or f" The commands are: {', '.join(COMMANDS)}."
        raise UserError("bad_config", f"[keys] names no command `{name}`.{hint}")
    owners: dict[str, str] = {}
    found: dict[str, list[str]] = {}
    for each in COMMANDS.values():
        keys = [key.strip() for key in remapped.get(each.id, each.keys).split(",")]
        if not all(keys):
            raise UserError("bad_config", f"[keys] `{each.id}` needs a key; a comma is `comma`.")
        if odd := next((key for key in keys if not _is_key(key)), None):
            raise UserError(
                "bad_config", f"[keys] `{odd}` is no key. Write such as `x`, `f2` or `ctrl+n`."
            )
        found[each.id] = [shown(key) for key in keys]
    yielding = {each.id for each in COMMANDS.values() if each.gives_way} - remapped.keys()
    for name in sorted(found, key=lambda name: name in yielding):
        if name in yielding:
            found[name] = [key for key in found[name] if key not in owners]
        for key in found[name]:
            if (owner := owners.setdefault(key, name)) != name:
                raise UserError(
                    "bad_config",
                    f"[keys] gives `{key}` to both `{owner}` and `{name}`. Move one of them.",
                )
    return found
