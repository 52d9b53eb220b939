"""The masked copies of a checkout, where agents work instead of in the user's tree.

A copy has a repository of its own with one commit, and nothing in it leads to the user's objects.
They live in the user's cache folder, because both clients refuse to edit anything under `.git`.
"""

import contextlib
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from reviewtui.core.disk import cache_folder, git_folders, names_in
from reviewtui.core.masking.masker import Masker
from reviewtui.core.repo import copy_repository, patching, pool
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.files import content, is_unread, read_entry, write_all
from reviewtui.core.repo.filters import Filters
from reviewtui.core.repo.git import Git, Status
from reviewtui.core.repo.masked_commit import Builder, Contents, Withheld, leads_into
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.file_kinds import SECRETS, nothing_denied
from reviewtui.core.review.model import masks
from reviewtui.core.review.model.patch import Change, Entry, Snapshot

# What building and testing leave behind. Where git ignores these, they are no part of a fix.
_BUILD_OUTPUT = re.compile(
    r"__pycache__|\.\w*_?cache|\.DS_Store|node_modules|\.?venv|\.[tn]ox|\.hypothesis|\.gradle|\.next"
    r"|target|\.?coverage(\..*)?|htmlcov|.*\.(egg-info|py[co]|log|o|class|tsbuildinfo)"
)
MOST_IGNORED_FILES = 20
LARGE = 5000  # files; such a copy takes seconds to make, so it is kept for the next review
_INDEX_BYTES_PER_FILE = 80
KEPT_SECONDS = 7 * 86400


class CopyChanges(NamedTuple):
    """What was done to a copy."""

    changes: tuple[Change, ...] = ()
    ignored: tuple[str, ...] = ()  # those of the changes that git ignores
    lost: tuple[str, ...] = ()  # what cannot be brought into the user's tree
    garbled: tuple[str, ...] = ()  # nor can these, in which a mask was altered or made up
    spread: tuple[str, ...] = ()  # those that get a masked value which they did not have


class Scratch:
    """A copy, while it is leased. Its own bytes are masked, so they are never stored."""

    def __init__(
        self, git: Git, lock: int, origin: Tree, masker: Masker, denied: Callable[[str], bool]
    ) -> None:
        self.lock = lock  # a child that inherits it keeps the copy reserved for as long as it lives
        self.root, self._origin, self._masker = git.root, origin, masker
        self._blobs, self._filters = InMemory(origin.blobs), Filters(origin.git)
        self._tree = Tree(git, self._blobs, lambda p: "denied" if denied(p) else origin.private(p))
        self._originals: dict[bytes, bytes] = {}
        self._snapshot = self._start = Snapshot(None, {})  # the user's, and this copy's
        self._after: Status | None = None  # once the agent has ended
        self._in_commit: Callable[[], dict[bytes, bytes]] = dict

    def fill(self, wanted: Callable[[], Snapshot], terms: str, for_edits: bool) -> None:
        """A copy for edits is always compared with its commit, lest a stray file become a fix."""
        from concurrent.futures import ThreadPoolExecutor  # slow to import

        git, theirs = self._tree.git, self._origin.git
        ready = os.path.join(self.root, pool.ORIGIN["copy"])
        old = Contents.of(self.root) if os.path.exists(ready) else None
        pool.delete(ready)
        is_trusted = old and old.is_reset and not for_edits
        with ThreadPoolExecutor(1) as beside:  # each may be as slow as `git status`
            resetting = beside.submit(lambda: is_trusted or copy_repository.reset(git, old))
            self._snapshot = snapshot = wanted()
            is_clean = resetting.result()
        builder = Builder(theirs, snapshot.head, self._masker, Withheld(self._tree.private, terms))
        if not (old and is_clean and builder.can_go_on_from(git, old)):
            copy_repository.create(theirs, git)
            old = Contents()
        contents = builder.build(git, old)
        if contents.commit and contents.commit != old.commit:
            git.run("reset", "-q", "--hard", "--no-recurse-submodules", contents.commit)
        contents.save(self.root)
        self._in_commit = partial(builder.originals, contents.masked)
        self._start = Snapshot(contents.commit, self._lay_over(self._real(snapshot)))
        pool.write(ready, os.fsencode(theirs.root))

    def put_in(self, changes: tuple[Change, ...]) -> None:
        """Apply a patch to the user's files here. Raises PatchConflict."""
        masked = [Change(p, self._masked(p, old), self._masked(p, new)) for p, old, new in changes]
        wanted = (each for each in masked if not self._tree.private(each.path))
        made = patching.applying(self.root, wanted, self._blobs)
        write_all(self.root, {each.path: each.after for each in made}, self._blobs)

    def put_unmasked(self, paths: tuple[str, ...]) -> None:
        """For the built-in lint, which sends nothing anywhere and counts the real columns."""
        origin, snapshot = self._origin._replace(blobs=self._blobs), self._snapshot
        real = origin.committed(snapshot.head, set(paths) - snapshot.entries.keys())
        wanted = {p: each for p, each in (real | self._real(snapshot)).items() if p in paths}
        entries = {path: each for path, each in wanted.items() if each and not is_unread(each)}
        write_all(self.root, dict(entries), self._blobs)
        self._start.entries.update(entries)

    def edited(self) -> list[str]:
        self._after = self._tree.git.status(ignored=True)
        return [each.path for each in self._tree.since(self._start, self._after)]

    def put_away(self) -> None:
        """What differs is known now, so the next lease of a large copy need not look for it."""
        contents = Contents.of(self.root)
        is_worth_it = self._after and contents and contents.files >= LARGE
        git = self._tree.git
        if contents and is_worth_it and copy_repository.reset(git, contents, self._after):
            contents._replace(is_reset=True).save(self.root)

    def made(self) -> CopyChanges:
        """Every change, with its real bytes stored: also where git would not show it."""
        tree, status = self._tree, self._tree.git.status(ignored=True)
        changes, self._after = tree.since(self._start, status), status
        known = {*self._start.entries, *(each.path for each in changes)}
        ignored: list[str] = []
        filled = (p for p in tree.git.submodules() if names_in(f"{self.root}/{p}"))
        lost = [*status.nested, *filled]
        for path in status.ignored:
            found = [each for each in _files_under(self.root, path) if each not in known]
            theirs = any(os.path.lexists(os.path.join(self._origin.git.root, p)) for p in found)
            if theirs or len(ignored) + len(found) > MOST_IGNORED_FILES:
                lost.append(path)
            else:
                ignored += found
        changes += [Change(path, None, None) for path in ignored]
        whole = tree.stored(changes, self._start)
        lost += [c.path for c in whole if tree.private(c.path) or is_unread(c.after)]
        whole = [each for each in whole if each.path not in lost]
        if any(masks.masks_in(content(side, self._blobs)) for c in whole for side in c[1:]):
            self._originals |= self._in_commit()
        real = {each.path: self._unmasked(each) for each in whole}
        garbled = tuple(path for path, each in real.items() if each is None)
        kept = tuple(filter(None, real.values()))
        spread = self._spread([each for each in whole if real[each.path]])
        return CopyChanges(kept, tuple(ignored), tuple(lost), garbled, spread)

    def _spread(self, changes: list[Change]) -> tuple[str, ...]:
        """An author takes a mask for a placeholder, and may put it into an example or a test."""

        def held(entry: Entry | None) -> set[bytes]:
            return masks.masks_in(content(entry, self._blobs))

        renamed = {mask for each in changes if not each.after for mask in held(each.before)}
        return tuple(p for p, old, new in changes if held(new) - (held(old) if old else renamed))

    def _real(self, snapshot: Snapshot) -> dict[str, Entry | None]:
        """The ledger holds only the files under review. The others come as they are now."""

        def real(path: str, entry: Entry | None) -> Entry | None:
            if entry and not self._blobs.holds(entry.blob):
                entry = read_entry(self._origin.git.root, path, self._blobs)
            return None if is_unread(entry) else entry

        return {
            path: real(path, entry)
            for path, entry in snapshot.entries.items()
            if not (self._tree.private(path) or is_unread(entry))
        }

    def _lay_over(self, real: dict[str, Entry | None]) -> dict[str, Entry | None]:
        self._filters.among(real)
        entries = {path: self._masked(path, entry) for path, entry in real.items()}
        # Removals go first: a file may have taken a folder's name, or the other way round.
        write_all(self.root, {p: None for p, each in entries.items() if not each}, self._blobs)
        write_all(self.root, {p: each for p, each in entries.items() if each}, self._blobs)
        return entries

    def _masked(self, path: str, entry: Entry | None) -> Entry | None:
        if entry is None or is_unread(entry):
            return entry
        data = self._blobs.get(entry.blob)
        if entry.is_link and leads_into(self._origin.git.root, data):
            return None
        data = data if entry.is_link else self._filters.cleaned(path, data)
        return entry._replace(blob=self._blobs.put(self._masker.file(data, self._originals)))

    def _unmasked(self, change: Change) -> Change | None:
        """None if a mask would be left in the file."""
        path, *sides = change
        seen = [content(each, self._blobs) for each in sides]
        # Where the user's own file quotes a mask, that is its text.
        quoted = {each[-8:] for each in masks.masks_in(self._origin.read(path) or b"")}
        originals = {tag: value for tag, value in self._originals.items() if tag not in quoted}
        old, new = (masks.restored(data, originals) for data in seen)
        if masks.gains_a_mask(old, new, masks.masks_in(seen[0])):
            return None
        before, after = (
            each._replace(blob=self._origin.blobs.put(data))
            if each and not is_unread(each)
            else each
            for each, data in zip(sides, (old, new), strict=True)
        )
        return Change(path, before, after)


def _files_under(root: str, path: str) -> Iterator[str]:
    full = os.path.join(root, path)
    if _BUILD_OUTPUT.fullmatch(os.path.basename(path)):
        return
    if os.path.islink(full) or not os.path.isdir(full):
        yield path
        return
    for name in os.listdir(full):
        yield from _files_under(root, f"{path}/{name}")


def _name(root: str, client: str) -> str:
    """A client that is denied some paths has copies of its own, which never held them."""
    return f"{root}\0{client}" if client else root


def exists(root: str) -> bool:
    return os.path.isdir(pool.folder_of(root, "copy"))


def would_be_large(root: str) -> bool:
    """By the size of git's index, which takes no walk."""
    index = os.path.join(git_folders(root)[0], "index")
    return os.path.isfile(index) and os.path.getsize(index) > LARGE * _INDEX_BYTES_PER_FILE


def masked_files(root: str) -> tuple[str, ...]:
    """The committed files in which the checkout's copy has masked something."""
    contents = Contents.of(os.path.join(pool.folder_of(root, "copy"), "copy-1"))
    return contents.masked if contents else ()


class Use(NamedTuple):
    """Who gets a copy, and for what."""

    client: str = ""
    denied: Callable[[str], bool] = nothing_denied
    exclude: tuple[str, ...] | None = None  # what the tree's own `private` was made from, if known
    for_edits: bool = True
    keep: bool = True  # resetting a copy is far cheaper than making one


@contextlib.contextmanager
def lease(
    origin: Tree, snapshot: Callable[[], Snapshot], masker: Masker, use: Use
) -> Iterator[Scratch]:
    """A copy that holds the snapshot, which is taken while the copy is reset."""
    is_plain = use.denied is nothing_denied
    folder = pool.folder_of(_name(origin.git.root, "" if is_plain else use.client), "copy")
    terms = repr((SECRETS, use.exclude)) if is_plain and use.exclude is not None else ""
    with pool.reserved(folder, "copy" if use.keep else "once") as (path, lock):
        git = Git(path, {"GIT_OPTIONAL_LOCKS": "1", "GIT_CEILING_DIRECTORIES": folder})
        scratch = Scratch(git, lock, origin, masker, use.denied)
        scratch.fill(snapshot, terms, use.for_edits)
        yield scratch
        scratch.put_away()


def clear(root: str, clients: Iterable[str]) -> None:
    """Remove a checkout's idle copies. Of a large checkout, the first is kept for a while."""
    for name in (_name(root, client) for client in ("", *clients)):
        folder = pool.folder_of(name, "copy")
        first = Contents.of(os.path.join(folder, "copy-1"))
        with contextlib.ExitStack() as held:
            if first and first.files >= LARGE:
                held.enter_context(pool.reserved(folder, "copy"))
            pool.clear_checkout(name)


def expire() -> None:
    """A copy that nobody has used for a week loses its mark, and so counts as an orphan."""
    for name in names_in(cache_folder()):
        mark = os.path.join(cache_folder(), name, "copy-1", pool.ORIGIN["copy"])
        with contextlib.suppress(OSError):
            if time.time() - os.path.getmtime(mark) > KEPT_SECONDS:
                os.unlink(mark)
