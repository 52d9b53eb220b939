"""What a confined run may read and write besides its copy. Everything else is closed."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reviewtui.core.disk import cache_folder, is_within, names_in
from reviewtui.core.errors import UserError
from reviewtui.core.runner import programs, toolchains

_LINUX = """/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /nix/store /gnu/store /snap
    /run/current-system /home/linuxbrew /var/lib/dpkg /var/lib/gems /var/cache/fontconfig"""
_MACOS = """/usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot /Library
    /Applications /opt /nix/store /etc /var/db /var/select"""
SYSTEM = (_MACOS if sys.platform == "darwin" else _LINUX).split()
_WITH_NETWORK = ("/etc/resolv.conf", "/var/run/postgresql", "/var/run/mysqld")
_SHARED = ("/tmp", "/var/tmp", "/run", "~/.local/share", "~/.local/state", "~/Library")
_MOST_LINKS = 40


class Sandbox(NamedTuple):
    """The `[sandbox]` table of the configuration."""

    enabled: bool = True
    network: bool = False
    read: Sequence[str] = ()
    write: Sequence[str] = ()
    env: Sequence[str] = ()


class Reach(NamedTuple):
    """Real paths, of which none lies in another of its list."""

    read: list[str]
    write: list[str]
    links: dict[str, str]  # those on the way to them, each with the real path that it leads to
    network: bool


class Places(NamedTuple):
    root: str
    git_folder: str  # the common one, which holds the ledger
    ignored: Sequence[str]


def home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def reach(
    places: Places,
    sandbox: Sandbox,
    command: str | Sequence[str],
    env: Mapping[str, str],
    also: Iterable[str],
) -> Reach:
    """`also` are further paths to read. The checkout stays closed, whatever the settings say."""
    closed = [places.root, places.git_folder, cache_folder()]
    read, write = (
        [os.path.join(places.root, os.path.expanduser(each)) for each in paths]
        for paths in (sandbox.read, sandbox.write)
    )
    for path in write:
        if not (os.path.lexists(path) or is_within(os.path.realpath(path), places.root)):
            try:
                os.makedirs(path)
            except OSError as error:
                why = f"[sandbox] `write` names {path}, which cannot be made: {error.strerror}."
                raise UserError("bad_config", f"{why} Make it, or remove it there.") from error
    needed = [*SYSTEM, *(_WITH_NETWORK if sandbox.network else ())]
    needed += _tools(places, command, env)
    links: dict[str, str] = {}
    for path in (*needed, *read, *write, os.path.expanduser("~")):
        links.update(_links_on_the_way(path))
    readable = [*around(needed, [*closed, home()], closed), *around(read, closed, closed)]
    readable += map(os.path.realpath, filter(os.path.exists, also))
    writable = _outermost(around(write, closed, closed))
    readable = [p for p in _outermost(readable) if not any(is_within(p, w) for w in writable)]
    return Reach(readable, writable, links, sandbox.network)


def _tools(places: Places, command: str | Sequence[str], env: Mapping[str, str]) -> list[str]:
    system, own = [os.path.realpath(each) for each in SYSTEM], home()
    private = [own, places.root, places.git_folder, cache_folder()]
    private += [os.path.realpath(os.path.expanduser(each)) for each in _SHARED]
    main = os.path.dirname(places.git_folder)

    def is_mixed(path: str) -> bool:
        folder, name = os.path.split(path := os.path.realpath(path))
        # A tool's folder in the home, such as ~/.cargo, holds its login beside its programs.
        return (folder == own and name[0] == ".") or any(is_within(p, path) for p in private)

    def is_system(path: str) -> bool:
        return any(is_within(path, each) for each in system) and not is_within(path, own)

    found = programs.Programs(is_system, is_mixed)
    for path, is_script in programs.named_in(command, places.root):
        (found.add_script if is_script else found.add)(path, is_named=True)
    found.add_search_path(env.get("PATH", os.defpath).split(os.pathsep))
    linked = []
    for path in (os.path.join(places.root, each) for each in places.ignored):
        found.add_environment(path)
        if os.path.islink(path):  # such as packages that worktrees share
            linked.append(os.path.join(os.path.dirname(path), os.readlink(path)))
    for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"):
        found.add_environment(env.get(name, places.root))
    given = [*toolchains.readable(env), *linked]
    for folder in _environments(env):
        found.add(os.path.join(folder, "bin/python"))
    # An editable install of the main checkout would have a worktree's tests run on other code.
    paths = [p for p in found.paths if not is_within(p, main) or _is_installed(p, main)]
    return [*paths, *(p for p in given if not any(is_within(x, p) for x in private))]


def _environments(env: Mapping[str, str]) -> Iterator[str]:
    """Those that Poetry, Pipenv and pre-commit keep. Each may stand on a Python of its own."""
    for kept in ("$POETRY_VIRTUALENVS_PATH", "$WORKON_HOME"):
        folder = toolchains.place(kept, env)
        yield from (os.path.join(folder, name) for name in names_in(folder))
    hooks = toolchains.place("$PRE_COMMIT_HOME", env)
    for folder in (os.path.join(hooks, name) for name in names_in(hooks)):
        yield from (f"{folder}/{name}" for name in names_in(folder) if name.startswith("py_env"))


def _is_installed(path: str, main: str) -> bool:
    folders = (f"{main}/{name}" for name in names_in(main))
    return "/node_modules" in path or any(
        is_within(path, each) and os.path.exists(f"{each}/pyvenv.cfg") for each in folders
    )


def around(paths: Iterable[str], hidden: Sequence[str], closed: Sequence[str]) -> Iterator[str]:
    """A folder that holds a `hidden` one is opened part by part, since Landlock cannot deny.

    What lies inside a hidden folder can still be opened by its own name, unless that is `closed`.
    """
    for path in {os.path.realpath(each) for each in paths if os.path.exists(each)}:
        if path in hidden or any(is_within(path, each) for each in closed):
            continue
        if any(is_within(each, path) for each in hidden):
            parts = (os.path.join(path, name) for name in os.listdir(path))
            yield from around((p for p in parts if not os.path.islink(p)), hidden, closed)
        else:
            yield path


def _outermost(paths: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for path in sorted(set(paths), key=lambda each: each.split("/")):
        if not (kept and is_within(path, kept[-1])):
            kept.append(path)
    return kept


def _links_on_the_way(path: str) -> dict[str, str]:
    found: dict[str, str] = {}
    folder, names = "/", path.split("/") if os.path.exists(path) else []
    while names and len(found) < _MOST_LINKS:
        step = os.path.normpath(os.path.join(folder, names.pop(0)))
        if os.path.islink(step):
            found[step], target = os.path.realpath(step), os.readlink(step)
            folder, names = "/" if os.path.isabs(target) else folder, target.split("/") + names
        else:
            folder = step
    return found
