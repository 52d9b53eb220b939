"""Reading a checkout through git. No call here changes HEAD, a ref, the index or the stash."""

import hashlib
import os
import subprocess
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from reviewtui.core.errors import UserError
from reviewtui.core.process import clean_environment
from reviewtui.core.review.file_kinds import is_editors_own

PATHSPEC_LIMIT = 500  # beyond this many paths, asking about everything is quicker and always fits
SUBMODULE = "160000"  # its mode in a tree
FORGE_STATE = ".claude/.temp/msg-sys/"  # in the work tree, but never ours to review or write


NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
WITH_MAGIC = {"GIT_LITERAL_PATHSPECS": "0"}  # for pathspecs such as `:(glob)`


class Status(NamedTuple):
    head: str | None
    branch: str | None
    dirty: tuple[str, ...]  # tracked files that differ from HEAD or the index
    untracked: tuple[str, ...]
    nested: tuple[str, ...]  # changed submodules and nested repositories
    unmerged: bool
    staged_apart: tuple[str, ...]  # the index differs from both HEAD and the work tree
    ignored: tuple[str, ...] = ()  # only if asked for; a folder stands for all that is in it
    staged: bool = False  # the index differs from HEAD


def fields(output: bytes) -> list[str]:
    return [os.fsdecode(each) for each in output.split(b"\0") if each]


def as_fields(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def blob_name(data: bytes, like: str) -> str:
    """What git calls these bytes, by the same kind of hash as another of its names."""
    digest = hashlib.sha1 if len(like) == 40 else hashlib.sha256
    return digest(b"blob %d\0%s" % (len(data), data)).hexdigest()


def pathspec(paths: Iterable[str]) -> list[str]:
    listed = sorted(paths)
    return ["--", *listed] if len(listed) <= PATHSPEC_LIMIT else []


class TreeRow(NamedTuple):
    mode: str
    name: str
    path: str


class Git:
    def __init__(self, root: str, env: Mapping[str, str] | None = None) -> None:
        self.root = root
        self._env = {
            **clean_environment(),
            "GIT_OPTIONAL_LOCKS": "0",  # or `status` would rewrite the index
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_TERMINAL_PROMPT": "0",
            **(env or {}),
        }

    def _run(
        self, arguments: tuple[str, ...], given: bytes = b""
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", "-C", self.root, "-c", "core.quotePath=false", *arguments],
                input=given,
                capture_output=True,
                env=self._env,
                check=False,
            )
        except FileNotFoundError as error:
            raise UserError("no_git", "git is not on PATH. Install git and try again.") from error

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        done = self._run(arguments, given)
        if done.returncode:
            said = done.stderr.decode("utf-8", "replace").strip()
            command = next(each for each in arguments if each != "-c" and "=" not in each)
            raise UserError("git_failed", f"`git {command}` failed in {self.root}: {said}")
        return done.stdout

    def ask(self, *arguments: str) -> str | None:
        """The output of a query, or None where git's answer is no."""
        done = self._run(arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def succeeds(self, *arguments: str, given: bytes = b"") -> bool:
        """Whether git's answer is anything but a plain no, which is exit code 1."""
        return self._run(arguments, given).returncode != 1

    def commit(self, name: str) -> str | None:
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")

    def branch(self) -> str | None:
        name = self.ask("symbolic-ref", "-q", "HEAD")
        return name and name.removeprefix("refs/heads/")

    def contains(self, descendant: str, ancestor: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", ancestor, descendant) is not None

    def empty_tree(self) -> str:
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def files(self, *specs: str) -> list[str]:
        return fields(self.run("ls-files", "-z", "-co", "--exclude-standard", "--", *specs))

    def tree_rows(self, commit: str, paths: Collection[str]) -> list[TreeRow]:
        """Those of `paths` that a commit holds, submodules too."""
        listed = fields(self.run("ls-tree", "-r", "-z", commit, *pathspec(paths)))
        split = ((about.split(), path) for about, _, path in (r.partition("\t") for r in listed))
        return [TreeRow(about[0], about[2], path) for about, path in split if path in paths]

    def ignored(self, paths: Collection[str]) -> list[str]:
        asked = as_fields(f"./{path}" for path in paths)
        plain = Git(self.root, WITH_MAGIC)  # the command refuses literal pathspecs
        said = plain._run(("check-ignore", "-z", "--stdin"), asked).stdout if paths else b""
        return [each.removeprefix("./") for each in fields(said)]

    def submodules(self) -> list[str]:
        if not os.path.exists(os.path.join(self.root, ".gitmodules")):
            return []
        rows = fields(self.run("ls-files", "-z", "--stage"))
        return sorted({row.partition("\t")[2] for row in rows if row.startswith(SUBMODULE)})

    def tracks(self, path: str) -> bool:
        return bool(self.ask("ls-files", "--", path))

    def changed_between(self, old: str | None, new: str | None) -> list[str]:
        if old == new:
            return []
        trees = (old or self.empty_tree(), new or self.empty_tree())
        how = ("-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
        return fields(self.run("diff-tree", *how, *trees))

    def _is_no_work(self, untracked: str) -> bool:
        def exists(path: str) -> bool:
            return os.path.lexists(os.path.join(self.root, path))

        return untracked.startswith(FORGE_STATE) or is_editors_own(untracked, exists)

    def status(self, ignored: bool = False) -> Status:
        output = self.run(
            "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
            "--untracked-files=all", "--ignore-submodules=untracked",
            "--ignored=matching" if ignored else "--ignored=no",
        )  # fmt: skip
        headers: dict[str, str] = {}
        dirty: list[str] = []
        untracked: list[str] = []
        nested: list[str] = []
        apart: list[str] = []
        hidden: list[str] = []
        unmerged = staged = False
        for record in fields(output):
            kind, _, rest = record.partition(" ")
            if kind == "#":
                name, _, headers[name] = rest.partition(" ")
            elif kind == "?" and self._is_no_work(rest):
                continue
            elif kind == "!":
                hidden.append(rest.rstrip("/"))
            elif kind == "?":
                (nested if rest.endswith("/") else untracked).append(rest.rstrip("/"))
            else:
                parts = rest.split(" ", 9 if kind == "u" else 7)
                (nested if parts[1].startswith("S") else dirty).append(parts[-1])
                apart += [] if "." in parts[0] else [parts[-1]]
                unmerged = unmerged or kind == "u"
                staged = staged or parts[0][0] != "." or parts[0][1] == "A"
        head, branch = headers["branch.oid"], headers["branch.head"]
        return Status(
            None if head == "(initial)" else head,
            None if branch == "(detached)" else branch,
            tuple(dirty),
            tuple(untracked),
            tuple(nested),
            unmerged,
            tuple(apart),
            tuple(hidden),
            staged,
        )


def matching(root: str, globs: Iterable[str]) -> list[str]:
    """The unignored files that match. Unlike Python's glob, git follows no link into a loop."""
    if not (specs := [f":(glob){each}" for each in globs]):
        return []
    return sorted(Git(root, WITH_MAGIC).files(*specs))
