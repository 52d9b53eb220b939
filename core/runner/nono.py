"""The `partial` level: Landlock on Linux and Seatbelt on macOS, through nono-py.

Confinement cannot be lifted again, so this file is also run as the program that confines itself
and then becomes the project's command. It imports nothing of ours, to start quickly.
"""

import contextlib
import ctypes
import importlib.util
import json
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import Any

_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/ptmx")
_LISTENING = "0A"
_PR_CAPBSET_DROP, _PR_SET_CHILD_SUBREAPER, _ACCESS_TO_FILES = 24, 36, 1


def obstacle() -> str:
    if importlib.util.find_spec("nono_py"):
        return ""
    return "nono-py has no build for this Python (reviewtui on Python 3.11 to 3.14 has it)"


def shared_folders() -> list[str]:
    """What ordinary programs write to, and what cannot be made private without namespaces."""
    if sys.platform == "darwin":  # xcrun, clang and mktemp go there whatever TMPDIR says
        temporary = os.path.realpath(os.environ.get("TMPDIR", "/tmp"))
        own = [os.path.dirname(temporary)] if "/var/folders/" in temporary else []
        return ["/dev", "/tmp", *own]
    return [*_DEVICES, "/dev/shm", "/dev/pts"]


def command() -> list[str]:
    return [sys.executable, "-P", "-E", __file__]


def orders(
    read: Sequence[str], write: Sequence[str], network: bool, env: Mapping[str, str]
) -> bytes:
    """What the command reads on stdin. The first of `write` may hold the run's own sockets."""
    return json.dumps({"read": read, "write": write, "network": network, "env": env}).encode()


def _free_ports() -> set[int]:
    """Those that the system hands out, less the ones on which this machine's servers listen."""
    with open("/proc/sys/net/ipv4/ip_local_port_range") as file:
        first, last = map(int, file.read().split())
    ports = set(range(first, last + 1))
    for table in filter(os.path.exists, ("/proc/net/tcp", "/proc/net/tcp6")):
        with open(table) as file:
            rows = [line.split() for line in file]
        ports -= {int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == _LISTENING}
    return ports


def _give_up_roots_powers() -> None:
    """With them, a run in a container could read the environment of any process."""
    for capability in range(_ACCESS_TO_FILES + 1, 64) if os.geteuid() == 0 else ():
        _prctl(_PR_CAPBSET_DROP, capability)


def _confine(given: dict[str, Any]) -> None:
    nono = importlib.import_module("nono_py")
    rights = nono.CapabilitySet()
    for key, mode in (("read", nono.AccessMode.READ), ("write", nono.AccessMode.READ_WRITE)):
        for path in filter(os.path.exists, given[key]):
            (rights.allow_path if os.path.isdir(path) else rights.allow_file)(path, mode)
    if not given["network"]:
        rights.block_network()
    if sys.platform == "darwin":
        rights.allow_localhost_port(0)
        rights.platform_rule("(allow ipc-posix-sem*)")  # Python's multiprocessing
        own = json.dumps(given["write"][0], ensure_ascii=False)
        rights.platform_rule(f"(allow network-bind network-outbound (subpath {own}))")
        rights.platform_rule("(allow system-socket (socket-domain AF_UNIX))")
        nono.apply(rights)
    else:
        _give_up_roots_powers()
        rights.allow_path("/proc", nono.AccessMode.READ)
        if not given["network"] and nono.detect_abi().has_network:  # for a test's own server
            rights.allow_bind_port(0)
            for port in _free_ports():
                rights.allow_localhost_port(port)
        nono.apply_seccomp(rights)


def _become(argv: list[str], given: dict[str, Any]) -> None:
    try:
        _confine(given)
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        sys.exit(f"nono-py cannot start ({error})")
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and a child would too
        signal.signal(number, signal.SIG_DFL)
    os.execve(argv[0], argv, given["env"])


def _supervise(child: int) -> None:
    """A server that the command has detached comes to us as an orphan, and ends with the run."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        while (ended := os.wait())[0] != child:
            pass
        code = os.waitstatus_to_exitcode(ended[1])
        sys.exit(code if code >= 0 else 128 - code)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        while left := _children():
            for each in left:
                os.kill(each, signal.SIGKILL)
                os.waitpid(each, 0)


def _children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{name}/stat", "rb") as file:
            if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _main() -> None:
    given = json.load(sys.stdin)
    if sys.platform == "linux":
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        if child := os.fork():
            _supervise(child)
    _become(sys.argv[1:], given)


if __name__ == "__main__":
    _main()
