"""The settings files that plain `codex` reads in a checkout."""

import os
from typing import NamedTuple

from reviewtui.core.agents.checkouts import is_users_own
from reviewtui.core.agents.installed import chosen_home
from reviewtui.core.agents.settings_files import Settings, read

PROJECT_FILE = ".codex/config.toml"
_SYSTEM = "/etc/codex"


class Configs(NamedTuple):
    own: tuple[Settings, ...]  # the system's, the user's and the managed one, the weakest first
    project: Settings
    project_is_own: bool  # git does not track it
    requirements: Settings  # an administrator's


def config_folder(checkout: str = "") -> str:
    return chosen_home("CODEX_HOME", checkout) or os.path.expanduser("~/.codex")


def configs(checkout: str, repo_config: bool) -> Configs:
    user = os.path.join(config_folder(checkout), "config.toml")
    own = (f"{_SYSTEM}/config.toml", user, f"{_SYSTEM}/managed_config.toml")
    path = os.path.join(checkout, PROJECT_FILE)
    is_own = os.path.exists(path) and is_users_own(checkout, PROJECT_FILE)
    project = read(path) if is_own or repo_config else {}
    return Configs(tuple(map(read, own)), project, is_own, read(f"{_SYSTEM}/requirements.toml"))
