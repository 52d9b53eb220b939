"""File locks, which the kernel frees when their holder dies, and the worker that one guards."""

import os
import sys

from reviewtui.core.disk import take_lock
from reviewtui.core.store.paths import find_checkout, folder

TYPE_CHECKING = False  # importing `typing` would slow the hook
if TYPE_CHECKING:
    import _socket

STANDBY = "standby"
_standbys: "dict[str, _socket.socket]" = {}


def try_lock(path: str) -> int | None:
    """A descriptor that holds the lock until it is closed; None if someone else holds it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    if take_lock(descriptor):
        return descriptor
    os.close(descriptor)
    return None


def lock_path(home: str, name: str) -> str:
    return os.path.join(folder(home, "locks"), name)


def log_path(home: str) -> str:
    return os.path.join(home, "worker.log")


def start_worker(home: str, name: str) -> bool:
    """Start the worker of a review unless it has one. Returns whether one was started.

    The lock is taken here and handed over, so nobody ever holds it without a worker following.
    """
    lock = try_lock(lock_path(home, name))
    if lock is None:
        return False
    try:
        if not _hand_to_standby(home, name, lock):
            _spawn(home, name, lock)
    finally:
        os.close(lock)
    return True


def start_standby() -> None:
    """Start this checkout's worker before its work is known, so that it loads the scanner sooner.

    `start_worker` hands it a name and a lock. If this process ends first, so does the standby.
    """
    import _socket  # `socket` is slow to import

    try:
        if checkout := find_checkout(os.getcwd()):
            ours, theirs = _socket.socketpair()
            _spawn(home := folder(checkout[1]), STANDBY, theirs.fileno())
            theirs.close()
            _standbys[home] = ours
    except OSError:  # such as in a sandbox that may only read; the command meets it, and reports it
        return


def _hand_to_standby(home: str, name: str, lock: int) -> bool:
    if (channel := _standbys.pop(home, None)) is None:
        return False
    import _socket

    rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, lock.to_bytes(4, sys.byteorder))
    try:
        return bool(channel.sendmsg([name.encode()], [rights]))
    except OSError:  # it has died
        return False
    finally:
        channel.close()


def await_work(channel: int) -> tuple[str, int] | None:
    """For a standby: the name and the lock that it is handed, if any."""
    import socket

    with socket.socket(fileno=channel) as opened:
        name, locks, _, _ = socket.recv_fds(opened, 1024, 1)
    return (name.decode(), locks[0]) if locks else None


def _spawn(home: str, name: str, inherited: int) -> None:
    import subprocess  # slow to import, and most runs of the hook start nothing

    # -P keeps the reviewed project's modules off the path. The shell forks once more, so
    # the worker is nobody's child and leaves no zombie in a long-lived dashboard.
    worker = [sys.executable, "-P", "-m", "reviewtui.core.engine.worker"]
    argv = ["/bin/sh", "-c", 'cd /; "$@" &', "sh", *worker, home, name, str(inherited)]
    with open(os.open(log_path(home), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as log:
        subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=(inherited,),
            start_new_session=True,
        )
