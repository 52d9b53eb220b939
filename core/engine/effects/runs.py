"""A task's runs of the project's commands: the code that they get, and how they are shown."""

import contextlib
import os
import shlex
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from reviewtui.core.config.load import FILES
from reviewtui.core.engine import outgoing
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.site import Site, require_same_branch
from reviewtui.core.repo import patching
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.checks import survival
from reviewtui.core.review.checks.check_runs import Run, verdict
from reviewtui.core.review.model.patch import PLAIN_FILE, Change, Entry, Snapshot, Write
from reviewtui.core.review.rules.scheduler import Batch
from reviewtui.core.runner.runner import last_line
from reviewtui.core.store import workers

SHOWN_EVERY = 0.25  # seconds
_MOST_UNTRACKED = 64 << 20  # bytes


class Code(NamedTuple):
    """The user's tree at one moment, as a value. Patches go in and out of it in memory."""

    tree: Tree  # whose blobs hold the bytes
    snapshot: Snapshot
    writes: tuple[Write, ...]  # the review's, up to that moment

    def changed(self, changes: Iterable[Change]) -> "Code":
        entries = self.snapshot.entries | {each.path: each.after for each in changes}
        return self._replace(snapshot=self.snapshot._replace(entries=entries))

    def with_files(self, files: Mapping[str, bytes | None]) -> "Code":
        changes = []
        for path, data in files.items():
            mode = (self.snapshot.entries.get(path) or Entry(PLAIN_FILE, "")).mode
            after = None if data is None else Entry(mode, self.tree.blobs.put(data))
            changes.append(Change(path, None, after))
        return self.changed(changes)

    def with_patch(self, changes: Iterable[Change]) -> "Code":
        """Raises PatchConflict."""
        return self.changed(
            patching.merging_in(self.snapshot.entries.get, changes, self.tree.blobs)
        )

    def at_commit(self, commit: str | None) -> "Code":
        """Ignored files and files of secrets stay, since no commit has them."""
        tree, differing = self.tree, self.tree.git.changed_between(commit, self.snapshot.head)
        paths = {path for path in (*differing, *self.snapshot.entries) if not tree.private(path)}
        entries = tree.committed(commit, paths)
        return self.changed(Change(path, None, entries.get(path)) for path in paths)

    def undoing(self, patch: int) -> list[Change]:
        """Raises PatchConflict."""
        return patching.taking_out(self.snapshot.entries.get, self.writes, patch, self.tree.blobs)

    def without(self, patches: Collection[int]) -> "Code":
        """Raises PatchConflict. The newest comes out first, since it may build on an older one."""
        code = self
        for patch in dict.fromkeys(w.patch for w in reversed(self.writes) if w.patch in patches):
            changes = tuple(code.undoing(patch))
            undo = Write(patch, 0, 0, changes, undo=True)
            code = code.changed(changes)._replace(writes=(*code.writes, undo))
        return code

    def lacks(self, patches: Collection[int]) -> set[int]:
        return survival.gone(patches, self.writes, self.snapshot.entries.get, self.tree.blobs)


def code_now(site: Site, also: Iterable[str] = ()) -> Code:
    """`also` are files that a patch will be applied to."""
    with tree_lock(site.checkout, site.cancel):
        require_same_branch(site.checkout, site.review)
        return code_of(site, site.writes_now(), also)


def code_of(site: Site, writes: tuple[Write, ...], also: Iterable[str] = ()) -> Code:
    """The caller sees to it that no fix is written meanwhile."""
    tree = site.tree.in_memory()
    status = tree.git.status(ignored=True)
    written = (change.path for write in writes for change in write.changes)
    small = _small(tree.git.root, status.untracked)
    kept = {*site.review.files, *written, *status.dirty, *small, *also}
    return Code(tree, tree.snapshot(kept, status), writes)


def _small(root: str, paths: Iterable[str]) -> list[str]:
    """As many as fit in memory, the smallest first. The others come as they are at each run."""
    sizes = []
    for path in paths:
        with contextlib.suppress(OSError):
            sizes.append((os.lstat(os.path.join(root, path)).st_size, path))
    sizes.sort()
    totals = accumulate(size for size, _ in sizes)
    return [
        path for (_, path), total in zip(sizes, totals, strict=True) if total <= _MOST_UNTRACKED
    ]


class Runs(NamedTuple):
    site: Site
    batch: Batch  # the work that they are shown as a part of

    def check(self, code: Code, what: str) -> Run:
        return self.run(self.site.config.check or "", code, what)[0]

    def check_twice_if_failing(self, code: Code, what: str, before: Run | None) -> Run:
        """A new failure counts only if it comes twice, since a check may fail once by chance."""
        done = self.check(code, what)
        is_new = done.code != 0 and verdict(done, before).result == "failed"
        return self.check(code, f"{what}, again") if is_new else done

    def test(self, files: Sequence[str], code: Code, what: str) -> Run:
        command = self.site.config.test or ""
        files = [f"./{each}" if each[0] in "-@" else each for each in files]  # never an option
        if isinstance(command, str):
            return self.run(command.replace(FILES, shlex.join(files)), code, what)[0]
        words = [word for each in command for word in (files if each == FILES else [each])]
        return self.run(words, code, what)[0]

    def run(
        self, command: str | list[str], code: Code, what: str, watched: Collection[str] = ()
    ) -> tuple[Run, list[Change]]:
        """`what` names the run to the person, who sees its time and its last line meanwhile."""
        site = self.site
        outgoing.study_for_a_run(site.checkout)
        runner = site.checkout.runner(site.config, code.tree, site.cancel)
        shown = workers.RunReport(self.batch.kind, self.batch.findings, what, "", time.time())
        due = 0.0

        def on_output(output: bytearray) -> None:
            nonlocal shown, due
            if time.monotonic() >= due and (line := last_line(output)[:400]) != shown.line:
                shown, due = shown._replace(line=line), time.monotonic() + SHOWN_EVERY
                workers.report_run(site.ledger, site.review.id, shown)

        workers.report_run(site.ledger, site.review.id, shown)
        try:
            done, changes = runner.run(command, code.snapshot, watched, on_output)
            return site.ledger.masker.record(done), changes  # before a rule cuts its output short
        finally:
            workers.end_run(site.ledger, site.review.id, shown)
