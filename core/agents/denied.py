"""Paths that a headless client must not read, in a form that both clients take."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from reviewtui.core.agents.base import Request


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    excepts: bool
    folders_only: bool


def literal(path: str) -> str:
    """A glob for this path. The clients escape differently, but both know a wildcard."""
    return re.sub(r"[*?\[\]{}\\\ud800-\udfff]", "*", path).replace("**", "*")


def resolved(glob: str) -> str:
    """An absolute glob with the links before its first wildcard followed."""
    fixed, wild = re.split(r"(?=/[^/]*[*?\[])|$", glob, maxsplit=1)
    return literal(os.path.realpath(fixed or "/")).rstrip("/") + wild or "/"


def in_copy(glob: str, checkout: str, copy: str) -> list[str]:
    """What an absolute glob denies inside the checkout, as globs for its scratch copy."""
    if checkout == copy:
        return []
    spellings = (glob, resolved(glob))  # the checkout's path has no links in it; a rule may
    folders = checkout.strip("/").split("/")
    rests = (rest for each in spellings for rest in _below(each.lstrip("/").split("/"), folders))
    return [f"{literal(copy)}/{rest}" for rest in dict.fromkeys(rests) if rest]


def _below(parts: list[str], folders: list[str]) -> Iterator[str]:
    """What can be left of a glob once it has matched these folders."""
    if not folders:
        yield "/".join(parts)
    elif parts[:1] == ["**"]:
        yield from _below(parts[1:], folders)
        yield from _below(parts, folders[1:])
    elif parts and (parts[0] == folders[0] or fnmatchcase(folders[0], parts[0])):
        yield from _below(parts[1:], folders[1:])


def denied_globs(request: Request, roots: Iterable[str], most: int) -> list[str]:
    """What `request.denied` matches under these folders now, by its patterns' order.

    The patterns are not handed over as they are: Codex knows no exceptions, and masks the files
    of a matching folder one by one, which a large folder makes fail.
    """
    if not request.denied:
        return []
    rules = [rule for line in request.denied if (rule := _rule(line))]
    found = sorted(each for root in dict.fromkeys(roots) for each in _matches(root, rules))
    globs = list(dict.fromkeys(glob for _, glob in found))
    if len(globs) > most:
        warning = f"only the first {most} of {len(globs)} withheld paths are closed to the client"
        request.on_activity(warning)
        print(f"{request.task}: {warning}", file=sys.stderr)  # the worker's log
    return globs[:most]


def _rule(line: str) -> _Rule | None:
    from wcmatch import glob  # slow to import

    text = line.removeprefix("!").rstrip("/")
    if not text or line.startswith("#"):
        return None
    anchored = text.lstrip("/") if "/" in text else f"**/{text}"
    (pattern,), _ = glob.translate(anchored, flags=glob.GLOBSTAR | glob.DOTGLOB)
    return _Rule(re.compile(pattern), line.startswith("!"), line.endswith("/"))


def _matches(root: str, rules: Sequence[_Rule]) -> Iterator[tuple[int, str]]:
    """Each topmost match with the first rule that names it. As in git, the last rule decides."""
    any_rule = re.compile("|".join(each.pattern.pattern for each in rules))
    for folder, folders, files in os.walk(root):
        prefix = os.path.join(folder, "")[len(root) + 1 :]
        folders[:] = [name for name in folders if name != ".git"]
        for name in [name for name in (*folders, *files) if any_rule.match(prefix + name)]:
            hits = [
                n
                for n, rule in enumerate(rules)
                if rule.pattern.match(prefix + name) and (name in folders or not rule.folders_only)
            ]
            if not hits or rules[hits[-1]].excepts:
                continue
            path = os.path.join(folder, name)
            if os.path.islink(path):
                # A link is closed at its target. One inside the tree goes by its own name, or a
                # branch could hide its code behind a link called `.env`.
                path = os.path.realpath(path)
                if path.startswith(f"{root}/") or not os.path.isfile(path):
                    continue
            elif name in folders:
                folders.remove(name)
                path += "/"
            exact = literal(path) == path  # a glob matches no folder in Codex, only its files
            yield hits[0], literal(path) + "**" * (path.endswith("/") and not exact)
