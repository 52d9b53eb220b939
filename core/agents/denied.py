"""The paths that a client's own settings deny to it."""

import os
from collections.abc import Callable

from reviewtui.core.agents import claude_files, claude_rules, codex_files, codex_rules
from reviewtui.core.agents.base import AgentSpec
from reviewtui.core.review.file_kinds import nothing_denied


def denied_to(spec: AgentSpec, checkout: str, repo_config: bool) -> Callable[[str], bool]:
    """A test of whether the user's or the project's settings deny a relative path to an agent.

    It raises `UserError` if a settings file cannot be read.
    """
    tests: list[Callable[[str], bool]] = []
    if spec.client == "claude":
        tests = claude_rules.denied(claude_files.sources(checkout, repo_config), checkout)
    elif spec.client == "codex":
        rules = codex_rules.of(codex_files.configs(checkout, repo_config), checkout)
        tests = codex_rules.denied(rules, checkout)
    if not tests:
        return nothing_denied
    return lambda path: any(test(path) for test in tests)


def private_paths(root: str, private: Callable[[str], str]) -> list[str]:
    """The secret and excluded files under `root`, ignored ones too, the most important first.

    An excluded folder stands for all that is in it, and its path ends with a slash.
    """
    found = []
    for folder, folders, files in os.walk(root):
        prefix = os.path.join(folder, "")[len(root) + 1 :]
        # Only a file is a secret by its name: a folder called `credentials` may hold code.
        closed = {name for name in folders if private(f"{prefix}{name}/") == "excluded"}
        folders[:] = [name for name in folders if name != ".git" and name not in closed]
        for name in (*closed, *files):
            if why := "excluded" if name in closed else private(prefix + name):
                path = _closed_as(root, os.path.join(folder, name))
                found += [(why != "secrets", prefix.count("/"), path)] if path else []
    return list(dict.fromkeys(path for _, _, path in sorted(found)))


def _closed_as(root: str, path: str) -> str | None:
    if not os.path.islink(path):
        return path + "/" * os.path.isdir(path)
    # A link is closed at its target. A target inside the tree goes by its own name, or a branch
    # could hide its code behind a link called `.env`.
    target = os.path.realpath(path)
    return target if os.path.isfile(target) and not target.startswith(f"{root}/") else None
