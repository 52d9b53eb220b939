"""Reading a checker's settings, to see whether an edit makes it say less."""

import configparser
import json
import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from reviewtui.core.text import jsonc

_TOOL = (
    r"lint|ruff|flake8|mypy|pyright|pycodestyle|pydocstyle|bandit|biome|clippy|golangci|rubocop"
    r"|shellcheck|staticcheck|phpstan|psalm|semgrep|detekt|clang-tidy|[tj]sconfig|analysis_options"
)
_OWN_FILE = re.compile(
    rf"(?i)^(\.[\w.-]*({_TOOL})[\w.-]*|[\w.-]*({_TOOL})([\w.-]*\.(toml|json|jsonc|ya?ml|ini|cfg"
    r"|conf|neon|dist)|rc|\.config\.[cm]?[jt]s))$"
)
_SHARED_FILES = (
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "Cargo.toml",
    "package.json",
    "pytest.ini",
)
_SECTION = re.compile(rf"(?i)^((tool|workspace)/)?[^/]*({_TOOL})|filterwarnings")
_EXEMPTS = re.compile(r"(?i)ignore|exclu|disable|skip|suppress|(^|/)allow")
_DEMANDS = re.compile(
    r"(?i)select|enable|extends|strict|/no[A-Z]|disallow|warn|check|/level|\brules/|lints/|/report"
)
_OFF = ("off", "0", "false", "none", "allow", "ignore")
_RULE_OFF = re.compile(r"""["']?([\w@/-]+)["']?\s*:\s*\[?\s*(?:["']off["']|0\b)""")
_IGNORES = re.compile(r"(?i)ignore\w*\s*[:(]\s*\[([^\]]*)\]")


class Setting(NamedTuple):
    key: str  # from the top, parted by slashes
    value: str


def is_settings(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name in _SHARED_FILES or bool(_OWN_FILE.match(name))


def loosened(path: str, before: bytes, after: bytes) -> tuple[list[Setting], bool]:
    """The settings that make a checker say less, and whether any other tool's changed."""
    name = path.rpartition("/")[2]
    try:
        old, new = set(_settings(name, before)), set(_settings(name, after))
    except (ValueError, RecursionError, configparser.Error):
        return [], True
    theirs = {each for each in old ^ new if name not in _SHARED_FILES or _SECTION.search(each.key)}
    exempted = [each for each in theirs & new if _exempts(each)]
    # A demand that gave way to another, as when a rule is renamed, is not withdrawn.
    replaced = {each.key for each in theirs & new}
    withdrawn = [each for each in theirs & old if _demands(each) and each.key not in replaced]
    return sorted(exempted + withdrawn), theirs != old ^ new


def _exempts(setting: Setting) -> bool:
    is_off = setting.value.lower() in _OFF
    if setting.key.endswith("filterwarnings"):
        return setting.value.startswith("ignore")
    if _EXEMPTS.search(setting.key):
        return not is_off
    return is_off and bool(_DEMANDS.search(setting.key))


def _demands(setting: Setting) -> bool:
    if _EXEMPTS.search(setting.key) or setting.value.lower() in _OFF:
        return False
    return bool(_DEMANDS.search(setting.key))


def _settings(name: str, data: bytes) -> Iterator[Setting]:
    import yaml

    text = data.decode("utf-8-sig")
    if name.endswith((".js", ".cjs", ".mjs", ".ts", ".cts", ".mts")):  # a program, so not parsed
        yield from (Setting(f"/rules/{rule}", "off") for rule in _RULE_OFF.findall(text))
        globs = re.findall(r"""["']([^"']+)["']""", " ".join(_IGNORES.findall(text)))
        yield from (Setting("ignores", each) for each in globs)
    elif name.endswith("ignore"):
        yield from (Setting("ignore", each) for each in re.findall(r"(?m)^[^#!\s].*", text))
    elif name.endswith(".toml"):
        yield from _leaves("", tomllib.loads(text))
    elif text.lstrip().startswith(("{", "//", "/*")):
        yield from _leaves("", json.loads(jsonc.plain(text)))
    elif name.endswith((".yml", ".yaml", ".neon", "-tidy")):
        try:
            yield from _leaves("", yaml.load(text.expandtabs(4), yaml.BaseLoader))
        except yaml.YAMLError as error:
            raise ValueError(error) from error
    else:
        parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
        parser.read_string(f"[top]\n{text}")
        for section in parser.sections():
            for key, value in parser.items(section):
                yield from _leaves(f"{section}/{key}", re.findall(r"[^,\s]+", value))


def _leaves(key: str, value: object) -> Iterator[Setting]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _leaves(f"{key}/{name}" if key else f"{name}", each)
    elif isinstance(value, list):
        for each in value:
            yield from _leaves(key, each)
    else:
        yield Setting(key, str(value))
