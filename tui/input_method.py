"""Reading a key through a Japanese input method that was left on."""

import unicodedata

from textual.events import Key

# What romaji input commits for one key, where that is not just the key's full-width form.
_COMMITTED = dict(
    zip("あいうえおアイウエオ・。、ー「」〜¥’”‘−", "aiueoaiueo/.,-[]~\\'\"`-", strict=True)
)
# Textual calls any other symbol by its Unicode name.
_SHORT = {"/": "slash", "\\": "backslash", "@": "at", "-": "minus", "+": "plus", "_": "underscore"}


def _named(key: str) -> str:
    """Textual calls a symbol by its Unicode name, and does not always add the character."""
    try:
        return unicodedata.lookup(key.replace("_", " "))
    except KeyError:
        return ""


def as_pressed(event: Key) -> Key:
    """The key on the keyboard that gave this character."""
    character = event.character or _named(event.key)
    if character.isascii():
        return event
    folded = unicodedata.normalize("NFKC", character)
    plain = _COMMITTED.get(folded, folded)
    if len(plain) != 1 or not plain.isascii():
        return event
    return key_of(plain)


def key_of(character: str) -> Key:
    name = unicodedata.name(character, character).lower().replace(" ", "_").replace("-", "_")
    return Key(character if character.isalnum() else _SHORT.get(character, name), character)
