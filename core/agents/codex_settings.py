"""The settings of a headless Codex: the user's own, less whatever would act outside the call."""

import json
import os

from reviewtui.core.agents.base import AgentSpec, Request
from reviewtui.core.agents.checkouts import main_checkout
from reviewtui.core.agents.codex_files import PROJECT_FILE, Configs
from reviewtui.core.agents.installed import client_environment
from reviewtui.core.agents.settings_files import Settings, merged, redirected, table
from reviewtui.core.masking.variables import is_withheld

# What a trusted project's file says of the account and the model. Codex itself takes no endpoint
# from such a file.
_ROUTE = (
    "model", "forced_login_method", "forced_chatgpt_workspace_id", "cli_auth_credentials_store",
)  # fmt: skip
_KEPT = (
    *_ROUTE, "model_reasoning_effort", "model_reasoning_summary", "model_verbosity",
    "model_context_window", "model_auto_compact_token_limit", "service_tier",
)  # fmt: skip
# Git stops at a file that is there but cannot be read, as the user's settings are on macOS.
_NO_GIT_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull}


def settings_for(spec: AgentSpec, request: Request, configs: Configs) -> Settings:
    """Raises `UserError` if plain `codex` would go elsewhere, because of a tracked file."""
    own = merged(configs.own)
    withheld = [name for name, value in client_environment().items() if is_withheld(name, value)]
    return {
        **_from_project(spec, request.checkout, configs),
        **({"model_reasoning_effort": spec.effort} if spec.effort else {}),
        "approval_policy": "never",
        "features.unbounded_connection_retries": False,
        "notify": [],  # it would be given the whole prompt
        # Codex leaves a sub-agent's tokens out of its count. Its versions switch them differently.
        "agents.enabled": False,
        "features.multi_agent_v2": False,
        # MCP servers are not sandboxed, and the branch under review can name its own.
        "features.plugins": False,
        "features.apps": False,
        "projects": {request.cwd: {"trust_level": "untrusted"}},
        # Tables are merged, so an empty one would remove nothing.
        "mcp_servers": {name: {"enabled": False} for name in table(own, "mcp_servers")},
        # What a command prints goes to the model. A shell's start-up files set credentials too.
        "shell_environment_policy.set": dict.fromkeys(withheld, "") | _NO_GIT_SETTINGS,
        "shell_environment_policy.ignore_default_excludes": False,  # for those of its own .env
        "allow_login_shell": False,
        "features.shell_snapshot": False,
    }


def arguments(settings: Settings) -> list[str]:
    """`-c` is deprecated, but no flag sets these, and `--disable` refuses a feature it lacks."""
    return [part for key, value in settings.items() for part in ("-c", f"{key}={_toml(value)}")]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str).encode("utf-8", "replace").decode()


def _from_project(spec: AgentSpec, checkout: str, configs: Configs) -> Settings:
    own = merged(configs.own)
    if not _is_trusted(own, checkout):
        return {}
    kept = {key: value for key, value in configs.project.items() if key in _KEPT}
    if spec.model:
        kept.pop("model", None)
    if configs.project_is_own:
        return kept
    if changed := [key for key in _ROUTE if key in kept and kept[key] != own.get(key)]:
        path = os.path.join(checkout, PROJECT_FILE)
        raise redirected(spec.name, path, changed, "set the same in your own config.toml")
    return {}


def _is_trusted(own: Settings, checkout: str) -> bool:
    """A linked worktree has the trust of its main checkout, unless it has an entry of its own."""
    projects = table(own, "projects")
    levels = {os.path.realpath(path): table(projects, path).get("trust_level") for path in projects}
    return (levels.get(checkout) or levels.get(main_checkout(checkout))) == "trusted"
