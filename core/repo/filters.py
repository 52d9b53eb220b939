"""Files under a clean filter, such as git-crypt's or nbstripout's, as git would commit them."""

import re
from collections.abc import Collection
from functools import cached_property

from reviewtui.core.repo.git import WITH_MAGIC, Git, as_fields, fields
from reviewtui.core.repo.pool import temporary_folder

_CRYPT = re.compile(r"(git-)?crypt(-[\w-]+)?")
_MOVES_ONLY = "lfs"  # it uploads the content in the clear, only to another place


class Filters:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._drivers: dict[str, str] = {}

    @cached_property
    def _configured(self) -> set[str]:
        """An attribute that names no configured filter does nothing, so it hides nothing here."""
        said = self._git.ask("config", "--get-regexp", r"^filter\..*\.(clean|process)$") or ""
        return set(re.findall(r"(?m)^filter\.(.*?)\.(?:clean|process) ", said)) - {_MOVES_ONLY}

    def among(self, paths: Collection[str]) -> set[str]:
        if not (paths and self._configured):
            return set()
        if unknown := [path for path in paths if path not in self._drivers]:
            asked = as_fields(unknown)
            said = fields(self._git.run("check-attr", "-z", "--stdin", "filter", given=asked))
            self._drivers.update(zip(said[::3], said[2::3], strict=False))
        return {path for path in paths if self._drivers.get(path) in self._configured}

    def encrypted(self) -> list[str]:
        """The tracked files under git-crypt or transcrypt, which are files of secrets too."""
        specs = [f":(attr:filter={name})" for name in self._configured if _CRYPT.fullmatch(name)]
        magic = Git(self._git.root, WITH_MAGIC)
        return fields(magic.run("ls-files", "-z", "--", *specs)) if specs else []

    def cleaned(self, path: str, data: bytes) -> bytes:
        """`data` itself where the path has no filter. A filter that fails is an error."""
        if not self.among([path]):
            return data
        required = ("-c", f"filter.{self._drivers[path]}.required=true")
        with temporary_folder() as folder:  # so that the user's objects stay as they are
            apart = Git(self._git.root, {"GIT_OBJECT_DIRECTORY": folder})
            store = (*required, "-c", "core.safecrlf=false", "hash-object", "-w", "--stdin")
            name = apart.run(*store, f"--path={path}", given=data)
            return apart.run("cat-file", "blob", name.decode().strip())
