"""JSON with comments and trailing commas, as in `tsconfig.json`."""

import re

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*[\s\S]*?\*/")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")


def without_comments(text: str) -> str:
    """Blanked rather than removed, so that an error keeps its line and column."""
    return _COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def plain(text: str) -> str:
    return _LAST_COMMA.sub(lambda found: found[1] or " ", without_comments(text))
