"""What a headless Claude Code keeps of the user's settings, all of which --restricted drops."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence

from reviewtui.core.agents import claude_files, claude_rules
from reviewtui.core.agents.base import AgentSpec, Request
from reviewtui.core.agents.claude_files import Source
from reviewtui.core.agents.globs import literal
from reviewtui.core.agents.installed import chosen_home
from reviewtui.core.agents.settings_files import Settings, merged, read, redirected, strings, table

API_KEY = "ANTHROPIC_API_KEY"
# These say how the user reaches which model. Hooks and `allow` rules stay behind.
_COMMANDS = (
    "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "proxyAuthHelper",
)  # fmt: skip
_ROUTE = (*_COMMANDS, "model", "modelOverrides", "forceLoginMethod", "forceLoginOrgUUID")
_KEPT = (
    *_ROUTE, "env", "fallbackModel", "availableModels", "deniedModels", "modelSettings",
    "effortLevel", "maxEffortLevel", "alwaysThinkingEnabled",
)  # fmt: skip
_ROUTE_VARIABLE = re.compile(
    r"ANTHROPIC_\w+|(?i:(https?|all)_proxy)|CLAUDE_CONFIG_DIR"
    r"|CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)|SKIP_\w+_AUTH"
    r"|OAUTH_\w+|CLIENT_(CERT|KEY))"
)
# A project sets these for its own tools too. They matter only where a cloud serves the model.
_CLOUD_VARIABLE = re.compile(r"(AWS|AZURE|GOOGLE|GCLOUD|CLOUD_ML|VERTEX)_\w+")
_CLOUD = re.compile(r"CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_\w+)")


def settings_for(spec: AgentSpec, request: Request) -> Settings:
    """Raises `UserError` if plain `claude` would go elsewhere, because of a tracked file."""
    sources = claude_files.sources(request.checkout, request.repo_config)
    _require_same_route(sources, spec, os.environ)
    settings = _kept([each for each in sources if each.owner == "user"])
    if is_declined(table(settings, "env").get(API_KEY), request.checkout):
        del settings["env"][API_KEY]
    for key in _COMMANDS:
        # A relative path must not lead into the copy, which holds the code under review.
        if command := settings.get(key):
            settings[key] = f"cd {shlex.quote(request.checkout)} || exit\n{command}"
    deny = claude_rules.for_copy(sources, request.checkout, request.cwd)
    deny.append(f"Edit(/{literal(request.attachments)}/**)")
    return {**settings, "permissions": {"deny": deny}}


def is_declined(key: object, checkout: str) -> bool:
    """Whether the user said no when `claude` asked about this key. `--print` would still use it."""
    if not (key and isinstance(key, str)):
        return False
    folder = chosen_home("CLAUDE_CONFIG_DIR", checkout) or os.path.expanduser("~")
    answers = table(read(os.path.join(folder, ".claude.json")), "customApiKeyResponses")
    ending = key.strip()[-20:]
    return ending in strings(answers, "rejected") and ending not in strings(answers, "approved")


def _kept(sources: Sequence[Source]) -> Settings:
    return merged({k: v for k, v in each.settings.items() if k in _KEPT} for each in sources)


def _require_same_route(sources: list[Source], spec: AgentSpec, env: Mapping[str, str]) -> None:
    plain = _route(sources, spec, env)
    ours = _route([each for each in sources if each.owner != "repository"], spec, env)
    for source in reversed([each for each in sources if each.owner == "repository"]):
        named = (*source.settings, *table(source.settings, "env"))
        if changed := [name for name in named if plain.get(name) != ours.get(name)]:
            remedy = "copy that to a .claude/settings.local.json that git does not track"
            raise redirected(spec.name, source.path, changed, remedy)


def _route(sources: Sequence[Source], spec: AgentSpec, inherited: Mapping[str, str]) -> Settings:
    """The settings and variables that choose the endpoint, the account and the model."""
    settings = _kept(sources)
    env = {**inherited, **{name: str(value) for name, value in table(settings, "env").items()}}
    in_cloud = any(_CLOUD.fullmatch(name) and value not in ("", "0") for name, value in env.items())
    route = {key: settings.get(key) for key in _ROUTE}
    for name, value in env.items():
        if _ROUTE_VARIABLE.fullmatch(name) or (in_cloud and _CLOUD_VARIABLE.fullmatch(name)):
            route[name] = value or None
    # The first of these that is set chooses the model.
    model = spec.model or route.get("ANTHROPIC_MODEL") or route["model"]
    return {**route, "model": model, "ANTHROPIC_MODEL": model}
