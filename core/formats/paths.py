"""Which repository file a reviewer's path means. Nothing here opens a file."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import unquote

from reviewtui.core.review.model.patch import is_inside

# Where the system and installed packages live; a namesake there is not the repository's file.
_FOREIGN = re.compile(
    r"^/(?:etc|proc|sys|dev|bin|sbin|boot|lib|lib64|usr/(?:bin|include|lib|lib64|share)|:/windows)/"
    r"|/(?:site-packages|dist-packages|node_modules|\.git|\.ssh)/",
    re.IGNORECASE,
)
_DRIVE = re.compile(r"^/?[A-Za-z]:(?=/)")
_BLOB = re.compile(r"^https?://[^/]+/.+?/blob(?=/)")
_LONGEST_PATH = 4096


class Match(NamedTuple):
    file: str
    sure: bool  # no other file can be meant, so a ready patch may be applied to it


class Locator:
    """Resolves written paths against `files`, which are POSIX paths relative to `root`.

    `on_disk` gives the file that a path opens, also an ignored one or one in another letter case.
    """

    def __init__(
        self,
        files: Collection[str],
        root: str,
        on_disk: Callable[[str], str | None] = lambda _: None,
    ) -> None:
        self._files, self._on_disk = files, on_disk
        self._root = root.replace("\\", "/").rstrip("/")

    def resolve(self, written: str) -> str | None:
        """The file that `written` means; None if there is none, or more than one might be."""
        if written in self._exact:
            return written
        found = next(filter(None, map(self._find, _spellings(written))), None)
        return self._from("", written) or found

    def match_all(
        self, paths: Iterable[str], folder: str, start: Literal["folder", "root"] | None
    ) -> dict[str, Match]:
        """The files that one report's paths mean, for a command that runs in `folder`.

        `start` is where such a report's relative paths start, if that is known.
        """
        near = {path: None if start == "root" else self._from(folder, path) for path in paths}
        far = {path: self._from("", path) for path in near}
        # A path that only the root explains shows that the tool may have run there.
        doubt = start is None or any(far[path] and not near[path] for path in near)
        matches = {}
        for path in near:
            first, second = (near, far) if start == "folder" else (far, near)
            if file := first[path] or second[path]:
                matches[path] = Match(file, not doubt or second[path] in (None, file))
            elif file := self.resolve(path):
                # Another machine's path names its checkout too, so the whole path is in it.
                whole = _is_absolute(path) and len(self._by_ending[_composed(file)]) == 1
                matches[path] = Match(file, whole)
        return matches

    def _from(self, folder: str, written: str) -> str | None:
        """The file that a shell in `folder` would open."""
        for path in _spellings(written):
            path = posixpath.normpath(posixpath.join(folder, path))
            path = posixpath.normpath(posixpath.join(self._root, path))
            path = path.removeprefix(self._root + "/")
            if file := self._whole(path) or self._on_disk(path):
                return file
        return None

    @cached_property
    def _exact(self) -> frozenset[str]:
        return frozenset(self._files)

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        """Every run of trailing components, composed as macOS does not, to its files."""
        index: dict[str, list[str]] = {}
        for file in self._exact:
            for ending in _endings(_composed(file)):
                index.setdefault(ending, []).append(file)
        return index

    def _find(self, path: str) -> str | None:
        if path.startswith(self._root + "/"):
            return self._whole(posixpath.normpath(path[len(self._root) + 1 :]))
        path = posixpath.normpath(_DRIVE.sub("/:", path))
        if path.startswith(("/", "~/")):
            return self._from_elsewhere(path)
        if not is_inside(path):
            return None
        bare = re.sub(r"^(?:[ab]|\.\.\.|…)/", "", path)
        found = self._whole(path) or self._shortened(path)
        found = found or self._whole(bare) or self._shortened(bare)
        if found or _composed(bare) in self._by_ending:
            return found
        # Written from a folder above the repository.
        folder, _, rest = path.partition("/")
        return self._whole(rest) if folder == posixpath.basename(self._root) else None

    def _whole(self, path: str) -> str | None:
        if path in self._exact:
            return path
        if path.isascii():
            return None
        file = self._shortened(path)
        return file if file and _composed(file) == _composed(path) else None

    def _shortened(self, path: str) -> str | None:
        head, gap, tail = path.replace("/…/", "/.../").rpartition("/.../")
        files = self._by_ending.get(_composed(tail), [])
        if gap:
            files = [file for file in files if file.startswith(head + "/")]
        return files[0] if len(files) == 1 else None

    def _from_elsewhere(self, path: str) -> str | None:
        """The longest ending of another machine's path that is a whole path here."""
        for ending in _endings(path.lstrip("/")):
            if file := self._whole(ending):
                checkout = path[: len(path) - len(ending)]
                return None if _FOREIGN.search(checkout) or checkout == "~/" else file
        return None


def _spellings(written: str) -> Iterator[str]:
    """The most literal reading first: `%20` and a backslash can be part of a real name."""
    if len(written) > _LONGEST_PATH or "\x00" in written:
        return
    path = re.sub(r"^file:(?://[^/]*(?<!:))?(?=/|[A-Za-z]:)", "", written.strip())
    path = _BLOB.sub("", path)
    if "://" in path:
        return
    decoded = unquote(path, errors="surrogateescape") if "%" in path else path
    yield from dict.fromkeys((path, decoded, path.replace("\\", "/"), decoded.replace("\\", "/")))


def _is_absolute(written: str) -> bool:
    return any(path.startswith("/") or _DRIVE.match(path) for path in _spellings(written))


def _endings(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.partition("/")[2]


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)
