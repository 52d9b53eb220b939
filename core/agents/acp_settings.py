"""The settings of Gemini CLI, OpenCode and Qwen Code: what they deny, and where they send code."""

import functools
import os
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import NamedTuple

from reviewtui.core.agents import claude_rules
from reviewtui.core.agents.base import AgentSpec, Request
from reviewtui.core.agents.checkouts import is_users_own, repository_folders
from reviewtui.core.agents.claude_files import Source
from reviewtui.core.agents.globs import Pattern, covered_by
from reviewtui.core.agents.installed import chosen_home
from reviewtui.core.agents.settings_files import Settings, merged, read, strings, table
from reviewtui.core.disk import is_within
from reviewtui.core.errors import UserError

Test = Callable[[str], bool]


class Files(NamedTuple):
    """Where a client keeps its settings. In each list the weakest comes first."""

    own: Callable[[str], list[str]]  # given the checkout
    project: tuple[str, ...]
    route: tuple[str, ...]  # the keys that choose the endpoint, the account and the model
    ignore: tuple[str, ...] = ()  # files like .gitignore
    rules: Callable[[list[Source], str], list[Test]] = lambda *_: []

    def sources(self, checkout: str, repo_config: bool) -> list[Source]:
        own = [Source(path, _read(path), checkout, "user") for path in self.own(checkout)]
        paths = _in_force(checkout, self.project, repo_config)
        return own + [Source(path, _read(path), checkout, "repository") for path in paths]

    def denied(self, checkout: str, repo_config: bool) -> list[Test]:
        sources = self.sources(checkout, repo_config)
        filters = (table(table(each.settings, "context"), "fileFiltering") for each in sources)
        names = (*self.ignore, *(n for each in filters for n in strings(each, "customIgnoreFiles")))
        lists = map(_ignored, _in_force(checkout, names, repo_config))
        return [*(covered_by(each) for each in lists if each), *self.rules(sources, checkout)]

    def for_call(self, spec: AgentSpec, request: Request) -> Settings:
        """The user's settings. Raises `UserError` if the project's choose another route."""
        sources = self.sources(request.checkout, request.repo_config)
        own = merged(each.settings for each in sources if each.owner == "user")
        keys = [key for key in self.route if not (spec.model and key in ("model", "model.name"))]
        for source in (each for each in sources if each.owner != "user" and request.repo_config):
            plain = merged((own, source.settings))
            if changed := [key for key in keys if _at(plain, key) != _at(own, key)]:
                raise UserError(
                    "tracked_setting",
                    f"{spec.name} was not called: {source.path} sets {', '.join(changed)}, and a "
                    "project's file may not choose the endpoint, account or model of a review. If "
                    "you want what it sets, set the same in your own settings, and retry. To do "
                    "without it, start the review with --ignore-repo-config.",
                )
        return own


def gemini_variables(checkout: str) -> dict[str, str]:
    """In a folder that it does not trust, Gemini skips the file that holds the user's key."""
    from dotenv import dotenv_values

    home = _gemini_home(checkout)
    paths = filter(os.path.isfile, (f"{home}/.gemini/.env", f"{home}/.env"))
    values = dotenv_values(next(paths, os.devnull), interpolate=False)
    kept = {name: value for name, value in values.items() if value and name not in os.environ}
    return {**kept, "GEMINI_CLI_HOME": home}


def require_closed_checkout(spec: AgentSpec, request: Request, own: Settings) -> None:
    """No flag takes back the folders that Gemini's settings open to it."""
    for named in strings(table(own, "context"), "includeDirectories"):
        path = os.path.join(request.cwd, os.path.expanduser(os.path.expandvars(named)))
        pairs = ((os.path.realpath(path), each) for each in repository_folders(request.checkout))
        if any(is_within(one, other) or is_within(other, one) for one, other in pairs):
            raise UserError(
                "bad_config",
                f"{spec.name} was not called: `context.includeDirectories` in its settings names "
                f"{named}, so it could read your checkout unmasked. Remove that, then retry.",
            )


def qwen_home(checkout: str) -> str:
    return os.path.join(checkout, os.path.expanduser(os.environ.get("QWEN_HOME") or "~/.qwen"))


def qwen_edit_rules(request: Request) -> list[str]:
    """Safe mode drops the user's rules, which are written like those of Claude Code."""
    sources = QWEN.sources(request.checkout, request.repo_config)
    rules = claude_rules.for_copy(sources, request.checkout, request.cwd)
    return [each for each in rules if each.startswith(("Edit(", "Write("))]


def opencode_inline() -> Settings:
    import json5

    try:
        return dict(json5.loads(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}"))
    except (TypeError, ValueError) as error:
        message = f"OPENCODE_CONFIG_CONTENT cannot be read ({error}). Mend it, then retry."
        raise UserError("bad_config", message) from error


def opencode_edits(request: Request) -> dict[str, str]:
    """Every edit must ask, and the paths that the user has denied stay denied."""
    sources = OPENCODE.sources(request.checkout, request.repo_config)
    rules = (rule for each in _opencode_rules(sources, "edit") for rule in each.items())
    # OpenCode would put a file's text in the place of a project's `{file:PATH}`.
    denied = (glob for glob, word in rules if word == "deny" and glob != "*" and "{" not in glob)
    return {"*": "ask"} | dict.fromkeys(denied, "deny")


def _opencode_rules(sources: list[Source], tool: str) -> list[Settings]:
    """Each file's rules stand alone, so that a project's cannot open what the user's close."""
    layers = (*(each.settings for each in sources), opencode_inline())
    rules = (table(each, "permission").get(tool) for each in layers)
    return [each if isinstance(each, dict) else {"*": each} for each in rules if each]


def _opencode_denied(sources: list[Source], checkout: str) -> list[Test]:
    def denies(rules: Settings, path: str) -> bool:
        for glob, word in reversed(rules.items()):  # the last match decides
            pattern = os.path.expanduser(glob.replace("$HOME", "~")).replace("[", "[[]")
            if fnmatchcase(path, pattern) or fnmatchcase(f"{checkout}/{path}", pattern):
                return bool(word != "allow")
        return False

    closing = (each for each in _opencode_rules(sources, "read") if [*each.values()] != ["allow"])
    return [functools.partial(denies, each) for each in closing]


def _opencode_files(checkout: str) -> list[str]:
    base = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    folders = [f"{base}/opencode", os.path.expanduser("~/.opencode")]
    folders += filter(None, (chosen_home("OPENCODE_CONFIG_DIR", checkout), "/etc/opencode"))
    paths = [f"{each}/opencode.{end}" for each in folders for end in ("json", "jsonc")]
    paths = [f"{base}/opencode/config.json", *paths, chosen_home("OPENCODE_CONFIG", checkout) or ""]
    return list(dict.fromkeys(filter(None, paths)))


def _gemini_home(checkout: str) -> str:
    return chosen_home("GEMINI_CLI_HOME", checkout) or os.path.expanduser("~")


def _in_force(checkout: str, names: tuple[str, ...], repo_config: bool) -> list[str]:
    there = (name for name in names if os.path.isfile(os.path.join(checkout, name)))
    return [os.path.join(checkout, n) for n in there if repo_config or is_users_own(checkout, n)]


def _ignored(path: str) -> list[Pattern]:
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        lines = [line.strip() for line in file if not line.startswith("#")]
    globs = ((line.removeprefix("!").rstrip("/"), not line.startswith("!")) for line in lines)
    return [Pattern(g.lstrip("/") if "/" in g else f"**/{g}", denies) for g, denies in globs if g]


def _read(path: str) -> Settings:
    return read(path, comments=True)


def _at(settings: Settings, dotted: str) -> object:
    *parents, key = dotted.split(".")
    return functools.reduce(table, parents, settings).get(key)


GEMINI = Files(
    lambda root: [f"{_gemini_home(root)}/.gemini/settings.json", "/etc/gemini-cli/settings.json"],
    project=(".gemini/settings.json",),
    route=("model.name", "security.auth"),
    ignore=(".geminiignore",),
)
OPENCODE = Files(
    _opencode_files,
    project=tuple(f"{at}opencode.{end}" for at in ("", ".opencode/") for end in ("json", "jsonc")),
    route=("model", "provider", "enabled_providers", "disabled_providers"),
    rules=_opencode_denied,
)
QWEN = Files(
    lambda root: [f"{qwen_home(root)}/settings.json", "/etc/qwen-code/settings.json"],
    project=(".qwen/settings.json",),
    route=("model.name", "modelProviders", "security.auth", "env"),
    ignore=(".qwenignore", ".agentignore", ".aiignore"),
    rules=claude_rules.denied,
)
