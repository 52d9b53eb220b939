"""File locks, which the kernel frees when their holder dies, and the worker that one guards."""

import fcntl
import os
import sys

from reviewtui.core.store.places import folder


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
        os.set_inheritable(lock, True)
        # -P keeps the reviewed project's modules off the path. The shell forks once more, so
        # the worker is nobody's child and leaves no zombie in a long-lived dashboard.
        worker = [sys.executable, "-P", "-m", "reviewtui.core.engine.worker", home, name, str(lock)]
        pid = os.posix_spawn(
            "/bin/sh",
            ["sh", "-c", 'cd /; "$@" &', "sh", *worker],
            os.environ,
            file_actions=[
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                (
                    os.POSIX_SPAWN_OPEN,
                    1,
                    log_path(home),
                    os.O_WRONLY | os.O_CREAT | os.O_APPEND,
                    0o600,
                ),
                (os.POSIX_SPAWN_DUP2, 1, 2),
            ],
            setsid=True,
        )
        os.waitpid(pid, 0)
    finally:
        os.close(lock)
    return True
