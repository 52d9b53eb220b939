"""The copy in which a run takes place: a snapshot, with all that the user's own run would see."""

import contextlib
import hashlib
import json
import os
import threading
import time
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any, NamedTuple

from reviewtui.core.disk import cache_folder
from reviewtui.core.process import GRACE_SECONDS
from reviewtui.core.repo import pool
from reviewtui.core.repo.blobs import Unkept
from reviewtui.core.repo.files import is_unread, read_entry, write_all
from reviewtui.core.repo.git import Git, fields
from reviewtui.core.repo.snapshots import Tree, with_folders
from reviewtui.core.review.model.patch import Snapshot, same
from reviewtui.core.runner import mirror, own_git, relocation

# An ignored folder beyond either of these is not copied, where an overlay can show it instead.
MOST_COPIED_FILES, MOST_COPIED_BYTES = 500, 32 << 20


class Copy(NamedTuple):
    """A leased folder. A run can write only to its tree, its home, its tmp and its caches."""

    folder: str

    def part(self, name: str) -> str:
        return os.path.join(self.folder, name)

    @property
    def tree(self) -> str:
        return self.part("tree")

    def layer(self, lower: str, lasting: bool) -> tuple[str, str]:
        """The folder that takes the writes to an overlay, and the one that the kernel works in."""
        name = hashlib.sha256(os.fsencode(lower)).hexdigest()[:16]
        folder = self.part(f"{'built' if lasting else 'layers'}/{name}")
        for each in ("upper", "work"):
            os.makedirs(f"{folder}/{each}", exist_ok=True)
        return f"{folder}/upper", f"{folder}/work"

    def remembered(self, name: str) -> Any:
        """What an earlier run in this copy has noted under that name, or nothing."""
        return json.loads(pool.read(self.part(name)) or "{}")

    def remember(self, name: str, facts: object) -> None:
        pool.write(self.part(name), json.dumps(facts).encode())


class Contents(NamedTuple):
    ignored: list[str]
    overlaid: list[str]  # the folders that are left empty in the copy
    built: list[str]  # the folders whose build output lasts from run to run


@contextlib.contextmanager
def leased(root: str, level: str, most: int, cancel: threading.Event) -> Iterator[Copy]:
    """A copy is used again only if `finish` was called, so one that was cut off is made anew."""
    with pool.reserved(pool.folder_of(root, "check"), "check", most, cancel) as (folder, _):
        copy = Copy(folder)
        mark = copy.part(pool.ORIGIN["check"])
        if not pool.read(mark) and os.listdir(folder):
            time.sleep(GRACE_SECONDS)  # a killed worker's run is being ended
        # Links and build output that were made at another level may hold another path.
        if not (pool.read(mark) and level in copy.remembered("level")):
            for name in os.listdir(folder):
                pool.delete(copy.part(name))
            copy.remember("level", [level])
        pool.delete(mark)
        try:
            yield copy
        finally:
            if not pool.read(mark):
                pool.delete(folder)


def drop_writes(copy: Copy) -> None:
    """Those beside the tree. The tree itself is put right when it is next filled."""
    for name in ("home", "tmp", "layers", "objects", "tree/.git"):
        pool.delete(copy.part(name))


def finish(copy: Copy, root: str) -> None:
    drop_writes(copy)
    pool.write(copy.part(pool.ORIGIN["check"]), os.fsencode(root))


def contents(tree: Tree, snapshot: Snapshot, uncovered: Collection[str] | None) -> Contents:
    """`uncovered` are the folders that must have no overlay. None stands for all of them."""
    root, ignored = tree.git.root, _ignored(tree.git)
    nested = (p for p in snapshot.unseen if os.path.lexists(f"{root}/{p}/.git"))
    ignored += [p for p in nested if _is_outside(p, ignored) and not tree.git.tracks(p)]
    changed = {folder for path in snapshot.entries for folder in with_folders(path)}
    overlaid = [
        path
        for path in ignored
        if uncovered is not None and path not in uncovered and path not in changed
        if not f"{cache_folder()}/".startswith(f"{root}/{path}/")
        if _is_large(os.path.join(root, path))
    ]
    targets = {"target", *(each for each in ignored if os.path.basename(each) == "target")}
    built = [
        path
        for path in targets - changed
        if os.path.isfile(os.path.join(root, os.path.dirname(path), "Cargo.toml"))
        if path in ignored or not os.path.lexists(os.path.join(root, path))
    ]
    return Contents(ignored, overlaid, built)


def fill(
    copy: Copy, tree: Tree, snapshot: Snapshot, what: Contents, moved: bool, cancel: threading.Event
) -> None:
    """`moved` says that the run will see the copy under its own path, and not the checkout's."""
    root = tree.git.root
    for name in ("tree", "home", "tmp", "caches", "objects"):
        os.makedirs(copy.part(name), exist_ok=True)
    link = partial(relocation.moved, old=root, new=copy.tree if moved else root)
    left_out = {".git", os.path.relpath(cache_folder(), root)}
    kept = {*what.built} - {*what.overlaid}
    plan = mirror.Plan(root, copy.tree, {*what.ignored}, {*what.overlaid}, kept, left_out, link)
    known = copy.remembered("stamps")
    if (stamps := mirror.mirror(plan, known, cancel)) != known:
        copy.remember("stamps", stamps)
    _go_back(copy.tree, tree, snapshot)
    if moved:
        relocation.relocate(copy.tree, root, what.ignored)
    unread = (path for path, entry in snapshot.entries.items() if is_unread(entry))
    nested = (path for path in snapshot.unseen if os.path.lexists(f"{root}/{path}/.git"))
    objects, home = copy.part("objects"), copy.part("home")
    own_git.make(tree.git, snapshot.head, copy.tree, objects, home, (*unread, *nested, *what.built))


def _go_back(copy: str, tree: Tree, snapshot: Snapshot) -> None:
    """From the files as they are now to the snapshot. What it does not hold stays as it is now."""
    since = {each.path for each in tree.since(snapshot)} - snapshot.entries.keys()
    wanted = {**dict.fromkeys(since), **tree.committed(snapshot.head, since), **snapshot.entries}
    entries = {
        path: entry
        for path, entry in wanted.items()
        if entry is None or tree.blobs.holds(entry.blob)
        if not same(entry, read_entry(copy, path, Unkept()))
    }
    write_all(copy, entries, tree.blobs)


def _ignored(git: Git) -> list[str]:
    """A folder stands for all that is in it, whichever patterns hide its files."""
    listed = fields(git.run("ls-files", "-z", "-oi", "--directory", "--exclude-standard"))
    paths = {each.rstrip("/") for each in listed}
    return sorted(each for each in paths if _is_outside(os.path.dirname(each), paths))


def _is_outside(path: str, folders: Collection[str]) -> bool:
    return not any(each in folders for each in with_folders(path))


def _is_large(folder: str) -> bool:
    files = size = 0
    for parent, folders, names in () if os.path.islink(folder) else os.walk(folder):
        files += len(folders) + len(names)
        if files > MOST_COPIED_FILES:
            return True
        with contextlib.suppress(OSError):
            size += sum(os.lstat(os.path.join(parent, name)).st_size for name in names)
    return size > MOST_COPIED_BYTES
