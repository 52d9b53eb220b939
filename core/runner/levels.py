"""Which confinement a run gets on this machine, and how to get a better one."""

import shutil
import sys
from typing import Literal

from reviewtui.core import process
from reviewtui.core.errors import UserError
from reviewtui.core.runner import bubblewrap, nono
from reviewtui.core.runner.reach import SYSTEM, Sandbox

Level = Literal["full", "partial", "off"]
_UNCONFINED = "To run them unconfined, but still in a copy, set `enabled = false` under [sandbox]."


def level(sandbox: Sandbox) -> Level:
    if not sandbox.enabled:
        return "off"
    if not bubblewrap.obstacle(sandbox.network):
        return "full"
    if missing := nono.obstacle():
        raise cannot_start(missing, sandbox)
    return "partial"


def require_partial(sandbox: Sandbox) -> None:
    """A run finds this out by itself, so only `doctor` asks."""
    orders = nono.orders(SYSTEM, ["/dev/null"], sandbox.network, {})
    if (done := process.run([*nono.command(), "/bin/sh", "-c", ":"], "/", 30, orders)).code:
        raise cannot_start(done.last_words(300), sandbox)


def cannot_start(cause: str, sandbox: Sandbox) -> UserError:
    causes = ", and ".join(filter(None, (bubblewrap.obstacle(sandbox.network), cause)))
    remedy = way_to_full(sandbox) if sys.platform == "linux" else ""
    message = f"The checks' sandbox cannot start: {causes}."
    return UserError("no_sandbox", " ".join(filter(None, (message, remedy, _UNCONFINED))))


def way_to_full(sandbox: Sandbox) -> str:
    if not sandbox.enabled:
        return "Remove `enabled = false` from [sandbox] to confine them."
    if sys.platform != "linux":
        return "Only Linux has the `full` level."
    if not bubblewrap.obstacle(sandbox.network):
        return ""
    if not shutil.which("bwrap"):
        return "For `full`, install bubblewrap, such as with `sudo apt install bubblewrap`."
    return (
        "For `full`, allow bubblewrap to make user namespaces. On Ubuntu: `sudo apt install "
        "apparmor-profiles && sudo install -m 644 /usr/share/apparmor/extra-profiles/"
        "bwrap-userns-restrict /etc/apparmor.d/ && sudo apparmor_parser -r "
        "/etc/apparmor.d/bwrap-userns-restrict`. A container must be started with that right."
    )
