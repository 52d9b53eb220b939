"""File locks, which the kernel frees when their holder dies, and the worker that one guards."""

import fcntl
import os
import sys

from reviewtui.core.store.paths import folder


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
        # -P keeps the reviewed project's modules off the path. The shell forks once more, so
        # the worker is nobody's child and leaves no zombie in a long-lived dashboard.
        worker = [sys.executable, "-P", "-m", "reviewtui.core.engine.worker", home, name, str(lock)]
        _run_in_new_session(["/bin/sh", "-c", 'cd /; "$@" &', "sh", *worker], log_path(home), lock)
    finally:
        os.close(lock)
    return True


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
