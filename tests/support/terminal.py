"""A program on a real pseudo-terminal."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time


class Terminal:
    def __init__(self, project, *argv, size=(45, 40)):
        self._ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        env = {**project.env, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.process = subprocess.Popen(
            argv, cwd=project.root, env=env, stdin=theirs, stdout=theirs, stderr=theirs
        )
        os.close(theirs)

    def _read(self, seconds):
        ready = select.select([self._ours], [], [], max(seconds, 0))[0]
        return os.read(self._ours, 1 << 16) if ready else b""

    def expect(self, text, seconds=60):
        """Read until it prints `text`."""
        self.expect_any([text], seconds)

    def expect_any(self, texts, seconds=60):
        """Read until it prints one of `texts`, and return that one."""
        seen, deadline = b"", time.monotonic() + seconds
        while not (found := [each for each in texts if each.encode() in seen]):
            assert time.monotonic() < deadline, f"{texts!r} never came after {seen[-2000:]!r}"
            seen += self._read(deadline - time.monotonic())
        return found[0]

    def drain(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._read(deadline - time.monotonic())

    def send(self, keys):
        os.write(self._ours, keys.encode())

    def kill(self):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)
