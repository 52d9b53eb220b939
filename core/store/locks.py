"""File locks, which the kernel frees when their holder dies, and the worker that one guards."""

import fcntl
import os
import sys

from reviewtui.core.store.paths import folder

TYPE_CHECKING = False  # importing `typing` would slow the hook
if TYPE_CHECKING:
    import _socket

STANDBY = "standby"
_LARGE_INDEX = 400_000  # bytes, or about 5,000 files; in a smaller checkout there is little to gain
_standbys: "dict[str, _socket.socket]" = {}


def try_lock(path: str) -> int | None:
    """A descriptor that holds the lock until it is closed; None if someone else holds it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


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


def start_standby(home: str) -> None:
    """Start a worker before its work is known, so that it loads the scanner while git is busy.

    `start_worker` hands it a name and a lock. If this process ends first, so does the standby.
    """
    import _socket  # `socket` is slow to import

    index = os.path.join(os.path.dirname(home), "index")
    if not (os.access(home, os.W_OK) and os.path.isfile(index)):
        return
    if os.path.getsize(index) > _LARGE_INDEX:
        ours, theirs = _socket.socketpair()
        _spawn(home, STANDBY, theirs.fileno())
        theirs.close()
        _standbys[home] = ours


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
    # -P keeps the reviewed project's modules off the path. The shell forks once more, so
    # the worker is nobody's child and leaves no zombie in a long-lived dashboard.
    worker = [
        sys.executable,
        "-P",
        "-m",
        "reviewtui.core.engine.worker",
        home,
        name,
        str(inherited),
    ]
    argv = ["/bin/sh", "-c", 'cd /; "$@" &', "sh", *worker]
    _run_in_new_session(argv, log_path(home), inherited)


def _run_in_new_session(argv: list[str], log: str, lock: int) -> None:
    """posix_spawn goes first, since importing subprocess would slow the hook."""
    output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    try:
        os.set_inheritable(lock, True)
        streams = [
            (os.POSIX_SPAWN_DUP2, output, 1),
            (os.POSIX_SPAWN_DUP2, output, 2),
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        ]
        os.waitpid(os.posix_spawn(argv[0], argv, os.environ, file_actions=streams, setsid=True), 0)
    except NotImplementedError:  # a Python built for an old C library, as conda's and uv's are
        import subprocess

        subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=(lock,),
            start_new_session=True,
        )
    finally:
        os.close(output)
