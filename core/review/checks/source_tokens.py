"""A source file's words and comments in any language, as far as its lexer knows them."""

import re
from collections.abc import Iterator
from typing import Any

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, String

from reviewtui.core.text import merge

# Blocks first, since they leave the lines as they are. The lexer says which one the language has.
_BLOCKS = (
    ("/*", "*/"), ("r'''", "'''"), ('r"""', '"""'), ("=begin", "=end"), ("--[====[", "]====]"),
    ("{-", "-}"), ("(*", "*)"),
)  # fmt: skip
_LINES = ("//", "#", "--", ";", "%", "!", "'")
_AFTER = "\nafterwards\n"


def tokens(path: str, data: bytes) -> Iterator[tuple[int, Any, str]] | None:
    """Each token's offset in bytes, its kind and its text. None for an unknown language."""
    lexer = find_lexer_class_for_filename(re.sub(r"\.[cm](?=[jt]s$)", ".", path))
    if lexer is None or b"\0" in data:
        return None
    return iter(lexer().get_tokens_unprocessed(data.decode("latin-1")))


def with_comment(path: str, code: bytes, text: bytes) -> bytes | None:
    """`code`, followed by `text` where it does nothing. None if the language has no such place."""
    if path.endswith((".json", ".ipynb")):  # their lexer allows comments, and their readers do not
        return None
    words = text.decode("latin-1")
    forms = [f"\n{start}\n{words}\n{end}\n" for start, end in _BLOCKS]
    forms += [f"\n{_commented(mark, words)}" for mark in _LINES]
    for form in forms:
        whole = code + form.encode("latin-1")
        if _is_inert(path, whole, len(code)):
            return whole
    return None


def with_changes_as_comments(path: str, code: bytes, other: bytes) -> bytes:
    """`code`, with the lines that `other` has in its place as comments just there."""
    marks = (m for m in _LINES if _is_inert(path, _commented(m, "a").encode(), 0))
    if (mark := next(marks, None)) is None:
        return code
    lines = merge.split(code)
    for start, _, new in reversed(merge.hunks(lines, merge.split(other))):
        before = lines[start - 1] if start else b""
        if new and before.endswith(b"\n") and not before.rstrip().endswith(b"\\"):
            lines.insert(start, _commented(mark, b"".join(new).decode("latin-1")).encode("latin-1"))
    whole = b"".join(lines)
    return whole if _code(path, whole) == _code(path, code) else code  # not within a long string


def _commented(mark: str, text: str) -> str:
    lines = re.split(r"\r\n?|\n", text.rstrip("\r\n"))
    indented = ((line[: len(line) - len(line.lstrip(" \t"))], line) for line in lines)
    return "".join(f"{indent}{mark} {line} .\n" for indent, line in indented)


def _code(path: str, data: bytes) -> str:
    kept = (text for _, kind, text in tokens(path, data) or () if kind not in Comment)
    return "".join("".join(kept).split())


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
