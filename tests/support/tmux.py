"""A tmux server on a private socket."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress

import pytest

from reviewtui.core.panes.prompt_detection import draft
from tests.support.project import MACHINE_PATH, until


def require(found, why):
    """Skip on a user's machine; in CI a skipped test would hide a broken install."""
    if not found:
        (pytest.fail if os.environ.get("REVIEWTUI_REQUIRE_CLIENTS") else pytest.skip)(why)


class Tmux:
    def __init__(self, project):
        require(shutil.which("tmux", path=MACHINE_PATH), "tmux is not installed")
        project.tool("tmux")
        self.project = project
        self.folder = tempfile.mkdtemp(prefix="tmux-")  # a socket's path must be short
        self.socket = f"{self.folder}/socket"
        self("new-session", "-d", "-x", "160", "-y", "45", "-c", str(project.root), "sh")
        project.env["TMUX"] = f"{self.socket},0,0"

    def __call__(self, *arguments):
        argv = [self.project.bin / "tmux", "-u", "-S", self.socket, "-f", os.devnull, *arguments]
        env = {**self.project.env, "SHELL": "/bin/sh"}
        return subprocess.run(argv, env=env, capture_output=True, text=True).stdout

    def open(self, *argv, cwd=None):
        """A new window that runs `argv`. Returns its pane."""
        where = ["-t", "0:", "-c", cwd or self.project.root]
        return self("new-window", "-d", "-P", "-F", "#{pane_id}", *where, *argv).strip()

    def screen(self, pane):
        return self("capture-pane", "-p", "-t", pane)

    def expect(self, pane, text, seconds=60):
        try:
            until(lambda: text in self.screen(pane), repr(text), seconds)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.screen(pane)}") from None

    def submit(self, pane, text):
        self("send-keys", "-t", pane, "-l", text)
        self.expect(pane, text[-20:])
        # Both clients take a quick Enter as part of a paste, and a busy machine makes any quick.
        self._press(pane, "Enter", lambda screen: text[-20:] not in (draft(screen) or ""))

    def choose(self, pane, option):
        """Pick a row of a menu, which drops the keys that come as it opens."""
        self.expect(pane, option)
        selected = re.compile(rf"(?m)^\s*[›❯] .*{re.escape(option)}")
        if not selected.search(self.screen(pane)):
            self._press(pane, "Down", selected.search)
        self._press(pane, "Enter", lambda screen: option not in screen)

    def _press(self, pane, key, taken):
        for _ in range(10):
            time.sleep(0.5)
            self("send-keys", "-t", pane, key)
            with suppress(AssertionError):
                return until(lambda: taken(self.screen(pane)), seconds=5)
        raise AssertionError(f"{key} was not taken\n{self.screen(pane)}")

    def close(self):
        self("kill-server")
        shutil.rmtree(self.folder, ignore_errors=True)
