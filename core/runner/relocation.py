"""Leading a copy's environments to the copy, where it cannot be at the checkout's own path."""

import base64
import glob
import hashlib
import os
import re
import tomllib
from collections.abc import Iterable
from functools import cache

from reviewtui.core.repo import pool
from reviewtui.core.repo.files import locate

# Where installers write the project's path, from the folder of an environment.
_PLACES = (
    "bin/*", ".bin/*", "pyvenv.cfg", "*/bin/*", "*/pyvenv.cfg", "*/.tox-info.json",
    *(f"{env}lib/python*/site-packages/{each}" for env in ("", "*/") for each in (
        "*.pth", "*.egg-link", "*editable*.py", "*.dist-info/direct_url.json",
    )),
)  # fmt: skip
_LARGEST = 1 << 20


def moved(text: str, old: str, new: str) -> str:
    return _spellings(old).sub(lambda _: new, text)


@cache
def _spellings(folder: str) -> re.Pattern[str]:
    """Tools write down the path as the user's shell has it, which may lead through a link."""
    names = {folder}
    for named in (os.path.expanduser("~"), os.environ.get("PWD", "/")):
        through = os.path.normpath(f"{named}/{os.path.relpath(folder, os.path.realpath(named))}")
        if os.path.realpath(through) == folder:
            names.add(through)
    return re.compile(rf"(?<![\w.-])({'|'.join(map(re.escape, names))})(?![\w.-])")


def relocate(copy: str, checkout: str, folders: Iterable[str]) -> None:
    """`folders` are the ignored ones, among which are virtual environments and `node_modules`."""
    for folder in (os.path.join(copy, each) for each in folders):
        for found in (p for each in _PLACES for p in glob.glob(each, root_dir=folder)):
            path = locate(copy, os.path.relpath(os.path.join(folder, found), copy))
            if path and os.path.isfile(path) and not os.path.islink(path):
                _rewrite(path, checkout, copy)


def _rewrite(path: str, old: str, new: str) -> None:
    data = pool.read(path) if os.path.getsize(path) <= _LARGEST else b""
    if b"\0" not in data and (text := moved(os.fsdecode(data), old, new)) != os.fsdecode(data):
        os.chmod(path, os.stat(path).st_mode | 0o200)
        pool.write(path, os.fsencode(text))


def poetry_environment(checkout: str, folders: Iterable[str]) -> str | None:
    """Poetry names an environment after the project's path, so it would not find it from a copy."""
    digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(checkout)).digest())[:8].decode()
    for folder in folders:
        if found := glob.glob(f"{glob.escape(folder)}/*-{digest}-py*"):
            chosen = tomllib.loads(os.fsdecode(pool.read(f"{folder}/envs.toml")))
            active = {f"{folder}/{name}-py{each.get('minor')}" for name, each in chosen.items()}
            return max(found, key=lambda each: (each in active, os.path.getmtime(each)))
    return None
