"""The sandbox of a headless Codex: ours, with the paths that the user has closed to it."""

import json
import os
import tomllib
from collections.abc import Iterator
from typing import Any

from reviewtui.core.agents.base import Request
from reviewtui.core.agents.denied import denied_globs, in_copy, literal, resolved
from reviewtui.core.errors import UserError

PROFILE = "reviewtui"
MOST_DENIED = 400  # they share one argument, which Linux limits to 128 kB
_WORKSPACE = (":workspace_roots", ":project_roots")
_DENY = ("deny", "none")


def arguments(request: Request, config_folder: str) -> list[str]:
    """The sandbox is always named: in a trusted project the default would allow writing."""
    writes = request.task == "fix"
    closed = {glob.rstrip("/"): "deny" for glob in denied_globs(request, MOST_DENIED)}
    folders = [config_folder, *[os.path.join(request.checkout, ".codex")] * request.repo_config]
    configs = [_read(os.path.join(folder, "config.toml")) for folder in folders]
    own = _users_entries(request, configs)
    if not closed and "deny" not in own.values():
        return [
            *("--sandbox", "workspace-write" if writes else "read-only"),
            *("-c", "sandbox_workspace_write.exclude_slash_tmp=true"),
            *("-c", "sandbox_workspace_write.writable_roots=[]"),
        ]
    # --sandbox has no denied paths, and would replace a profile that has.
    work = "write" if writes else "read"
    needed = {request.cwd: work, request.private: work, request.attachments: "read"}
    entries = {":slash_tmp": "read", **own, **closed}
    entries |= {path: access for path, access in needed.items() if literal(path) == path}
    table = ",".join(f"{quoted(path)}={quoted(access)}" for path, access in entries.items())
    table += _scan_depth(configs[0])
    base = ":workspace" if writes else ":read-only"
    return [
        *("-c", f'default_permissions="{PROFILE}"'),
        *("-c", f'permissions.{PROFILE}={{extends="{base}",filesystem={{{table}}}}}'),
    ]


def quoted(text: str) -> str:
    return json.dumps(text.encode("utf-8", "replace").decode(), ensure_ascii=False)


def _scan_depth(config: dict[str, Any]) -> str:
    """The user's bound on how deep Codex looks, at every command, for what a glob denies."""
    profile = _table(_table(config, "permissions"), str(config.get("default_permissions")))
    depth = _table(profile, "filesystem").get("glob_scan_max_depth")
    return f",glob_scan_max_depth={depth}" if isinstance(depth, int) else ""


def _users_entries(request: Request, configs: list[dict[str, Any]]) -> dict[str, str]:
    """The paths of the user's permission profile, with no right to write."""
    entries: dict[str, str] = {}
    for config in configs:
        for base, below, access in _profile(config.get("default_permissions"), configs, ()):
            # The project's file can only close more: it may come with the branch under review.
            if access in _DENY:
                entries |= dict.fromkeys(_places(base, below, request), "deny")
            elif config is configs[0] and base not in (*_WORKSPACE, ":tmpdir"):
                # What stays open inside a closed folder, such as the system's programs.
                entries.setdefault(_joined(base, below), "read")
    return entries


def _places(base: str, below: str, request: Request) -> list[str]:
    if base in _WORKSPACE:
        places = [_joined(literal(root), below) for root in (request.cwd, request.checkout)]
    elif (path := _joined(base, below)).startswith("/"):
        places = [path, *in_copy(path, request.checkout, request.cwd)]
    else:
        return [path]
    return list(map(resolved, places))  # on Linux, a denied path through a link fails all commands


def _joined(base: str, below: str) -> str:
    if below != ".":
        base = {":root": "/", ":slash_tmp": "/tmp"}.get(base, base)
    return os.path.normpath(os.path.join(os.path.expanduser(base), below))


def _profile(
    name: object, configs: list[dict[str, Any]], seen: tuple[str, ...]
) -> Iterator[tuple[str, str, str]]:
    """Each entry of a profile and of those that it extends: a base, a path below it, an access."""
    if not isinstance(name, str) or name in seen:
        return
    for config in configs:
        profile = _table(_table(config, "permissions"), name)
        yield from _profile(profile.get("extends"), configs, (*seen, name))
        for base, value in _table(profile, "filesystem").items():
            for below, access in (value if isinstance(value, dict) else {".": value}).items():
                if access in _DENY or (config is configs[0] and isinstance(access, str)):
                    yield base, below, access


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            return tomllib.load(file)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise UserError(
            "bad_config",
            f"{path} cannot be read ({error}), so the paths that it denies are unknown. "
            "Mend it, then retry.",
        ) from error
