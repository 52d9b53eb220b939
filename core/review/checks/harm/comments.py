"""Telling a file's comments from its code, in any language that pygments knows."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

LEXED_SIZE = 300_000  # pygments takes seconds for more
_USUAL_COMMENT = re.compile(r"((?:(?<!\S)(?:#(?![\[!])|//|-- )[^\n]*|/\*.*?\*/|<!--.*?-->))")


class Line(NamedTuple):
    code: str
    comment: str


@lru_cache(maxsize=16)
def parted(path: str, data: bytes) -> tuple[Line, ...]:
    """One for each line of the file, stripped of the space around both parts."""
    text = data.decode("utf-8", "replace").replace("\r", " ").removeprefix("\ufeff")
    rows = [["", ""]]
    for is_comment, piece in _pieces(path, text):
        for i, part in enumerate(piece.split("\n")):
            if i:
                rows.append(["", ""])
            rows[-1][1 if is_comment else 0] += part
    return tuple(Line(code.strip(), comment.strip()) for code, comment in rows)


def _pieces(path: str, text: str) -> Iterator[tuple[bool, str]]:
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(re.sub(r"\.[cm](?=[jt]s$)", ".", path.rpartition("/")[2]))
    # The lexers of plain JSON and text know no comments, though people write them there.
    if lexer is None or len(text) > LEXED_SIZE or path.endswith((".json", ".txt")):
        for i, piece in enumerate(_USUAL_COMMENT.split(text)):
            yield i % 2 == 1, piece
        return
    for kind, piece in lexer(stripnl=False).get_tokens(text):
        name = str(kind)  # a preprocessor's lines are code, though pygments files them here
        yield name.startswith("Token.Comment") and "Preproc" not in name, piece
