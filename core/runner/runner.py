"""The one place where the project's `check` and `test` run: confined, and in a copy."""

import errno
import os
import re
import shutil
import signal
import threading
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from reviewtui.core import process
from reviewtui.core.disk import cache_folder
from reviewtui.core.errors import UserError
from reviewtui.core.repo.files import read_entry
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.checks.check_runs import Run
from reviewtui.core.review.model.patch import Change, Snapshot, same
from reviewtui.core.runner import copies, levels
from reviewtui.core.runner.launching import STARTED, launch
from reviewtui.core.runner.reach import Places, Sandbox
from reviewtui.core.text.decode import plain
from reviewtui.core.text.safe import duration

KEPT_OUTPUT = 1 << 20
MOST_COPIES = 3  # of one checkout
_NO_ROOM = 1 << 20  # bytes
_KILLED = (-signal.SIGKILL, 128 + signal.SIGKILL)  # a shell or a sandbox gives the second
_NO_OVERLAY, _ALL = "no-overlay", "/"
# An overlay's own folder cannot be removed, and the folders that it shows cannot be renamed.
_REFUSED_BY_AN_OVERLAY = re.compile(r"(?im)^.*(EBUSY|EXDEV|resource busy|cross-device).*$")


class Runner(NamedTuple):
    tree: Tree  # the user's. Its blobs hold the bytes of the snapshots that are run.
    git_folder: str
    sandbox: Sandbox
    timeout: float
    cancel: threading.Event

    def run(
        self,
        command: str | list[str],
        snapshot: Snapshot,
        watched: Collection[str] = (),
        on_output: Callable[[bytearray], None] = lambda _: None,
    ) -> tuple[Run, list[Change]]:
        """The result, and what the run made of the `watched` files. Its other writes are dropped.

        Raises UserError where the command could not be given a fair run.
        """
        level, root = levels.level(self.sandbox), self.tree.git.root
        # Runs that share the machine's ports or its database would fail one another.
        most = MOST_COPIES if level == "full" and not self.sandbox.network else 1
        try:
            with copies.leased(root, level, most, self.cancel) as copy:
                done = self._in_copy(copy, level, command, snapshot, on_output)
                changes = [
                    Change(path, snapshot.entries[path], after)
                    for path in watched
                    for after in [read_entry(copy.tree, path, self.tree.blobs)]
                    if not same(snapshot.entries[path], after)
                ]
                copies.finish(copy, root)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise _disk_full() from error
            raise
        output = plain(done.output[-KEPT_OUTPUT:]).replace(copy.part("tmp"), "/tmp")
        output = output.replace(copy.tree, ".").replace(root, ".")
        return Run(*self._result(command, done), output, level), changes

    def _in_copy(
        self,
        copy: copies.Copy,
        level: levels.Level,
        command: str | list[str],
        snapshot: Snapshot,
        on_output: Callable[[bytearray], None],
        was_killed: bool = False,
    ) -> process.Finished:
        root, uncovered = self.tree.git.root, copy.remembered(_NO_OVERLAY)
        may_overlay = level == "full" and _ALL not in uncovered
        what = copies.contents(self.tree, snapshot, uncovered if may_overlay else None)
        try:
            copies.fill(copy, self.tree, snapshot, what, level != "full", self.cancel)
        except UserError:  # git words a full disk in many ways
            _require_room(copy)
            raise
        places = Places(root, self.git_folder, what.ignored)
        start = launch(level, command, copy, places, self.sandbox, what, may_overlay)
        try:
            done = process.run(
                start.argv, copy.tree, self.timeout, start.stdin, start.env, self.cancel,
                on_output=on_output,
            )  # fmt: skip
        except process.Cancelled:
            copies.finish(copy, root)
            raise
        if done.code in _KILLED and not was_killed:
            # One kill, as when memory runs out, says nothing of the code or of the sandbox.
            copies.drop_writes(copy)
            return self._in_copy(copy, level, command, snapshot, on_output, was_killed=True)
        _, started, errors = done.stderr.partition(STARTED)
        if done.code:
            _require_room(copy)
        if blamed := _overlays_in_the_way(done, bool(started), start.overlays, what.overlaid):
            copy.remember(_NO_OVERLAY, [*uncovered, *blamed])
            copies.drop_writes(copy)
            return self._in_copy(copy, level, command, snapshot, on_output, was_killed)
        if not (started or done.timed_out):
            raise levels.cannot_start(done.last_words(300), self.sandbox)
        return done._replace(stderr=errors)

    def _result(self, command: str | list[str], done: process.Finished) -> tuple[int | None, str]:
        name = command if isinstance(command, str) else " ".join(command)
        if done.overflowed:
            most = f"{process.OUTPUT_LIMIT >> 20} MB"
            return None, f"`{name}` printed more than {most}, so it was stopped"
        if done.timed_out:
            return None, f"`{name}` did not finish in {duration(self.timeout)}"
        if done.code in (126, 127):
            return None, f"`{name}` could not run"
        return done.code, f"`{name}` exited {done.code}"


def last_line(output: bytearray) -> str:
    """Of a run that is under way. A line that is not ended counts, such as a row of dots."""
    text = plain(output[-2000:].replace(STARTED, b"").decode("utf-8", "replace"))
    return text.rstrip().rpartition("\n")[2].strip()


def _overlays_in_the_way(
    done: process.Finished, started: bool, overlays: Sequence[str], folders: Sequence[str]
) -> list[str]:
    """The folders to copy instead. Old kernels, old bubblewraps and some disks have no overlays."""
    if not (overlays and done.code > 0):
        return []
    if not started:
        return [_ALL]
    lines = [each[0] for each in _REFUSED_BY_AN_OVERLAY.finditer(done.output[-KEPT_OUTPUT:])]
    return [each for each in folders if any(os.path.basename(each) in line for line in lines)]


def _require_room(copy: copies.Copy) -> None:
    """A run that failed on a full disk says nothing of the code."""
    if shutil.disk_usage(copy.folder).free < _NO_ROOM:
        raise _disk_full()


def _disk_full() -> UserError:
    return UserError(
        "disk_full",
        f"The disk that holds {cache_folder()} has no room for the copy in which the check "
        "runs. Nothing is lost. Free some space, or set XDG_CACHE_HOME to another disk, and retry.",
    )
