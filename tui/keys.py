"""The actions' keys: their bindings, how they are shown, and a user's own."""

from collections.abc import Mapping

from textual.binding import Binding
from textual.keys import Keys, format_key

from reviewtui.core.config.values import nearest
from reviewtui.core.errors import UserError
from reviewtui.tui.actions import ACTIONS

_NAMED = {each.value for each in Keys}
_SHORT = {"space": "spc", "pagedown": "pgdn", "pageup": "pgup"}


def bindings() -> list[Binding]:
    # Priority, so that a key is acted on before the next is read, however quickly they come.
    return [
        Binding(each.keys, f"do('{each.id}')", each.label, False, None, True, each.help, each.id)
        for each in ACTIONS.values()
    ]


def shown(key: str) -> str:
    return _SHORT.get(key) or format_key(key).replace("ctrl+", "^")


def _is_key(key: str) -> bool:
    *modifiers, base = key.split("+") if len(key) > 1 else [key]
    known = base in _NAMED or len(format_key(base)) == 1
    return known and set(modifiers) <= {"ctrl", "shift", "alt", "meta", "super"}


def with_remapped(remapped: Mapping[str, str]) -> dict[str, list[str]]:
    """Each command's keys as they are shown. A mapping that would lose a command is refused.

    Only a command that gives way can be left with no key, and the palette still has it.
    """
    for name in remapped.keys() - ACTIONS.keys():
        hint = nearest(name, ACTIONS) or f" The commands are: {', '.join(ACTIONS)}."
        raise UserError("bad_config", f"[keys] names no command `{name}`.{hint}")
    owners: dict[str, str] = {}
    found: dict[str, list[str]] = {}
    for each in ACTIONS.values():
        keys = [key.strip() for key in remapped.get(each.id, each.keys).split(",")]
        if not all(keys):
            raise UserError("bad_config", f"[keys] `{each.id}` needs a key; a comma is `comma`.")
        if odd := next((key for key in keys if not _is_key(key)), None):
            raise UserError(
                "bad_config", f"[keys] `{odd}` is no key. Write such as `x`, `f2` or `ctrl+n`."
            )
        found[each.id] = [shown(key) for key in keys]
    yielding = {each.id for each in ACTIONS.values() if each.gives_way} - remapped.keys()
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
