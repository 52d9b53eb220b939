"""Installing the hooks and skills for both clients, and removing them."""

import contextlib
import os
import shutil
import tomllib
from typing import NamedTuple

from reviewtui.core.agents import hook_entries as entries
from reviewtui.core.errors import UserError

SKILLS = os.path.join(os.path.dirname(os.path.realpath(__file__)), "plugin", "skills")
SKILL_MARK = b"author: reviewtui"


class Step(NamedTuple):
    client: str
    ok: bool
    text: str


def has_plugin(client: str) -> bool:
    """The plugin brings the same hooks and skills, and with both they would run twice."""
    if client == "claude":
        enabled = entries.read(client).get("enabledPlugins", {})
        return any(name.startswith("reviewtui@") and on for name, on in enabled.items())
    plugins = codex_settings().get("plugins", {})
    return any(n.startswith("reviewtui@") and p.get("enabled", True) for n, p in plugins.items())


def codex_settings() -> entries.Json:
    path = os.path.join(entries.client_folder("codex"), "config.toml")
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
    if client == "codex" and codex_settings().get("features", {}).get("hooks") is False:
        return "`features.hooks = false` in Codex's config.toml turns hooks off. Remove it."
    return None


def setup(remove: bool) -> list[Step]:
    steps = []
    for client in entries.EVENTS:
        try:
            steps += _remove(client) if remove else _install(client)
        except (UserError, OSError) as error:
            steps.append(Step(client, False, str(error)))
    return steps


def _install(client: str) -> list[Step]:
    if conflict := switched_off(client):
        return [Step(client, False, f"{conflict} Nothing was changed.")]
    if has_plugin(client):
        return [Step(client, True, "the plugin already brings the hooks and skills")]
    old = entries.read(client)
    changed = entries.save(client, old, entries.with_entries(old, client, entries.own_program()))
    steps = [
        Step(
            client,
            True,
            f"hooks {'written to' if changed else 'already in'} {entries.hooks_file(client)}",
        )
    ]
    for name, place in _skill_places(client):
        if os.path.lexists(os.path.dirname(place)) and not _is_our_skill(place):
            steps.append(
                Step(client, False, f"{place} is another skill of that name. It was left alone.")
            )
            continue
        os.makedirs(os.path.dirname(place), exist_ok=True)
        shutil.copyfile(os.path.join(SKILLS, name, "SKILL.md"), place)
        steps.append(Step(client, True, f"skill {name}"))
    if changed:
        then = (
            "restart Codex and trust the hooks when it asks"
            if client == "codex"
            else "restart Claude Code"
        )
        steps.append(Step(client, True, f"next: {then}"))
    return steps


def _remove(client: str) -> list[Step]:
    old = entries.read(client)
    changed = entries.save(client, old, entries.without_entries(old))
    steps = [
        Step(
            client,
            True,
            f"hooks {'removed from' if changed else 'not in'} {entries.hooks_file(client)}",
        )
    ]
    for name, place in _skill_places(client):
        if _is_our_skill(place):
            os.unlink(place)
            with contextlib.suppress(OSError):  # the user may keep files of their own there
                os.rmdir(os.path.dirname(place))
            steps.append(Step(client, True, f"skill {name} removed"))
    return steps


def _skill_places(client: str) -> list[tuple[str, str]]:
    folder = os.path.join(entries.client_folder(client), "skills")
    return [(name, os.path.join(folder, name, "SKILL.md")) for name in sorted(os.listdir(SKILLS))]


def _is_our_skill(path: str) -> bool:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return SKILL_MARK in file.read()
    return False
