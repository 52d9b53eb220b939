"""Finding a checkout's files of secrets, ignored ones too, and reading their values."""

import contextlib
import json
import os
import stat
import time
from typing import NamedTuple

from reviewtui.core.disk import replace_private
from reviewtui.core.masking import secret_values
from reviewtui.core.review.file_kinds import is_secret

SIZE_LIMIT = 8 << 20
# Installed packages and caches hold other people's test keys, and most of a checkout's files.
_NOT_SEARCHED = frozenset((".git", "node_modules", "site-packages", "__pycache__"))
_MARKS_OF_A_TOOL = frozenset(("pyvenv.cfg", "CACHEDIR.TAG"))
_SETTLED_NS = 2 * 10**9  # a folder that changed later may change again within one tick of its clock


class _Folder(NamedTuple):
    changed: int
    folders: list[str]
    secrets: list[str]


class Survey:
    """Like git's cache of untracked files, it lists again only the folders that have changed."""

    def __init__(self, root: str, record: str) -> None:
        self._root, self._record = root, record
        self._folders: dict[str, _Folder] = {}
        self._read: dict[str, tuple[object, dict[str, str]]] = {}
        with contextlib.suppress(OSError, ValueError, TypeError), open(record, "rb") as file:
            self._folders = {path: _Folder(*each) for path, each in json.load(file).items()}

    def values(self) -> dict[str, str]:
        """Each value with its kind."""
        found: dict[str, str] = {}
        for path in self._files():
            found = self._values_in(path) | found
        return found

    def _files(self) -> list[str]:
        now: dict[str, _Folder] = {}
        waiting = [self._root]
        while waiting:
            with contextlib.suppress(OSError):  # it is gone, or closed to us
                path = waiting.pop()
                known, changed = self._folders.get(path), os.lstat(path).st_ctime_ns
                folder = known if known and known.changed == changed else self._list(path, changed)
                now[path] = folder
                waiting += [f"{path}/{name}" for name in folder.folders]
        if now != self._folders:
            self._folders = now
            self._save()
        return sorted(f"{path}/{name}" for path, each in now.items() for name in each.secrets)

    def _list(self, path: str, changed: int) -> _Folder:
        with os.scandir(path) as listing:
            is_folder = {each.name: each.is_dir(follow_symlinks=False) for each in listing}
        if path != self._root and not _MARKS_OF_A_TOOL.isdisjoint(is_folder):
            is_folder = {}
        return _Folder(
            changed if time.time_ns() - changed > _SETTLED_NS else 0,
            [name for name, folder in is_folder.items() if folder and name not in _NOT_SEARCHED],
            [name for name, folder in is_folder.items() if not folder and is_secret(name)],
        )

    def _save(self) -> None:
        with contextlib.suppress(OSError):  # the record only saves time
            replace_private(self._record, json.dumps(self._folders).encode())

    def _values_in(self, path: str) -> dict[str, str]:
        """A link is followed, since a `.env` often leads to a file that is kept elsewhere."""
        try:
            found = os.stat(path)
            if not stat.S_ISREG(found.st_mode) or found.st_size > SIZE_LIMIT:
                return {}
            with open(path, "rb") as file:
                data = file.read()
        except OSError:
            return {}
        if path not in self._read or self._read[path][0] != data:
            self._read[path] = (data, values_of(path, data))
        return self._read[path][1]


def values_of(path: str, data: bytes) -> dict[str, str]:
    is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    return {} if "\0" in text else secret_values.of_file(path, text)
