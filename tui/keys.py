"""Which key is whose: the defaults, a user's own, and how a key is shown."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from textual.events import Key
from textual.keys import Keys, format_key

from reviewtui.core.config.values import nearest
from reviewtui.core.errors import UserError
from reviewtui.tui.actions import HEADINGS, Action, Table, by_name

Handlers = dict[str, Callable[[], object]]  # by command
_STEPS = {"down": 1, "up": -1, "last": 10**9, "first": -(10**9)}
_NAMED = {each.value for each in Keys}
_SHORT = {"space": "spc", "pagedown": "pgdn", "pageup": "pgup"}


def shown(key: str) -> str:
    return _SHORT.get(key) or format_key(key).replace("ctrl+", "^")


def _is_key(key: str) -> bool:
    *modifiers, base = key.split("+") if len(key) > 1 else [key]
    known = base in _NAMED or len(format_key(base)) == 1
    return known and set(modifiers) <= {"ctrl", "shift", "alt", "meta", "super"}


def _parsed(name: str, text: str) -> list[str]:
    keys = [key.strip() for key in text.split(",")]
    if not all(keys):
        raise UserError("bad_config", f"[keys] `{name}` needs a key; a comma is `comma`.")
    if odd := next((key for key in keys if not _is_key(key)), None):
        advice = "Write such as `x`, `f2` or `ctrl+n`."
        raise UserError("bad_config", f"[keys] `{odd}` is no key. {advice}")
    return [shown(key) for key in keys]


class Keymap:
    """A key that the user gives to a command is theirs, whichever default had it."""

    def __init__(self, tables: Iterable[Table], remapped: Mapping[str, str]) -> None:
        self.table: dict[str, list[Action]] = {heading: [] for heading in HEADINGS}
        for table in tables:
            for heading, actions in table.items():
                self.table.setdefault(heading, []).extend(actions)
        self.actions = names = by_name(self.table)
        owners: dict[str, str] = {}
        for name, text in remapped.items():
            if name not in names:
                hint = nearest(name, names) or f" The commands are: {', '.join(names)}."
                raise UserError("bad_config", f"[keys] names no command `{name}`.{hint}")
            for key in _parsed(name, text):
                if (owner := owners.setdefault(key, name)) != name:
                    twice = f"[keys] gives `{key}` to both `{owner}` and `{name}`."
                    raise UserError("bad_config", f"{twice} Move one of them.")
        self.keys: dict[str, list[str]] = {}  # as they are shown
        for name, action in names.items():
            wanted = _parsed(name, remapped.get(name, action.keys))
            self.keys[name] = [key for key in wanted if owners.get(key, name) == name]
        self.taken = {key for keys in self.keys.values() for key in keys}

    def key(self, command: str) -> str:
        """The way to a command with no key of its own is the palette."""
        return (self.keys[command] or self.keys["palette"] or ["·"])[0]

    def command(self, event: Key, among: Iterable[str]) -> str | None:
        """The first of these that has the key. Enter and Escape can always leave a dialog."""
        pressed = {shown(event.key), None if "+" in event.key else event.character}
        usual = {"enter": "open", "escape": "back"}.get(event.key)
        return next((name for name in among if pressed.intersection(self.keys[name])), usual)


def moves(step: Callable[[int], object], turn: Callable[[int], object]) -> Handlers:
    """The commands that move, for something that can step by lines and turn by pages."""
    steps: Handlers = {name: partial(step, by) for name, by in _STEPS.items()}
    return steps | {"page_down": partial(turn, 1), "page_up": partial(turn, -1)}
