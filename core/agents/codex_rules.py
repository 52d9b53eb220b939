"""The paths that the user's permission profile opens and closes to Codex."""

import functools
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from reviewtui.core.agents.codex_files import Configs
from reviewtui.core.agents.globs import Pattern, covered_by, inside, is_glob, literal
from reviewtui.core.agents.settings_files import Settings, strings, table

_WORKSPACE = (":workspace_roots", ":project_roots")
_DENY = ("deny", "none")
_PLACES = {":root": "/", ":slash_tmp": "/tmp"}


class Rules(NamedTuple):
    paths: dict[str, bool]  # whether each is denied; the nearest one above a file decides
    globs: list[str]  # these deny whatever the paths say
    scan_depth: int | None  # how deep Codex looks, at every command, for what a glob denies

    def denies(self, path: str) -> bool:
        """By the paths alone."""
        while path and path not in self.paths:
            path = path.rpartition("/")[0]
        return self.paths.get(path or "/", False)


def of(configs: Configs, checkout: str) -> Rules:
    paths: dict[str, bool] = {}
    globs: list[str] = []
    for base, below, denies in _entries(configs):
        folder = checkout if base in _WORKSPACE else os.path.expanduser(_PLACES.get(base, base))
        if not folder.startswith("/"):
            continue
        if not is_glob(base + below):
            path = os.path.realpath(os.path.join(folder, below))
            paths[path] = denies or paths.get(path, False)
        elif denies:
            start = folder if is_glob(base) else literal(folder)
            globs.append(os.path.normpath(os.path.join(start, below)))
    layers = [*configs.own, configs.project]
    depths = [
        table(profile, "filesystem").get("glob_scan_max_depth")
        for config in configs.own
        for profile in _profiles(config.get("default_permissions"), layers, ())
    ]
    return Rules(paths, globs, next((d for d in reversed(depths) if isinstance(d, int)), None))


def denied(rules: Rules, checkout: str) -> list[Callable[[str], bool]]:
    """Tests of a path that is relative to the checkout."""
    tests: list[Callable[[str], bool]] = []
    if any(rules.paths.values()):
        denies_folder = functools.cache(rules.denies)

        def denies(path: str) -> bool:
            full = f"{checkout}/{path}"
            return rules.paths.get(full, denies_folder(full.rpartition("/")[0]))

        tests.append(denies)
    if patterns := [Pattern(rest) for glob in rules.globs for rest in inside(glob, checkout)]:
        tests.append(covered_by(patterns, braces=True))
    return tests


def _entries(configs: Configs) -> Iterator[tuple[str, str, bool]]:
    """Each entry: a base, a path below it, and whether it denies."""
    own, layers = list(configs.own), [*configs.own, configs.project]
    chosen = [each["default_permissions"] for each in own if "default_permissions" in each][-1:]
    for name in chosen:
        yield from (each for profile in _profiles(name, own, ()) for each in _listed(profile))
    # The project's file can only close more: it may come with the branch under review.
    for name in (*chosen, configs.project.get("default_permissions")):
        for profile in _profiles(name, layers, ()):
            yield from (each for each in _listed(profile) if each[2])
    required = table(table(configs.requirements, "permissions"), "filesystem")
    yield from ((path, ".", True) for path in strings(required, "deny_read"))


def _profiles(name: object, layers: list[Settings], seen: tuple[str, ...]) -> Iterator[Settings]:
    """The tables of a profile, after those of the profiles that it extends."""
    if name == ":workspace":
        yield {"filesystem": {_WORKSPACE[0]: "write"}}
    elif isinstance(name, str) and name not in seen:
        for layer in layers:
            profile = table(table(layer, "permissions"), name)
            yield from _profiles(profile.get("extends"), layers, (*seen, name))
            yield profile


def _listed(profile: Settings) -> Iterator[tuple[str, str, bool]]:
    for base, value in table(profile, "filesystem").items():
        for below, access in (value if isinstance(value, dict) else {".": value}).items():
            if isinstance(access, str):
                yield base, below, access in _DENY
