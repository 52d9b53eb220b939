"""A source file's words and comments in any language, as far as its lexer knows them."""

from collections.abc import Iterator
from typing import Any

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, String

# Blocks first, since they leave the lines as they are. The lexer says which one the language has.
_BLOCKS = (
    ("/*", "*/"), ("r'''", "'''"), ('r"""', '"""'), ("=begin", "=end"), ("--[====[", "]====]"),
    ("{-", "-}"), ("(*", "*)"),
)  # fmt: skip
_LINES = ("//", "#", "--", ";", "%", "!", "'")
_AFTER = "\nafterwards\n"


def tokens(path: str, data: bytes) -> Iterator[tuple[int, Any, str]] | None:
    """Each token's offset in bytes, its kind and its text. None for an unknown language."""
    lexer = find_lexer_class_for_filename(path)
    if lexer is None or b"\0" in data:
        return None
    return iter(lexer().get_tokens_unprocessed(data.decode("latin-1")))


def with_comment(path: str, code: bytes, text: bytes) -> bytes | None:
    """`code`, followed by `text` where it does nothing. None if the language has no such place."""
    if path.endswith((".json", ".ipynb")):  # their lexer allows comments, and their readers do not
        return None
    words = text.decode("latin-1")
    forms = [f"\n{start}\n{words}\n{end}\n" for start, end in _BLOCKS]
    forms += [
        "".join(f"\n{mark} {line} ." for line in words.splitlines()) + "\n" for mark in _LINES
    ]
    for form in forms:
        whole = code + form.encode("latin-1")
        if _is_inert(path, whole, len(code)):
            return whole
    return None


def _is_inert(path: str, whole: bytes, start: int) -> bool:
    """Whether all from `start` on is a comment, and one that is closed."""
    closed = False
    for at, kind, text in tokens(path, whole + _AFTER.encode()) or ():
        is_comment = (kind in Comment and kind not in Comment.Preproc) or kind in String.Doc
        if at >= len(whole):
            closed = closed or (bool(text.strip()) and not is_comment)
        elif not (is_comment or kind in String.Affix) and text[max(start - at, 0) :].strip():
            return False
    return closed
