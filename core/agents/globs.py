"""The path patterns of the clients' rules."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple


class Pattern(NamedTuple):
    glob: str  # relative to the checkout
    denies: bool = True  # or it is an exception to an earlier one


def literal(path: str) -> str:
    """A glob for this path. The clients escape differently, but both know a wildcard."""
    return re.sub(r"[*?\[\]{}\\\ud800-\udfff]", "*", path).replace("**", "*")


def is_glob(path: str) -> bool:
    return re.search(r"[*?\[\]]", path) is not None


def resolved(glob: str) -> str:
    """An absolute glob with the links before its first wildcard followed."""
    fixed, wild = re.split(r"(?=/[^/]*[*?\[])|$", glob, maxsplit=1)
    return literal(os.path.realpath(fixed or "/")).rstrip("/") + wild or "/"


def inside(glob: str, folder: str) -> list[str]:
    """What an absolute glob covers in a folder, as globs relative to it. `**` is all of it."""
    spellings = (glob, resolved(glob))  # the folder's path has no links in it; a rule may
    folders = folder.strip("/").split("/")
    rests = (rest for each in spellings for rest in _below(each.strip("/").split("/"), folders))
    return list(dict.fromkeys(rest.removesuffix("/**") for rest in rests))


def _below(parts: list[str], folders: list[str]) -> Iterator[str]:
    """What can be left of a glob once it has matched these folders."""
    if not parts or not folders:
        yield "/".join(parts) or "**"
    elif parts[0] == "**":
        yield from _below(parts[1:], folders)
        yield from _below(parts, folders[1:])
    elif parts[0] == folders[0] or fnmatchcase(folders[0].lower(), parts[0].lower()):
        yield from _below(parts[1:], folders[1:])


def covered_by(patterns: Sequence[Pattern], braces: bool = False) -> Callable[[str], bool]:
    """As in .gitignore: the last match decides, and nothing comes back out of a denied folder."""
    last_first = [(_matcher([each.glob], braces), each.denies) for each in reversed(patterns)]
    # Most paths are ruled out by their last part, which is far quicker to match.
    endings = (each.glob.rpartition("/")[2] for each in patterns)
    may_match = _matcher(["*" if "}" in ending else ending for ending in endings], braces)

    def covers(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        if folder and covers_folder(folder):
            return True
        if not may_match(name):
            return False
        return next((denies for matches, denies in last_first if matches(path)), False)

    covers_folder = functools.cache(covers)
    return covers


def _matcher(globs: Sequence[str], braces: bool) -> Callable[[str], object]:
    """One expression for all of the globs. It ignores case."""
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.IGNORECASE | (glob.BRACE if braces else 0)
    expressions, _ = glob.translate(globs, flags=flags, limit=0)
    return re.compile("|".join(expressions)).match
