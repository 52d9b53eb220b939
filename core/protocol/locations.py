"""Which repository file a reviewer's path means. Purely lexical: nothing here opens a file."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cached_property
from urllib.parse import unquote

from reviewtui.core.review.patches import is_inside

# Where the system and installed packages live; a namesake there is not the repository's file.
_FOREIGN = re.compile(
    r"^/(?:etc|proc|sys|dev|bin|sbin|boot|lib|lib64|usr/(?:bin|include|lib|lib64|share)|:/windows)/"
    r"|/(?:site-packages|dist-packages|node_modules|\.git|\.ssh)/",
    re.IGNORECASE,
)
_DRIVE = re.compile(r"^/?[A-Za-z]:(?=/)")
_BLOB = re.compile(r"^https?://[^/]+/.+?/blob(?=/)")
_LONGEST_PATH = 4096


class Locator:
    """Resolves written paths against `files`, which are POSIX paths relative to `root`."""

    def __init__(self, files: Collection[str], root: str) -> None:
        self._files = files
        self._root = root.replace("\\", "/").rstrip("/")

    def resolve(self, written: str) -> str | None:
        """The file that `written` means; None if there is none, or more than one might be."""
        if written in self._exact:
            return written
        if len(written) > _LONGEST_PATH or "\x00" in written:
            return None
        return next(filter(None, map(self._find, _spellings(written))), None)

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
    path = re.sub(r"^file:(?://[^/]*(?<!:))?(?=/|[A-Za-z]:)", "", written.strip())
    path = _BLOB.sub("", path)
    if "://" in path:
        return
    decoded = unquote(path, errors="surrogateescape") if "%" in path else path
    yield from dict.fromkeys((path, decoded, path.replace("\\", "/"), decoded.replace("\\", "/")))


def _endings(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.partition("/")[2]


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)
