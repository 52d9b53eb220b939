"""How a command is started in a filled copy, at each level."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from reviewtui.core import process
from reviewtui.core.disk import cache_folder, is_within
from reviewtui.core.runner import bubblewrap, environment, nono, own_git, relocation, toolchains
from reviewtui.core.runner.copies import Contents, Copy
from reviewtui.core.runner.levels import Level
from reviewtui.core.runner.reach import Places, Reach, Sandbox, around, home, reach

# Said from inside the sandbox, so that its own failure is never taken for the command's.
STARTED = b"reviewtui has started the command\n"
_ANNOUNCE = ("/bin/sh", "-c", f'echo {STARTED.decode().strip()} >&2; exec "$@"', "sh")


class Launch(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    stdin: bytes = b""
    overlays: Sequence[str] = ()


def launch(
    level: Level,
    command: str | list[str],
    copy: Copy,
    places: Places,
    sandbox: Sandbox,
    contents: Contents,
    may_overlay: bool,
) -> Launch:
    root, env = places.root, environment.inherited(sandbox)
    argv = ["/bin/sh", "-c", command] if isinstance(command, str) else command
    own = environment.own_cargo_folders(copy, env)
    if level == "full":
        overlays = {f"{root}/{path}": path in contents.built for path in contents.overlaid}
        caches = (os.path.realpath(toolchains.place(f"${n}", env)) for n in toolchains.CACHES)
        shown = (p for p in caches if may_overlay and os.path.isdir(p) and not is_within(p, root))
        overlays |= dict.fromkeys(shown, True)
        opened = _reach(copy, places, sandbox, command, env)
        own |= environment.own_caches(copy, env, overlays) | {"PWD": root, "TMPDIR": "/tmp"}
        confine = bubblewrap.command(copy, root, opened, overlays)
        return Launch([*confine, *_ANNOUNCE, *argv], env | own, overlays=list(overlays))
    argv = [*_ANNOUNCE, *(relocation.moved(word, root, copy.tree) for word in argv)]
    own |= {"PWD": copy.tree, "TMPDIR": copy.part("tmp")}
    moved = environment.relocated(copy, root, env)
    if level == "off":
        return Launch(argv, moved | own)
    opened = _reach(copy, places, sandbox, command, env)
    own |= environment.own_caches(copy, env, ()) | environment.stand_in_home(copy, opened, env)
    closed = [root, places.git_folder, cache_folder()]
    shared = around(nono.shared_folders(), [*closed, home()], closed)
    write = [*map(copy.part, ("tmp", "tree", "home", "caches")), *shared, *opened.write]
    read = [*opened.read, *map(os.path.realpath, own_git.links(copy.part("objects")))]
    orders = nono.orders(read, write, sandbox.network, moved | own)
    return Launch([*nono.command(), *argv], process.clean_environment(), orders)


def _reach(
    copy: Copy, places: Places, sandbox: Sandbox, command: str | list[str], env: dict[str, str]
) -> Reach:
    return reach(places, sandbox, command, env, own_git.borrowed_objects(copy.part("objects")))
