"""Escape and the key after it, when the two arrive together.

A terminal sends Alt and a key as those same two bytes, and tmux joins them over half a second.
Textual would read them as one key, such as `ctrl+right` or `¡`, or would drop the Escape.
"""

from collections.abc import Container
from typing import NamedTuple

from textual._ansi_sequences import ANSI_SEQUENCES_KEYS
from textual.events import Key

from reviewtui.tui.input_method import key_of
from reviewtui.tui.keys import shown

_PAIR = "escape+"
_WHILE_TYPING = {"b": "ctrl+left", "f": "ctrl+right", "d": "alt+delete", "\r": "ctrl+j"}


class _Pair(NamedTuple):
    value: str  # what Textual takes for the key's name


def keep_pairs() -> None:
    """Have Textual report each pair as it came. `[` and `O` also begin the arrow keys."""
    seconds = {*map(chr, range(32, 127)), "\r"} - {"[", "O"}
    pairs = {f"\x1b{each}": (_Pair(_PAIR + each),) for each in seconds}
    ANSI_SEQUENCES_KEYS.update(pairs)  # type: ignore[attr-defined]


def meant(event: Key, typing: bool, taken: Container[str]) -> list[Key]:
    """It is one key only if that edits a text, or is among those `taken` by a command."""
    if event.key.startswith(_PAIR):
        second = event.key.removeprefix(_PAIR)
    elif event.key.startswith("alt+") and event.character and event.is_printable:
        second = event.character  # a pair that `keep_pairs` does not list
    else:
        return [event]
    if typing and second in _WHILE_TYPING:
        return [Key(_WHILE_TYPING[second], None)]
    key = Key("enter", "\r") if second == "\r" else key_of(second)
    name = f"alt+shift+{second.lower()}" if second.isupper() else f"alt+{key.key}"
    return [Key(name, None)] if shown(name) in taken else [Key("escape", None), key]
