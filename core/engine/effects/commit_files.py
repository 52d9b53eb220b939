"""Files of a pull request's commits: from git where it has the commit, and else from GitHub.

Nothing is fetched into the repository, and nothing is stored.
"""

import re

from reviewtui.core.github.pulls import Remote, Unreadable
from reviewtui.core.pulls.fix_in_commit import UNKNOWN_MODE
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.model.patch import Entry


class CommitFiles:
    def __init__(self, tree: Tree, remote: Remote) -> None:
        self.blobs = InMemory(tree.blobs)
        self._tree, self._remote = tree._replace(blobs=self.blobs), remote
        self._read: dict[tuple[str, str], bytes | None] = {}

    def entries(self, commit: str, paths: set[str]) -> dict[str, Entry | None]:
        """As a checkout would write them. A file that cannot or may not be read is left out."""
        paths = {path for path in paths if not self._tree.private(path)}
        if not (paths and re.fullmatch("[0-9a-f]{40,64}", commit)):
            return {}
        if self._tree.git.commit(commit):
            return {**dict.fromkeys(paths), **self._tree.committed(commit, paths)}
        found: dict[str, Entry | None] = {}
        for path in sorted(paths):
            try:
                text = self._remote.file(commit, path)
            except Unreadable:
                continue
            found[path] = None if text is None else self._entry(path, text)
        return found

    def _entry(self, path: str, text: str) -> Entry:
        data = text.encode("utf-8", "replace")
        if b"\r\n" not in data and b"\r\n" in (self._tree.read(path) or b""):
            converted = self._tree.git.ask("ls-files", "--eol", "--", path) or ""
            data = data.replace(b"\n", b"\r\n") if converted.startswith("i/lf") else data
        return Entry(UNKNOWN_MODE, self.blobs.put(data))

    def read(self, commit: str, path: str) -> bytes | None:
        if (commit, path) not in self._read:
            entry = self.entries(commit, {path}).get(path)
            self._read[commit, path] = entry and self.blobs.get(entry.blob)
        return self._read[commit, path]
