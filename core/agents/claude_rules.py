"""Claude Code's `deny` and `ask` rules. A headless call has nobody to ask, so both deny."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from reviewtui.core.agents.claude_files import Source
from reviewtui.core.agents.globs import Pattern, covered_by, inside, literal
from reviewtui.core.agents.settings_files import strings, table

_KINDS = ("deny", "ask")
_PATH_RULE = re.compile(r"(Read|Edit|Write|Grep|Glob)\((.+)\)", re.DOTALL)


def denied(sources: Sequence[Source], checkout: str) -> list[Callable[[str], bool]]:
    """A test of a relative path for each list of rules, since an exception stays in its list."""
    return [covered_by(each) for each in _lists(sources, checkout) if each]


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


def _lists(sources: Sequence[Source], checkout: str) -> Iterator[list[Pattern]]:
    for source in sources:
        for kind in _KINDS:
            rules = strings(table(source.settings, "permissions"), kind)
            yield [each for rule in rules for each in _patterns(rule, source.base, checkout)]


def _patterns(rule: str, base: str, checkout: str) -> list[Pattern]:
    if rule in ("Read", "Read()", "*"):
        return [Pattern("**")]
    if not (found := _PATH_RULE.fullmatch(rule)) or found[1] != "Read":
        return []
    if path := _absolute(found[2], base):
        return [Pattern(rest) for rest in inside(path, checkout)]
    # As in .gitignore, but `./name` and `name/**` count in any folder too.
    glob = found[2].removeprefix("!").removeprefix("./").removesuffix("/**").rstrip("/") or "**"
    return [Pattern(glob.lstrip("/") if "/" in glob else f"**/{glob}", found[2][0] != "!")]


def _absolute(pattern: str, base: str) -> str | None:
    if pattern.startswith("//"):
        return pattern[1:]
    if pattern.startswith("~/"):
        return literal(os.path.expanduser("~")) + pattern[1:]
    return literal(base) + pattern if pattern.startswith("/") else None
