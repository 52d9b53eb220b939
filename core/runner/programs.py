"""What must be readable for the programs on PATH, and those that a command names, to work."""

import glob
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence

from reviewtui.core.disk import names_in
from reviewtui.core.repo import pool
from reviewtui.core.review.file_kinds import is_secret

_PROGRAM_FOLDERS = ("bin", "sbin", "shims")
_SIGNS_OF_AN_INSTALL = ("lib", "libexec", "pkg/tool")
_BESIDE_PROGRAMS = ("lib", "lib64", "libexec", "include", "share", "pyvenv.cfg")
_INTERPRETER = re.compile(r"\.|source|(ba|da|z)?sh|python[\d.]*|node|deno|bun|ruby|perl|php")
_FULL_PATH = re.compile(rb"(?<![\w.$}/-])/[\w.+@/-]+")


class Programs:
    """Follows each program through its links and its interpreter to where it is installed."""

    def __init__(self, is_system: Callable[[str], bool], is_mixed: Callable[[str], bool]) -> None:
        """`is_mixed` tells a folder that holds the user's own things too, such as their home."""
        self._is_system, self._is_mixed = is_system, is_mixed
        self._home = os.path.realpath(os.path.expanduser("~"))
        self._seen: set[str] = set()
        self.paths: set[str] = set()

    def add_search_path(self, folders: Iterable[str]) -> None:
        for folder in dict.fromkeys(filter(os.path.isabs, folders)):
            real = os.path.realpath(folder)
            if real in self._seen or not (os.path.isdir(real) and os.access(real, os.R_OK)):
                self.paths.add(folder)
                continue
            system = self._is_system(real)
            self._add_folder(folder)
            with os.scandir(real) as entries:
                for each in entries:
                    # A system's folder has thousands, and only a link there can lead out of it.
                    if not system or (each.is_symlink() and "/" in os.readlink(each)):
                        self.add(each.path)

    def add(self, program: str, is_named: bool = False) -> None:
        if os.path.isfile(program) and os.access(program, os.X_OK):
            self.add_script(program, is_named)

    def add_script(self, path: str, is_named: bool = False) -> None:
        """`is_named` says that the command itself names it."""
        if path in self._seen or not os.path.isfile(path):
            return
        self._seen.add(path)
        folder = os.path.realpath(os.path.dirname(path))
        if not self._is_system(folder):
            self.paths.add(path)
            # One in a folder such as ~/Documents is a lone script among the user's own files.
            if os.path.dirname(folder) != self._home or folder.endswith("/bin") or is_named:
                self._add_folder(os.path.dirname(path))
        if os.path.islink(path):
            self.add_script(os.path.join(folder, os.readlink(path)), is_named)
        elif not self._is_system(folder) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                start = file.read(2048)
            for named in _FULL_PATH.findall(start) if start.startswith(b"#!") else ():
                self.add(os.fsdecode(named))  # its interpreter, or the program that it wraps

    def add_environment(self, folder: str) -> None:
        """A virtual environment needs its base Python, and what is installed into it by path."""
        if folder in self._seen or not os.path.isfile(os.path.join(folder, "pyvenv.cfg")):
            return
        self._seen.add(folder)
        self.add(os.path.join(folder, "bin/python"))
        for name in glob.glob("lib/python*/site-packages/*.pth", root_dir=folder):
            lines = os.fsdecode(pool.read(os.path.join(folder, name))).splitlines()
            self.paths.update(p for p in lines if os.path.isabs(p) and not self._is_mixed(p))

    def _add_folder(self, named: str) -> None:
        folder = os.path.realpath(named)
        if folder in self._seen:
            return
        self._seen.add(folder)
        packages, inside, _ = f"{folder}/".partition("/node_modules/")
        prefix, name = os.path.split(folder)
        self._open(named)
        if inside:
            self.paths.add(packages + inside)
        elif name in _PROGRAM_FOLDERS:
            if any(os.path.isdir(f"{prefix}/{each}") for each in _SIGNS_OF_AN_INSTALL):
                self._open(prefix)
            for each in ("lib",) if prefix == self._home else _BESIDE_PROGRAMS:
                self._open(os.path.join(prefix, each))
            self.add_environment(prefix)

    def _open(self, path: str) -> None:
        """A program that lives in a project gets its code, but not its history or its secrets."""
        if self._is_mixed(path):
            return
        if os.path.lexists(os.path.join(path, ".git")):
            names = (n for n in names_in(path) if not (n.startswith(".") or is_secret(n)))
            self.paths.update(os.path.join(path, name) for name in names)
        else:
            self.paths.add(path)


def named_in(command: str | Sequence[str], root: str) -> Iterator[tuple[str, bool]]:
    """The paths in a command, each with whether an interpreter is given it as its script."""
    try:
        words = _words(command) if isinstance(command, str) else list(command)
    except ValueError:
        return  # a quote is open, and the shell will say so
    interpreted = False
    for word in words:
        if " " in word.strip() and word != command and not os.path.exists(word):
            yield from named_in(word, root)  # such as the argument of `sh -c`
        elif "/" in word:
            path = os.path.expanduser(os.path.expandvars(re.sub(r"^[\w-]+=", "", word)))
            yield os.path.join(root, path), interpreted
        if not word.startswith("-"):
            interpreted = bool(_INTERPRETER.fullmatch(os.path.basename(word)))


def _words(line: str) -> list[str]:
    reader = shlex.shlex(line, posix=True, punctuation_chars=True)
    reader.whitespace_split = True
    return list(reader)
