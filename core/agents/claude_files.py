"""The settings files that plain `claude` reads in a checkout."""

import glob
import os
import sys
from typing import Literal, NamedTuple

from reviewtui.core.agents.checkouts import is_users_own, main_checkout
from reviewtui.core.agents.installed import chosen_home
from reviewtui.core.agents.settings_files import Settings, read

_SHARED, _LOCAL = ".claude/settings.json", ".claude/settings.local.json"
_MANAGED = (
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


class Source(NamedTuple):
    path: str
    settings: Settings
    base: str  # the folder that a rule means by one leading slash
    owner: Literal["user", "repository", "administrator"]


def config_folder(checkout: str = "") -> str:
    return chosen_home("CLAUDE_CONFIG_DIR", checkout) or os.path.expanduser("~/.claude")


def sources(checkout: str, repo_config: bool) -> list[Source]:
    """The weakest comes first. In a linked worktree, the main checkout's local file wins."""
    folder = config_folder(checkout)
    path = os.path.join(folder, "settings.json")
    found = [Source(path, read(path), folder, "user")]
    places = ((checkout, _SHARED), (checkout, _LOCAL), (main_checkout(checkout), _LOCAL))
    for root, name in dict.fromkeys(places):
        if not os.path.exists(path := os.path.join(root, name)):
            continue
        if is_users_own(root, name):
            found.append(Source(path, read(path), checkout, "user"))
        elif repo_config:
            found.append(Source(path, read(path), checkout, "repository"))
    drop_ins = sorted(glob.glob(f"{_MANAGED}/managed-settings.d/*.json"))
    for path in (f"{_MANAGED}/managed-settings.json", *drop_ins):
        found.append(Source(path, read(path), checkout, "administrator"))
    return found
