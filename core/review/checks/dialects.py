"""What a file's name and text tell of its language, and when they leave its dialect open."""

import os
import re
from collections.abc import Callable

from reviewtui.core.text import jsonc

_INTERPRETERS = {"python": ".py", "bash": ".sh", "sh": ".sh", "dash": ".sh", "zsh": ".zsh"}
_WITH_COMMENTS = re.compile(
    r"(^|/)(\.vscode/.*|\.devcontainer/.*|\.zed/.*|([tj]sconfig|appsettings)([.-][^/]*)?"
    r"|[^/]*\.tsconfig|\.?devcontainer|\.(eslint|oxlint|babel|jshint|swc|mocha)rc|tslint|typedoc"
    r"|deno|turbo|rush|nx|api-extractor|pyrightconfig|language-configuration|\.?cspell)\.json$"
)
_STRICT = re.compile(r"(^|/)(package(-lock)?|composer|npm-shrinkwrap)\.json$")
_DATA = (".json", ".jsonc", ".yaml", ".yml", ".toml", ".md", ".markdown", ".mdx")
_TAG = rb"(?<!\$)\{\{-?\s*[\w.$#/(][^\n]*?\}\}+|\{%[^\n]*?%\}|<%[^\n]*?%>"
_TAG_AS_A_LINE = re.compile(rb"(?m)^[ \t]*(\{\{|\{%|<%|\{#)")
_TEMPLATES = re.compile(r"(^|/)(_?templates?|[^/]*\{\{[^/]*)/|\.(tmpl|tpl|template)\.")
_FIXTURES = re.compile(r"(^|/)(testdata|test[-_]data|(__)?fixtures?(__)?|tests/(ui|compile-fail))/")


def kind_of(path: str, data: bytes) -> str:
    """The suffix whose checker reads this file. A script's first line outweighs `.sh`."""
    suffix = os.path.splitext(path)[1].lower()
    if _WITH_COMMENTS.search(path):
        return ".jsonc"
    if suffix in ("", ".sh") and data.startswith(b"#!"):
        words = re.findall(r"[a-z]+", data.partition(b"\n")[0].decode("latin-1"))
        return next((_INTERPRETERS[each] for each in words if each in _INTERPRETERS), "")
    return suffix


def ending(path: str) -> str:
    """All of a name that a tool goes by, which is two suffixes for a declaration file."""
    found = re.search(r"\.d\.[cm]?ts$", path)
    return found[0] if found else os.path.splitext(path)[1]


def may_allow_comments(path: str, data: bytes) -> bool:
    text = data.decode("utf-8", "replace")
    is_open = path.endswith(".json") and not _STRICT.search(path)
    return is_open and jsonc.without_comments(text) != text


def is_template(path: str, data: bytes, parses: Callable[[bytes], bool]) -> bool:
    """For a file that does not parse: whether a template's tags may be the cause."""
    if not re.search(_TAG, data):
        return False
    if _TEMPLATES.search(path):
        return True
    if not path.endswith(_DATA):  # in code, the same brackets have a meaning of their own
        return False
    # What a tag on a line of its own expands to cannot be known. Any other stands for a value.
    is_open = _TAG_AS_A_LINE.search(data) and not path.endswith((".md", ".markdown", ".mdx"))
    return bool(is_open) or parses(re.sub(_TAG, b"0", data))


def is_fixture(path: str) -> bool:
    return bool(_FIXTURES.search(path))


def stops_at_an_extension(output: str) -> bool:
    """Whether node's complaint points at JSX or a decorator, which need a compiler."""
    found = re.search(r"(?m)^(.*)\n([ \t]*)\^", output)
    if found is None:  # a line too long to show
        return "Unexpected token '<'" in output
    return bool(re.match(r"<([A-Za-z>]|$)|@[A-Za-z_]", found[1][len(found[2]) :]))
