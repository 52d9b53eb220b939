"""What a headless Claude Code keeps of the user's settings, all of which --restricted drops."""

import json
import os
import re
from typing import Any

from reviewtui.core.agents.base import Request
from reviewtui.core.agents.denied import denied_globs, in_copy, literal, resolved
from reviewtui.core.errors import UserError

MOST_DENIED = 2000  # each becomes an argument of its Grep tool
# These are how the user reaches their model. Hooks and `allow` rules stay behind.
_KEPT = ("env", "apiKeyHelper", "model", "awsAuthRefresh", "awsCredentialExport")
_PATH_RULE = re.compile(r"(Read|Edit|Write|Grep|Glob)\((~?/.*)\)", re.DOTALL)


def settings_for(request: Request, config_folder: str) -> dict[str, Any]:
    user = _read(os.path.join(config_folder, "settings.json"))
    # A rule that starts with one slash is relative to where its file belongs.
    sources = [(user, config_folder)]
    for name in ("settings.json", "settings.local.json") if request.repo_config else ():
        sources.append((_read(os.path.join(request.checkout, ".claude", name)), request.checkout))
    deny = [
        moved
        for settings, base in sources
        for rule in _deny_rules(settings)
        for moved in _anchored(rule, base, request)
    ]
    deny += [f"Read(/{glob})" for glob in denied_globs(request, MOST_DENIED)]
    kept = {key: user[key] for key in _KEPT if key in user}
    return {**kept, "permissions": {"deny": deny}} if deny else kept


def _deny_rules(settings: dict[str, Any]) -> list[str]:
    permissions = settings.get("permissions")
    rules = permissions.get("deny") if isinstance(permissions, dict) else None
    return [each for each in rules if isinstance(each, str)] if isinstance(rules, list) else []


def _anchored(rule: str, base: str, request: Request) -> list[str]:
    """The rule as it must read in a settings file of ours, and once more for a scratch copy."""
    if not (found := _PATH_RULE.fullmatch(rule)):
        return [rule]
    tool, path = found.groups()
    if path.startswith("//"):
        path = path[1:]
    elif path.startswith("~"):
        path = literal(os.path.expanduser("~")) + path[1:]
    else:
        path = literal(os.path.abspath(base)) + path
    # Older versions do not follow the links in a rule.
    places = (path, resolved(path), *in_copy(path, request.checkout, request.cwd))
    return [f"{tool}(/{each})" for each in dict.fromkeys(places)]


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            settings = json.loads(file.read().strip() or b"{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise UserError(
            "bad_config",
            f"{path} cannot be read ({error}), so the paths that it denies are unknown. "
            "Mend it, then retry.",
        ) from error
    return settings if isinstance(settings, dict) else {}
