"""Diffs as git writes them, a section for each file."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from reviewtui.core.repo.git import Git, blob_name, pathspec
from reviewtui.core.text import patch_text
from reviewtui.core.text.decode import is_utf8

_GITLINK = re.compile(r"(?m)^(index \S+|(new|deleted) file mode) 160000$")
# Plumbing ignores most of a user's diff settings; these pin the rest.
_PLAIN = (
    "-r", "-M", "-p", "-U3", "--text", "--full-index", "--no-ext-diff", "--no-textconv",
    "--no-color", "--ignore-submodules=all", "--src-prefix=a/", "--dst-prefix=b/",
)  # fmt: skip


class Source(NamedTuple):
    text: str
    data: bytes


def git_sections(
    git: Git, trees: list[str], paths: set[str], how: tuple[str, ...] = ()
) -> dict[str, bytes]:
    command = "diff-tree" if trees[1:] else "diff-index"
    patch = git.run(command, *_PLAIN, *how, *trees, *pathspec(paths)) if paths else b""
    sections: dict[str, bytes] = {}
    for text in re.split(rb"(?m)^(?=diff --git )", patch)[1:]:
        if (path := _new_path(text)) in paths:  # a file that became a link has two sections
            sections[path] = sections.get(path, b"") + text
    return sections


def shows(section: bytes, source: Source | None) -> bool:
    """Not if the file is in another encoding, or a filter such as LFS stands in between."""
    if b"\0" in section or not is_utf8(section):
        return False
    named = re.findall(rb"(?m)^index \w+\.\.(\w+)", section)
    if source is None or not named:
        return True
    name = named[-1].decode()
    return source.text.encode() == source.data.removeprefix(b"\xef\xbb\xbf") and any(
        blob_name(data, name) == name for data in (source.data, source.data.replace(b"\r\n", b"\n"))
    )


def submodule_moves(git: Git, trees: list[str], paths: set[str]) -> dict[str, str]:
    """The index counts too: a submodule that was not updated still stands where it did."""
    how = ("--submodule=short", "--no-renames", "--ignore-submodules=dirty")
    views = [how] if trees[1:] else [(*how, "--cached"), how]
    moves: dict[str, str] = {}
    for view in views:
        for path, section in git_sections(git, trees, paths, view).items():
            text = section.decode("utf-8", "replace")
            if _GITLINK.search(text) and text not in moves.get(path, ""):
                moves[path] = moves.get(path, "") + text
    return moves


def submodule_commits(diff: str) -> set[str]:
    return set(re.findall(r"(?m)^\+Subproject commit (\w+)$", diff))


def paths_in(section: str) -> set[str]:
    """The file that a section of a diff is about, under its old name too."""
    head = os.fsencode(section.partition("\n@@")[0])
    old = re.findall(rb"(?m)^rename from (.*)$", head)
    return {_new_path(head), *map(unquoted, old)}


def only_named(diff: str, is_withheld: Callable[[str], bool], why: str) -> str:
    def shown(section: str) -> str:
        if not any(map(is_withheld, paths_in(section))):
            return section
        return section.partition("\n")[0] + f"\nLeft out: {why}.\n"

    before, *files = patch_text.sections(diff)
    return before + "".join(map(shown, files))


def _new_path(section: bytes) -> str:
    head = section.partition(b"\n@@")[0]
    if renamed := re.search(rb"(?m)^rename to (.*)$", head):
        return unquoted(renamed[1])
    both = head.partition(b"\n")[0].removeprefix(b"diff --git ")
    return unquoted(both[len(both) // 2 + 1 :]).removeprefix("b/")


def unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return os.fsdecode(name)
