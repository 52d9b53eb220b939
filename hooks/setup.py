"""Installing the hooks and skills for both clients, and removing them."""

import contextlib
import filecmp
import os
import shutil
import tomllib
from typing import NamedTuple

from reviewtui.core.agents import codex_files
from reviewtui.core.agents import hook_entries as entries
from reviewtui.core.agents.settings_files import table
from reviewtui.core.errors import UserError

SKILLS = os.path.join(os.path.dirname(os.path.realpath(__file__)), "plugin", "skills")
SKILL_MARK = b"author: reviewtui"
_NEXT = {"codex": "restart Codex and trust the hooks when it asks", "claude": "restart Claude Code"}


class Step(NamedTuple):
    client: str
    ok: bool
    text: str


def has_plugin(client: str) -> bool:
    """The plugin brings the same hooks and skills, and with both they would run twice."""
    if client == "claude":
        plugins = table(entries.read(client), "enabledPlugins")
        return any(name.startswith("reviewtui@") and on for name, on in plugins.items())
    plugins = table(codex_settings(), "plugins")
    ours = (name for name in plugins if name.startswith("reviewtui@"))
    return any(table(plugins, name).get("enabled", True) for name in ours)


def codex_settings() -> entries.Json:
    path = os.path.join(codex_files.config_folder(), "config.toml")
    try:
        with open(path, "rb") as file:
            return tomllib.load(file)
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise UserError("broken_hooks", f"{path} cannot be read ({error}). Mend it.") from error


def switched_off(client: str) -> str | None:
    """A setting of the user's that keeps every hook from running."""
    if client == "claude" and entries.read(client).get("disableAllHooks"):
        return f"`disableAllHooks` in {entries.hooks_file(client)} turns hooks off. Remove it."
    if client == "codex" and table(codex_settings(), "features").get("hooks") is False:
        return "`features.hooks = false` in Codex's config.toml turns hooks off. Remove it."
    return None


def setup(remove: bool) -> list[Step]:
    steps = []
    for client in entries.EVENTS:
        try:
            steps += _remove(client) if remove else _install(client)
        except UserError as error:
            steps.append(Step(client, False, error.message))
        except OSError as error:
            steps.append(Step(client, False, f"{error}. Mend that, then run setup again."))
    return steps


def _install(client: str) -> list[Step]:
    if conflict := switched_off(client):
        return [Step(client, False, f"{conflict} Nothing was changed.")]
    if has_plugin(client):
        return [Step(client, True, "the plugin already brings the hooks and skills")]
    old = entries.read(client)
    changed = entries.save(client, old, entries.with_entries(old, client, entries.own_program()))
    verb = "written to" if changed else "already in"
    steps = [Step(client, True, f"hooks {verb} {entries.hooks_file(client)}")]
    for name, place in _skill_places(client):
        if os.path.lexists(place) and not _is_our_skill(place):
            why = f"{place} is another skill of that name, and was left alone. Rename it first."
            steps.append(Step(client, False, why))
            continue
        os.makedirs(os.path.dirname(place), exist_ok=True)
        with contextlib.suppress(shutil.SameFileError):  # the user has linked it to ours
            shutil.copyfile(os.path.join(SKILLS, name, "SKILL.md"), place)
        steps.append(Step(client, True, f"skill {name}"))
    return [*steps, Step(client, True, f"next: {_NEXT[client]}")] if changed else steps


def _remove(client: str) -> list[Step]:
    old = entries.read(client)
    changed = entries.save(client, old, entries.without_entries(old))
    verb = "removed from" if changed else "not in"
    steps = [Step(client, True, f"hooks {verb} {entries.hooks_file(client)}")]
    for name, place in _skill_places(client):
        if not _is_our_skill(place):
            continue
        folder = os.path.dirname(place)
        os.unlink(folder if os.path.islink(folder) else place)
        with contextlib.suppress(OSError):  # the user may keep files of their own there
            os.rmdir(folder)
        steps.append(Step(client, True, f"skill {name} removed"))
    return steps


def has_older_skills(client: str) -> bool:
    return any(
        _is_our_skill(place)
        and not filecmp.cmp(os.path.join(SKILLS, name, "SKILL.md"), place, False)
        for name, place in _skill_places(client)
    )


def _skill_places(client: str) -> list[tuple[str, str]]:
    folder = os.path.join(entries.client_folder(client), "skills")
    names = sorted(name for name in os.listdir(SKILLS) if not name.startswith("."))
    return [(name, os.path.join(folder, name, "SKILL.md")) for name in names]


def _is_our_skill(path: str) -> bool:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return SKILL_MARK in file.read()
    return False
