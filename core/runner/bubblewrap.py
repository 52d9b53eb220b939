"""The `full` level: namespaces, with the copy mounted at the checkout's own path."""

import os
import shutil
import sys
from collections.abc import Mapping
from functools import cache

from reviewtui.core import process
from reviewtui.core.disk import is_within
from reviewtui.core.runner import own_git
from reviewtui.core.runner.copies import Copy
from reviewtui.core.runner.reach import Reach, home

# No --new-session: `process` has made one, with no terminal. The sandbox must stay in its group,
# since --die-with-parent misses a parent that dies while the sandbox starts.
_APART = (
    "--unshare-user-try", "--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try",
    "--die-with-parent", "--cap-drop", "ALL",
)  # fmt: skip
_OWN = {"/proc": ("--proc",), "/dev": ("--dev",)}
Mounts = dict[str, tuple[str, ...]]  # by the path inside: the arguments that go before it


@cache
def obstacle(network: bool = False) -> str:
    """Why it cannot be used here, if it cannot. Only starting it can tell."""
    if sys.platform != "linux":
        return "bubblewrap runs only on Linux"
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    argv = _argv({"/": ("--ro-bind", "/"), **_OWN}, network)
    done = process.run([*argv, "/bin/sh", "-c", ":"], "/", 30)
    said = " ".join(done.output.split())[:300] or "no answer"
    return f"bubblewrap cannot start ({said})" if done.code else ""


def command(copy: Copy, root: str, reach: Reach, overlays: Mapping[str, bool]) -> list[str]:
    """`overlays` says for each overlaid folder whether the writes to it last."""
    objects, caches = own_git.links(copy.part("objects")), copy.part("caches")
    mounts: Mounts = {**_OWN, "/tmp": ("--bind", copy.part("tmp")), "/var/tmp": ("--tmpfs",)}
    if home() != "/":
        mounts[home()] = ("--bind", copy.part("home"))
    mounts |= {path: ("--ro-bind-try", path) for path in reach.read}
    mounts |= {path: ("--bind", path) for path in reach.write}
    shown = (*reach.read, *reach.write, *_OWN, root)
    for link, target in reach.links.items():
        if not any(is_within(link, each) for each in shown):
            mounts.setdefault(link, ("--symlink", target))
    mounts |= {root: ("--bind", copy.tree), caches: ("--bind", caches)}
    mounts |= {link: ("--ro-bind", os.path.realpath(link)) for link in objects}
    for path, lasting in overlays.items():
        mounts[path] = ("--overlay-src", path, "--overlay", *copy.layer(path, lasting))
    return [*_argv(mounts, reach.network), "--chdir", root]


def _argv(mounts: Mounts, network: bool) -> list[str]:
    argv = [shutil.which("bwrap") or "bwrap", *_APART, *([] if network else ["--unshare-net"])]
    for path in sorted(mounts):  # a folder comes before what is mounted in it
        argv += [*mounts[path], path]
    return argv
