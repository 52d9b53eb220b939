"""Reading the spec that `--spec` names: a file, a folder, a name, or a GitHub issue."""

import os
import re

from reviewtui.core.disk import files_under, is_within
from reviewtui.core.errors import UserError
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.repo.targets import gh
from reviewtui.core.text.decode import decode

NAMED_SPECS = ".mjun/specs"
SIZE_LIMIT = 600_000  # with the rest of a prompt, the most that Codex accepts
_ISSUE = '"# " + .title + "\\n\\n" + .body'


def read(tree: Tree, cwd: str, source: str) -> tuple[str, str]:
    """The spec's whole text, or nothing and the reason."""
    root = tree.git.root
    named = os.path.join(root, NAMED_SPECS, source)
    path = next(
        (p for p in (os.path.join(cwd, source), named, f"{named}.md") if os.path.exists(p)), None
    )
    # A link in the repository must not send a file from outside it to an agent.
    is_ours = path and is_within(os.path.abspath(path), root)
    if path and is_ours and not is_within(os.path.realpath(path), root):
        return "", f"{source} is a link that leads outside the repository"
    try:
        if path:
            public = (f for f in _files(path) if not tree.private(os.path.relpath(f, root)))
            text = "\n\n".join(_file(each, root) for each in public)
        elif number := re.fullmatch(r"#?(\d+)", source):
            asked = ("issue", "view", number[1], "--json", "title,body", "--jq", _ISSUE)
            if not (text := gh(root, *asked) or ""):
                return "", f"`gh` could not read issue {number[1]}"
        else:
            return "", f"{source} is no file, folder, name under {NAMED_SPECS} or issue number"
    except (OSError, UserError) as error:
        return "", f"{source} cannot be read ({error})"
    if len(text) > SIZE_LIMIT:
        return "", f"{source} is over {SIZE_LIMIT:,} characters"
    return (text, "") if text.strip() else ("", f"{source} is empty, secret or excluded")


def _files(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    return sorted(each for each in files_under(path) if not os.path.islink(each) and _is_text(each))


def _is_text(path: str) -> bool:
    with open(path, "rb") as file:
        start = file.read(4000)
    return b"\0" not in start or start.startswith((b"\xff\xfe", b"\xfe\xff"))


def _file(path: str, root: str) -> str:
    with open(path, "rb") as file:
        text = decode(file.read(), path)
    return f"--- {os.path.relpath(path, root)} ---\n{text}" if text.strip() else ""
