"""Finding a client's real program, and judging its version."""

import os
import re
import shutil

from reviewtui.core import process
from reviewtui.core.review.model.agent_names import LIVE_CLIENTS

LEAST_GIT = "2.32.0"  # the first to know GIT_CONFIG_GLOBAL
_HOMES = ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR")
SHIM_FOLDER = "cmux-cli-shims"
_SHIM_ROOTS = (
    "CMUX_AGENT_COMMAND_SHIM_ROOT",
    "CMUX_CLAUDE_WRAPPER_SHIM_ROOT",
    "CMUX_CODEX_WRAPPER_SHIM_ROOT",
)


def find_client(client: str) -> str | None:
    """The client's own program, found the way that cmux's wrappers find it.

    cmux puts a shim of the same name first on PATH, even where the client is missing. The shim
    adds hooks and an MCP server to a headless call, and breaks `codex queue`.
    """
    chosen = os.path.expanduser(os.environ.get(f"CMUX_CUSTOM_{client.upper()}_PATH", ""))
    places = (os.path.join(folder, client) for folder in os.get_exec_path())
    for path in map(os.path.abspath, filter(None, (chosen, *places))):
        if shutil.which(path) and not any(map(_is_wrapper, (path, os.path.realpath(path)))):
            return path
    return None


def client_environment(checkout: str = "") -> dict[str, str]:
    """With the wrappers switched off, since a user's own launcher may still lead through one."""
    switches = {f"CMUX_{client.upper()}_HOOKS_DISABLED": "1" for client in LIVE_CLIENTS}
    homes = {name: home for name in _HOMES if (home := chosen_home(name, checkout))}
    return {**process.clean_environment(), **switches, **homes}


def chosen_home(variable: str, checkout: str) -> str | None:
    """A client's folder, if the user names one. A relative one must not lead into the copy."""
    folder = os.environ.get(variable)
    return os.path.abspath(os.path.join(checkout, folder)) if folder else None


def path_without_shims() -> str:
    """PATH for another terminal: each shim folder belongs to one, and reports in its name."""
    return os.pathsep.join(each for each in os.get_exec_path() if not _holds_shims(each))


def is_too_old(least: str, printed: str) -> bool | None:
    """None if `--version` printed no version."""
    found = re.search(r"\d+\.\d+\.\d+", printed)
    return _numbers(found[0]) < _numbers(least) if found else None


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _holds_shims(folder: str) -> bool:
    named = (os.path.normpath(root) for root in map(os.environ.get, _SHIM_ROOTS) if root)
    return SHIM_FOLDER in folder.split("/") or os.path.normpath(folder) in named


def _is_wrapper(path: str) -> bool:
    folder = os.path.dirname(path)
    bundled = re.search(r"/cmux[^/]*\.app/Contents/Resources/bin$", folder, re.IGNORECASE)
    return _holds_shims(folder) or bundled is not None
