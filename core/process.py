"""Running other programs so that none can outlive its deadline, a cancel, or our own death."""

import contextlib
import fcntl
import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

OUTPUT_LIMIT = 64 << 20
GRACE_SECONDS = 1.0

# The program leads its own process group. A watcher in that group blocks on a pipe that only we
# hold, so when we die, even by SIGKILL, the group goes with us.
_WATCHED = """\
exec 3<&0
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 0.5; kill -KILL 0) >/dev/null 2>&1 &
exec <"/dev/fd/$1" 3<&-
shift
exec "$@"
"""


class Cancelled(Exception):
    """The work is no longer wanted."""


class Finished(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes
    timed_out: bool = False
    overflowed: bool = False

    @property
    def never_started(self) -> bool:
        """Told by the shell's own complaint, since a program may exit 127 too."""
        return self.code in (126, 127) and self.stderr.startswith(b"reviewtui:")

    @property
    def output(self) -> str:
        return (self.stdout + self.stderr).decode("utf-8", "replace")

    def last_words(self, most: int) -> str:
        """The end of its output on one line, for a message."""
        return " ".join(self.output.split())[-most:]


def clean_environment() -> dict[str, str]:
    """Ours, less what ties a child to the caller's git command or agent session."""
    inherited = (
        "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "CODEX_THREAD_ID",
        "CLAUDE_CODE_SESSION_ID", "CLAUDE_PROJECT_DIR", "CLAUDE_PID",
    )  # fmt: skip
    return {name: value for name, value in os.environ.items() if name not in inherited}


def run(
    argv: Sequence[str],
    cwd: str,
    timeout: float,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    cancel: threading.Event | None = None,
    on_line: Callable[[bytes], None] | None = None,
    keep_fds: Sequence[int] = (),
    on_output: Callable[[bytearray], None] | None = None,
) -> Finished:
    """`on_line` gets the lines of both streams. A program that is not found exits 127.

    `on_output` is called many times a second, with all of the stream that was last written to.
    """
    deadline = time.monotonic() + timeout
    # Python would find the folder by writing a file there, which a kill could leave behind.
    folder = next(filter(os.path.isdir, (os.environ.get("TMPDIR", ""), "/tmp")), None)
    with tempfile.TemporaryFile(dir=folder) as given:
        given.write(stdin)
        given.seek(0)
        with started(argv, cwd, env, given.fileno(), keep_fds) as process:
            return _collect(process, deadline, cancel, on_line, on_output)


@contextlib.contextmanager
def started(
    argv: Sequence[str],
    cwd: str,
    env: Mapping[str, str] | None,
    stdin: int,
    keep_fds: Sequence[int] = (),
) -> Iterator[subprocess.Popen[bytes]]:
    """A program whose whole group ends with this context. `stdin` is a file or a pipe."""
    watched, lifeline = os.pipe()
    try:
        with open(fcntl.fcntl(stdin, fcntl.F_DUPFD_CLOEXEC, 4), "rb") as given:  # the shell takes 3
            process = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHED, "reviewtui", str(given.fileno()), *argv],
                cwd=cwd,
                env=clean_environment() if env is None else env,
                stdin=watched,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                pass_fds=(given.fileno(), *keep_fds),
            )
        with process:
            try:
                yield process
            finally:
                _end_group(process)
    finally:
        os.close(watched)
        os.close(lifeline)


def _collect(
    process: subprocess.Popen[bytes],
    deadline: float,
    cancel: threading.Event | None,
    on_line: Callable[[bytes], None] | None,
    on_output: Callable[[bytearray], None] | None,
) -> Finished:
    assert process.stdout and process.stderr
    out, err = bytearray(), bytearray()
    buffer = out
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, out)
        selector.register(process.stderr, selectors.EVENT_READ, err)
        while True:
            if cancel and cancel.is_set():
                raise Cancelled
            late, full = time.monotonic() > deadline, len(out) + len(err) > OUTPUT_LIMIT
            if late or full:
                return Finished(-1, bytes(out), bytes(err), late, full)
            if on_output:
                on_output(buffer)
            code = process.poll()
            # Once it has exited, read what is there: a child may keep the pipes open for ever.
            wait = 0.0 if code is not None else 0.05 if selector.get_map() else 0.002
            ready = selector.select(wait)
            if code is not None and not ready:
                return Finished(code, bytes(out), bytes(err))
            for key, _ in ready:
                chunk = os.read(key.fd, 1 << 16)
                if not chunk:
                    selector.unregister(key.fileobj)
                    continue
                buffer = key.data
                start = buffer.rfind(b"\n") + 1 if on_line and b"\n" in chunk else None
                buffer += chunk
                if on_line and start is not None:
                    for line in buffer[start:].split(b"\n")[:-1]:
                        on_line(bytes(line))


def _end_group(process: subprocess.Popen[bytes]) -> None:
    # SIGTERM first: Claude Code ends its own children, which sit in other groups, only on that.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_SECONDS)
        os.killpg(process.pid, signal.SIGKILL)
