"""The user's editor, opened at a line."""

import os
import shlex
import shutil

from reviewtui.core.errors import UserError

# These return at once unless told to wait, and take the line after the path.
_WINDOWED = {
    **dict.fromkeys(
        ("code", "code-insiders", "codium", "cursor", "windsurf"), ("--wait", "--goto")
    ),
    **dict.fromkeys(("subl", "zed"), ("--wait",)),
    **dict.fromkeys(("hx", "helix"), ()),
}


def command() -> list[str]:
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        words = shlex.split(setting)
    except ValueError:
        words = []
    if not words or not shutil.which(words[0]):
        raise UserError("no_editor", f"The editor `{setting}` was not found. Set $EDITOR.")
    return words


def at_line(editor: list[str], path: str, line: int) -> list[str]:
    """`path` is absolute, so it is never taken for an option."""
    flags = _WINDOWED.get(os.path.basename(editor[0]))
    if flags is None:
        return [*editor, f"+{line}", path]
    return [*editor, *(each for each in flags if each not in editor), f"{path}:{line}"]
