"""The environment of a run: the user's, less what is withheld, and led away from their caches."""

import contextlib
import os
import shutil
from collections.abc import Collection, Mapping

from reviewtui.core import process
from reviewtui.core.disk import is_within, names_in
from reviewtui.core.masking.variables import is_withheld
from reviewtui.core.repo import pool
from reviewtui.core.runner import relocation, toolchains
from reviewtui.core.runner.copies import Copy
from reviewtui.core.runner.reach import Reach, Sandbox, home

_NO_INSTALL = {  # these would otherwise install the project again first, which needs the network
    "UV_NO_SYNC": "1",
    "pnpm_config_verify_deps_before_run": "false",
}
_CARGO_FOLDERS = {
    "CARGO_TARGET_DIR": "target-dir",
    "CARGO_BUILD_TARGET_DIR": "target-dir",
    "CARGO_BUILD_BUILD_DIR": "build-dir",
}
_PYTHON_HOOK = os.path.join(os.path.dirname(__file__), "python")


def inherited(sandbox: Sandbox) -> dict[str, str]:
    kept = {
        name: value
        for name, value in process.clean_environment().items()
        if name in sandbox.env or not is_withheld(name, value)
    }
    kept.pop("OLDPWD", None)
    offline = {"UV_OFFLINE": "1"} if sandbox.enabled and not sandbox.network else {}
    return {**_NO_INSTALL, **offline, **kept}


def own_cargo_folders(copy: Copy, env: Mapping[str, str]) -> dict[str, str]:
    """cargo trusts a shared folder by file times, so the user would run the copy's code."""
    settings = toolchains.cargo_settings(env).get("build", {})
    names = [name for name, key in _CARGO_FOLDERS.items() if name in env or key in settings]
    return dict.fromkeys(names, copy.part("caches/cargo"))


def own_caches(copy: Copy, env: Mapping[str, str], overlaid: Collection[str]) -> dict[str, str]:
    """An `overlaid` cache shows the user's, and keeps the run's writes apart."""
    found = {}
    for name in toolchains.CACHES:
        theirs = os.path.realpath(toolchains.place(f"${name}", env))
        found[name] = theirs if theirs in overlaid else copy.part(f"caches/{name.lower()}")
    if not os.path.exists(found["GOCACHE"]):
        _link_entries(toolchains.place("$GOCACHE", env), found["GOCACHE"])
    # pre-commit writes to its list of hooks, which names their folders by their full paths.
    os.makedirs(hooks := copy.part("caches/pre-commit"), exist_ok=True)
    pool.delete(f"{hooks}/db.db")
    with contextlib.suppress(FileNotFoundError):
        shutil.copy(toolchains.place("$PRE_COMMIT_HOME/db.db", env), hooks)
    return {**found, "PRE_COMMIT_HOME": hooks}


def _link_entries(theirs: str, ours: str) -> None:
    """Go names its entries by their content, so it only reads the old ones and adds its own."""
    for group in names_in(theirs):
        for name in names_in(f"{theirs}/{group}"):
            os.makedirs(f"{ours}/{group}", exist_ok=True)
            os.symlink(f"{theirs}/{group}/{name}", f"{ours}/{group}/{name}")


def relocated(copy: Copy, root: str, env: Mapping[str, str]) -> dict[str, str]:
    """For a copy that is not at the checkout's own path."""
    found = {name: relocation.moved(value, root, copy.tree) for name, value in env.items()}
    kept = [toolchains.place("$POETRY_VIRTUALENVS_PATH", env)]
    if not os.path.isdir(f"{root}/.venv") and (own := relocation.poetry_environment(root, kept)):
        found.setdefault("VIRTUAL_ENV", own)
    shutil.copytree(_PYTHON_HOOK, hook := copy.part("tmp/.python"))
    return found | {
        "PYTHONPATH": os.pathsep.join(filter(None, (hook, found.get("PYTHONPATH")))),
        "REVIEWTUI_CHECKOUT": root,
        "REVIEWTUI_COPY": copy.tree,
    }


def stand_in_home(copy: Copy, reach: Reach, env: Mapping[str, str]) -> dict[str, str]:
    """A home with links to what is open in the user's.

    Many tools stop at a settings file that is there but cannot be read, or at a cache that cannot
    be written, and Landlock can hide nothing.
    """
    theirs, ours = home(), copy.part("home")
    opened = {path: path for path in (*reach.read, *reach.write)} | reach.links
    for path in sorted(each for each in opened if each != theirs and is_within(each, theirs)):
        link = os.path.join(ours, os.path.relpath(path, theirs))
        if os.path.realpath(link) == link:  # and so it is not behind an earlier link
            os.makedirs(os.path.dirname(link), exist_ok=True)
            pool.delete(link)
            os.symlink(opened[path], link)
    folders = {name: value for name, value in env.items() if name.startswith("XDG_")}
    folders = {name: relocation.moved(value, theirs, ours) for name, value in folders.items()}
    # cargo builds every package again if the path of its sources changes.
    return {**folders, "HOME": ours, "CARGO_HOME": toolchains.place("$CARGO_HOME", env)}
