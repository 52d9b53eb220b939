"""The rules under `.claude/rules` that apply to a change."""

import os
import re
from collections.abc import Collection

from reviewtui.core.disk import files_under
from reviewtui.core.repo.files import read_bytes
from reviewtui.core.review.model import terms

_FRONT_MATTER = re.compile(r"(?s)---[ \t]*\r?\n(.*?)\n---")


def applying(root: str, changed: Collection[str], held: Collection[str] = ()) -> list[str]:
    """A `held` rule applies in any case, since the change may have narrowed or removed it."""
    found = []
    for folder in terms.folders_above(changed):
        prefix = os.path.join(folder, "")
        rules = f"{prefix}{terms.RULES_FOLDER}"
        inside = [path.removeprefix(prefix) for path in changed if path.startswith(prefix)]
        found += [p for p in _files(root, rules) if covers(read_bytes(root, p) or b"", inside)]
        found += [path for path in held if path.startswith(f"{rules}/") and path.endswith(".md")]
    return sorted(set(found))


def present(root: str, changed: Collection[str]) -> list[str]:
    folders = (os.path.join(each, terms.RULES_FOLDER) for each in terms.folders_above(changed))
    return [path for folder in folders for path in _files(root, folder)]


def _files(root: str, folder: str) -> list[str]:
    paths = files_under(os.path.join(root, folder))
    return [os.path.relpath(path, root) for path in paths if path.endswith(".md")]


def covers(rule: bytes, paths: Collection[str]) -> bool:
    """A rule with `paths` in its front matter is only for those. If in doubt, it applies."""
    if not (front := _FRONT_MATTER.match(rule.decode("utf-8-sig", "replace"))):
        return True
    import yaml
    from wcmatch import glob

    try:
        globs = yaml.safe_load(front[1])["paths"]
    except (yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError):
        return True
    if isinstance(globs, str):
        globs = re.split(r",(?![^{]*})", globs)
    if not (globs and isinstance(globs, list) and all(isinstance(each, str) for each in globs)):
        return True
    plain = [each.strip().removeprefix("./").strip("/") for each in globs]
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.MATCHBASE
    return bool(glob.globfilter(list(paths), [*plain, *(f"{p}/**" for p in plain)], flags=flags))
