"""Running the project's commands in a copy of the user's tree, with their installed packages."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator

from reviewtui.core.engine.job import Job
from reviewtui.core.engine.steps.commands import execute
from reviewtui.core.repo import patching
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.files import write_all
from reviewtui.core.repo.scratch import lease
from reviewtui.core.review.check_runs import Run
from reviewtui.core.review.patches import Blobs, Change

_ENVIRONMENTS = (".venv", "venv", "node_modules")
_BUILT = (".py", ".so", ".js", ".ts", ".h")  # ignored files that the code may need in order to load


@contextlib.contextmanager
def leased(job: Job, changes: Iterable[Change]) -> Iterator[str]:
    """The root of a copy of the tree as it is now, with `changes`. Raises PatchConflict."""
    changes, tree = list(changes), job.tree._replace(blobs=InMemory(job.ledger))
    status = tree.git.status(ignored=True)
    written = (c.path for write in job.review.writes for c in write.changes)
    snapshot = tree.snapshot({*written, *(each.path for each in changes)}, status)
    with lease(tree, snapshot, job.ledger.masker) as scratch:
        root = scratch.root
        put_in(root, changes, tree.blobs)
        for path in (each for each in status.ignored if not tree.private(each)):
            _borrow(os.path.join(job.workspace.root, path), os.path.join(root, path))
        yield root


def put_in(root: str, changes: Iterable[Change], blobs: Blobs) -> None:
    made = patching.applying(root, changes, blobs)
    write_all(root, {each.path: each.after for each in made}, blobs)


def _borrow(theirs: str, ours: str) -> None:
    if os.path.lexists(ours) or not os.path.isdir(os.path.dirname(ours)):
        return
    if os.path.basename(theirs) in _ENVIRONMENTS:
        os.symlink(theirs, ours)
    elif theirs.endswith(_BUILT) and os.path.isfile(theirs):
        shutil.copy(theirs, ours)


def run(job: Job, command: str | list[str], root: str) -> Run:
    """Python looks in the copy first, since an editable install leads to the user's own tree."""
    folders = [root, os.path.join(root, "src"), *_package_parents(root, job.review.files)]
    inherited = os.environ.get("PYTHONPATH", "").replace(job.workspace.root, root)
    path = os.pathsep.join(dict.fromkeys(filter(None, (*folders, inherited))))
    # uv would otherwise point the user's environment at the copy.
    return execute(job, command, root, {"PYTHONPATH": path, "UV_NO_SYNC": "1"})


def _package_parents(root: str, files: Iterable[str]) -> Iterator[str]:
    for path in (each for each in files if each.endswith(".py")):
        folder = first = os.path.dirname(path)
        while folder and os.path.exists(os.path.join(root, folder, "__init__.py")):
            folder = os.path.dirname(folder)
        if folder and folder != first:
            yield os.path.join(root, folder)
