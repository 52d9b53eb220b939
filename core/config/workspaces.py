"""The packages of a repository that holds several, as its own manifests list them."""

import posixpath
import re
import tomllib
from collections.abc import Sequence

from wcmatch import glob

from reviewtui.core.formats.json_values import dig
from reviewtui.core.prompts.schemas import json_object
from reviewtui.core.repo.files import read_bytes

_NOT_A_PACKAGE = re.compile(r"(^|/)(vendor|third_party|node_modules|testdata|fixtures|[._][^/]*)/")


def text(root: str, path: str) -> str:
    return (read_bytes(root, path) or b"").decode("utf-8-sig", "replace")


def folders_with(name: str, files: Sequence[str]) -> list[str]:
    """The folders below the top that hold a manifest of this name."""
    found = (path for path in files if path.endswith(f"/{name}"))
    return sorted(posixpath.dirname(path) for path in found if not _NOT_A_PACKAGE.search(path))


def cargo_workspace(root: str, folder: str) -> object:
    """The `[workspace]` table of the folder's manifest, or None."""
    return dig(_toml(root, posixpath.join(folder, "Cargo.toml")), "workspace")


def node_members(root: str, files: Sequence[str]) -> list[str]:
    import yaml

    listed = json_object(text(root, "package.json")).get("workspaces")
    try:
        pnpm = dig(yaml.safe_load(text(root, "pnpm-workspace.yaml")), "packages")
    except yaml.YAMLError:
        pnpm = None
    patterns = _strings(pnpm or dig(listed, "packages") or listed)
    left_out = [each[1:] for each in patterns if each.startswith("!")]
    return _matching(folders_with("package.json", files), patterns, left_out)


def uv_members(root: str, files: Sequence[str]) -> list[str]:
    table = dig(_toml(root, "pyproject.toml"), "tool", "uv", "workspace")
    patterns, left_out = (_strings(dig(table, key)) for key in ("members", "exclude"))
    return _matching(folders_with("pyproject.toml", files), patterns, left_out)


def go_members(root: str) -> set[str]:
    """The modules that `go.work` uses. The top folder is the empty string."""
    lines = re.findall(
        r'(?m)^\s*(?:use\s*\(?\s*)?"?([\w./-]+)"?\s*\)?\s*(?://.*)?$', text(root, "go.work")
    )
    return {"" if each == "." else each for each in map(posixpath.normpath, lines)}


def _matching(
    folders: Sequence[str], patterns: Sequence[str], left_out: Sequence[str]
) -> list[str]:
    def matches(folder: str, globs: Sequence[str]) -> bool:
        normal = [posixpath.normpath(each) for each in globs]
        return glob.globmatch(f"{folder}/", normal, flags=glob.GLOBSTAR | glob.BRACE)

    return [each for each in folders if matches(each, patterns) and not matches(each, left_out)]


def _toml(root: str, path: str) -> object:
    try:
        return tomllib.loads(text(root, path))
    except tomllib.TOMLDecodeError:
        return None


def _strings(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
