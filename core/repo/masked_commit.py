"""The only commit in an agent's copy: one of the user's commits, masked and without its history."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from reviewtui.core.disk import is_within
from reviewtui.core.masking.exact import Exact
from reviewtui.core.masking.masker import Masker
from reviewtui.core.repo import pool
from reviewtui.core.repo.files import SIZE_LIMIT
from reviewtui.core.repo.git import SUBMODULE, Git, TreeRow, blob_name, fields

BRANCH = "refs/heads/copy"
_RECORD = ".git/reviewtui-contents"
_BATCH_BYTES = 64 << 20
_LINK = "120000"
_HEADING = b"commit %s\ncommitter reviewtui <> 0 +0000\ndata 7\nA copy\n" % BRANCH.encode()


class Contents(NamedTuple):
    """What a copy's commit was made of. An agent can read this record, so it names no secret."""

    source: str | None = None  # the user's commit
    commit: str | None = None  # ours
    files: int = 0
    lacking: tuple[str, ...] = ()  # a hash of each path that was withheld
    masked: tuple[str, ...] = ()  # the paths that hold a mask
    sought: tuple[str, ...] = ()  # the tags of the exact values that were looked for
    used: tuple[str, ...] = ()  # and of those that were found
    terms: str = ""  # as in `Withheld`
    is_reset: bool = False  # the files were those of the commit when the last lease ended

    @staticmethod
    def of(root: str) -> "Contents | None":
        try:
            return Contents(*json.loads(pool.read(os.path.join(root, _RECORD))))
        except (ValueError, TypeError):
            return None

    def save(self, root: str) -> None:
        pool.write(os.path.join(root, _RECORD), json.dumps(self).encode())


class Withheld(NamedTuple):
    test: Callable[[str], object]
    terms: str = ""  # a name for the test's rules, if they have one; it saves asking of every path


class Builder:
    """Brings a copy's commit up to date with one of the user's, reading only what has changed."""

    def __init__(self, theirs: Git, source: str | None, masker: Masker, withheld: Withheld) -> None:
        self._theirs, self._source, self._masker = theirs, source, masker
        self._private: Exact = masker.private()
        self._tags = {masker.tag(value): value for value in self._private.kinds}
        self._withheld, self._outside = withheld.test, self._outside_the_sparse_checkout()
        self._terms = "" if self._outside or not withheld.terms else _hash(withheld.terms)

    @cached_property
    def _paths(self) -> list[str]:
        listing = ("ls-tree", "-r", "-z", "--name-only")
        return fields(self._theirs.run(*listing, self._source)) if self._source else []

    @cached_property
    def _lacking(self) -> set[str]:
        return {*filter(self._withheld, self._paths), *self._outside}

    def _has_the_paths_of(self, old: Contents) -> bool:
        return bool(self._terms) and (old.source, old.terms) == (self._source, self._terms)

    def can_go_on_from(self, ours: Git, old: Contents) -> bool:
        """Not if the copy holds, even among its old objects, what must now be kept from it."""
        if not (old.source and self._source):
            return old.source == self._source
        if not (self._has_the_paths_of(old) or self._lacks_the_same(old)):
            return False
        if not self._tags.keys() >= set(old.used):  # such a mask could not be taken off again
            return False
        new = [value for tag, value in self._tags.items() if tag not in set(old.sought)]
        return not (new and _holds_any(ours, new))

    def _lacks_the_same(self, old: Contents) -> bool:
        if old.source != self._source and not self._theirs.commit(old.source or ""):
            return False
        moved = set(map(_hash, self._theirs.changed_between(old.source, self._source)))
        return set(map(_hash, self._lacking)) ^ set(old.lacking) <= moved

    def build(self, ours: Git, old: Contents) -> Contents:
        now = old._replace(sought=tuple(self._tags), is_reset=False)
        if self._has_the_paths_of(old):
            return now
        now = now._replace(
            source=self._source,
            files=len(self._paths) - len(self._lacking),
            lacking=tuple(map(_hash, self._lacking)),
            terms=self._terms,
        )
        if old.source == self._source:
            return now
        changed = self._theirs.changed_between(old.source, self._source)
        masked, originals = set(old.masked).difference(changed), dict[bytes, bytes]()
        rows = self._rows(set(changed) - self._lacking)
        start = _HEADING + (b'M 040000 %s ""\n' % _tree(ours, old.commit) if old.commit else b"")
        # Removals go first: a file may have taken a folder's name, or the other way round.
        commands = [start, *(b"D %s\n" % _quoted(path) for path in changed if old.commit)]
        commands += [_entry(row, row.name) for row in rows if row.mode == SUBMODULE]
        for batch in self._contents(rows):
            stream = []
            for row, data in batch:
                if row.mode == _LINK and leads_into(self._theirs.root, data):
                    continue
                safe = self._masker.file_alone(data, self._private, originals)
                if safe != data:
                    masked.add(row.path)
                stream += [b"blob\ndata %d\n" % len(safe), safe, b"\n"]
                commands.append(
                    _entry(row, row.name if safe == data else blob_name(safe, row.name))
                )
            _import(ours, stream)
        _import(ours, commands)
        used = {*old.used, *(self._tags.keys() & set(map(bytes.decode, originals)))}
        return now._replace(commit=ours.commit(BRANCH), masked=tuple(masked), used=tuple(used))

    def originals(self, paths: Iterable[str]) -> dict[bytes, bytes]:
        """What the masks in these files of the commit stand for."""
        found: dict[bytes, bytes] = {}
        for batch in self._contents(self._rows(set(paths))):
            for _, data in batch:
                self._masker.file_alone(data, self._private, found)
        return found

    def _outside_the_sparse_checkout(self) -> list[str]:
        """A partial clone would have to fetch them all."""
        if self._theirs.ask("config", "--bool", "core.sparseCheckout") != "true":
            return []
        return [
            row[2:] for row in fields(self._theirs.run("ls-files", "-z", "-t")) if row[0] == "S"
        ]

    def _rows(self, paths: set[str]) -> list[TreeRow]:
        return self._theirs.tree_rows(self._source, paths) if paths and self._source else []

    def _contents(self, rows: list[TreeRow]) -> Iterator[list[tuple[TreeRow, bytes]]]:
        """The blobs as git holds them, which no filter has smudged, a few at a time."""
        rows = [row for row in rows if row.mode != SUBMODULE]
        if not rows:
            return
        said = self._theirs.run("cat-file", "--batch-check=%(objectsize)", given=_asked(rows))
        batches: list[list[tuple[TreeRow, int]]] = [[]]
        room = _BATCH_BYTES
        for row, answer in zip(rows, said.splitlines(), strict=True):
            if not answer.isdigit():
                self._theirs.run("cat-file", "-s", row.name)  # its error says what is missing
            if (size := int(answer)) <= SIZE_LIMIT:
                if size > room:
                    batches.append([])
                    room = _BATCH_BYTES
                batches[-1].append((row, size))
                room -= size
        for batch in batches:
            asked = _asked(row for row, _ in batch)
            said, at, read = self._theirs.run("cat-file", "--batch=x", given=asked), 2, []
            for row, size in batch:
                read.append((row, said[at : at + size]))
                at += size + 3  # a line end after it, and the next blob's heading
            yield read


def leads_into(root: str, link: bytes) -> bool:
    """A link with the checkout's full path would lead out of the copy, to unmasked files."""
    target = os.fsdecode(link)
    return os.path.isabs(target) and is_within(os.path.realpath(target), root)


def _holds_any(git: Git, values: list[bytes]) -> bool:
    """The values go by stdin, since other users can read a command line."""
    return git.succeeds("grep", "-qF", "-f", "-", given=b"\n".join(values))


def _import(git: Git, stream: list[bytes]) -> None:
    git.run("fast-import", "--quiet", "--force", "--depth=0", given=b"".join(stream))


def _tree(git: Git, commit: str) -> bytes:
    return git.run("rev-parse", f"{commit}^{{tree}}").strip()


def _asked(rows: Iterable[TreeRow]) -> bytes:
    return "".join(f"{row.name}\n" for row in rows).encode()


def _entry(row: TreeRow, name: str) -> bytes:
    return b"M %s %s %s\n" % (row.mode.encode(), name.encode(), _quoted(row.path))


def _quoted(path: str) -> bytes:
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return b'"%s"' % os.fsencode(escaped)


def _hash(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
