"""Claude Code's `deny` and `ask` rules. A headless call has nobody to ask, so both deny."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from reviewtui.core.agents.claude_files import Source
from reviewtui.core.agents.globs import inside, literal, matcher
from reviewtui.core.agents.settings_files import strings, table

_KINDS = ("deny", "ask")
_PATH_RULE = re.compile(r"(Read|Edit|Write|Grep|Glob)\((.+)\)", re.DOTALL)


class _Pattern(NamedTuple):
    glob: str  # relative to the checkout
    denies: bool = True  # or it is an exception, which starts with `!`


def denied(sources: Sequence[Source], checkout: str) -> list[Callable[[str], bool]]:
    """A test of a relative path for each list of rules, since an exception stays in its list."""
    return [_covered(each) for each in _lists(sources, checkout, "Read") if each]


def for_copy(sources: Sequence[Source], checkout: str, copy: str) -> list[str]:
    """The rules as they must read for a call in a copy of the checkout."""
    rules: list[str] = []
    for source in sources:
        permissions = table(source.settings, "permissions")
        for rule in (rule for kind in _KINDS for rule in strings(permissions, kind)):
            found = _PATH_RULE.fullmatch(rule)
            if found and (path := _absolute(found[2], source.base)):
                rules += [f"{found[1]}(/{literal(copy)}/{rest})" for rest in inside(path, checkout)]
            else:
                rules.append(rule)
    return rules


def _lists(sources: Sequence[Source], checkout: str, tool: str) -> Iterator[list[_Pattern]]:
    for source in sources:
        for kind in _KINDS:
            rules = strings(table(source.settings, "permissions"), kind)
            yield [each for rule in rules for each in _patterns(rule, tool, source.base, checkout)]


def _patterns(rule: str, tool: str, base: str, checkout: str) -> list[_Pattern]:
    if rule in (tool, f"{tool}()", "*"):
        return [_Pattern("**")]
    if not (found := _PATH_RULE.fullmatch(rule)) or found[1] != tool:
        return []
    if path := _absolute(found[2], base):
        return [_Pattern(rest) for rest in inside(path, checkout)]
    # As in .gitignore, but `./name` and `name/**` count in any folder too.
    glob = found[2].removeprefix("!").removeprefix("./").removesuffix("/**").rstrip("/") or "**"
    return [_Pattern(glob.lstrip("/") if "/" in glob else f"**/{glob}", found[2][0] != "!")]


def _absolute(pattern: str, base: str) -> str | None:
    if pattern.startswith("//"):
        return pattern[1:]
    if pattern.startswith("~/"):
        return literal(os.path.expanduser("~")) + pattern[1:]
    return literal(base) + pattern if pattern.startswith("/") else None


def _covered(patterns: list[_Pattern]) -> Callable[[str], bool]:
    """The last pattern that matches decides, and nothing comes back out of a denied folder."""
    any_matches = matcher([each.glob for each in patterns])
    last_first = [(matcher([each.glob]), each.denies) for each in reversed(patterns)]

    def covers(path: str) -> bool:
        folder = path.rpartition("/")[0]
        if folder and covers_folder(folder):
            return True
        if not any_matches(path):
            return False
        return next(denies for matches, denies in last_first if matches(path))

    covers_folder = functools.cache(covers)
    return covers
