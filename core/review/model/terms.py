"""The terms of a review: which files set them, and what is in force while those are held."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from reviewtui.core.review.model.patch import OWN_TEXTS, SETTINGS_FILE
from reviewtui.core.text.safe import some

Table = dict[str, Any]
RULE_FILES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "REVIEW.md")
RULES_FOLDER = ".claude/rules"
# Patterns are compiled on first use: every command imports this module.
# What agents take as instructions by themselves, wherever they find it. Some disks ignore case.
_INSTRUCTIONS = (
    r"(?is)(^|/)((AGENTS|CLAUDE|GEMINI|REVIEW)(\.override|\.local)?\.md|\.cursorrules"
    r"|\.github/copilot-instructions\.md|\.(claude|cursor)/rules/.*"
    r"|\.(agents|codex|claude)/skills/.*/SKILL\.md)\Z"
)
_OWN = rf"(?is){re.escape(SETTINGS_FILE)}|{re.escape(OWN_TEXTS)}/(criteria|prompts)/.*"


class HeldTerms(NamedTuple):
    """Files of terms that the commits under review change, and that the user has not trusted."""

    paths: tuple[str, ...]
    base: str | None  # the commit whose version is in force
    head: str | None  # whatever differs from this commit is uncommitted, and so the user's own


class Versions(NamedTuple):
    """A held file in those two commits. None is a file that is not there."""

    base: bytes | None
    head: bytes | None


def instructs_agents(path: str) -> bool:
    return bool(re.search(_INSTRUCTIONS, path))


def is_own_setting(path: str) -> bool:
    return bool(re.fullmatch(_OWN, path))


def may_set_lint(path: str) -> bool:
    return os.path.basename(path) in ("ruff.toml", ".ruff.toml", "pyproject.toml")


def lint_rules(path: str, data: bytes | None) -> object:
    import tomllib

    try:
        table = tomllib.loads((data or b"").decode("utf-8-sig"))
    except ValueError:
        return data
    return table.get("tool", {}).get("ruff", {}) if path.endswith("pyproject.toml") else table


def rule_files(changed: Iterable[str]) -> list[str]:
    """Where a rule file may lie on the way to these files."""
    return [os.path.join(folder, name) for folder in folders_above(changed) for name in RULE_FILES]


def folders_above(changed: Iterable[str]) -> list[str]:
    folders = {""}
    for folder in changed:
        while (folder := os.path.dirname(folder)) and folder not in folders:
            folders.add(folder)
    return sorted(folders)


def merged(weaker: Table, stronger: Table) -> Table:
    """Tables merge key by key, at every depth."""
    both = {**weaker, **stronger}
    for key in weaker.keys() & stronger.keys():
        if isinstance(weaker[key], dict) and isinstance(stronger[key], dict):
            both[key] = merged(weaker[key], stronger[key])
    return both


def table_in_force(
    base: Mapping[str, Any], head: Mapping[str, Any], now: Table, exempt: Collection[str] = ()
) -> Table:
    """The base's settings, with the user's uncommitted ones. `exempt` keys stay as they are."""
    found = {}
    for key in {**base, **now}:
        old, committed, new = base.get(key), head.get(key), now.get(key)
        if key in exempt and new is not None:
            value = new
        elif all(isinstance(each, dict | None) for each in (old, committed, new)):
            inner = [each.removeprefix(f"{key}.") for each in exempt if each.startswith(f"{key}.")]
            value = table_in_force(old or {}, committed or {}, new or {}, inner)
            if not value and (old if new == committed else new) != {}:
                continue
        else:
            value = old if new == committed else new
        if value is not None:
            found[key] = value
    return found


def text_in_force(versions: Versions, now: bytes | None) -> bytes | None:
    """The base's text, followed by the lines that the user has added and not committed."""
    known = {line for each in versions for line in (each or b"").splitlines()}
    own = [line for line in (now or b"").splitlines() if line.strip() and line not in known]
    if not own:
        return versions.base
    return b"\n".join([*(versions.base or b"").splitlines(), *own, b""])


def notice(held: HeldTerms) -> str:
    return (
        f"The commits under review change the terms of a review, in {some(held.paths, 8)}. "
        "The base's version is in force. To use the new one, read it, run "
        "`reviewtui trust`, and start a new review."
    )
