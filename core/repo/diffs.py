"""The change that a round reviews: its files, and a bounded diff that lists what it leaves out."""

import os
import re
from collections.abc import Collection
from typing import NamedTuple

from reviewtui.core.repo import snapshots
from reviewtui.core.repo.files import content, is_unread
from reviewtui.core.repo.git import Git, Status, fields, pathspec
from reviewtui.core.review.merge import split
from reviewtui.core.review.patches import Blobs, Entry
from reviewtui.core.review.settings import Target

FILE_LIMIT = 256 << 10
TOTAL_LIMIT = 1 << 20
# Plumbing ignores most of a user's diff settings; these pin the rest.
_PLAIN = ("-r", "-M", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=all")
_PREFIXES = ("--src-prefix=a/", "--dst-prefix=b/", "-U3")


class Reviewed(NamedTuple):
    snapshot: snapshots.Snapshot
    files: tuple[str, ...]
    diff: bytes
    added: int
    removed: int
    left_out: tuple[str, ...]


class _Part(NamedTuple):
    path: str
    text: bytes | None  # None for a binary file
    added: int = 0
    removed: int = 0


def collect(
    git: Git, blobs: Blobs, target: Target, status: Status, first: bool, also: Collection[str] = ()
) -> Reviewed:
    """`also`, the files that findings or fixes brought in, join a target with a fixed list."""
    follows_tree = target.kind in ("diff", "branch")
    if follows_tree:
        paths = {*status.dirty, *status.untracked, *git.changed_between(target.base, status.head)}
    elif target.commit:
        paths = {*git.changed_between(target.base, target.commit), *also}
    else:
        paths = {*target.files, *also}
    snapshot = snapshots.take(git, blobs, paths, status)
    if target.commit and first:
        parts = _tracked(git, "diff-tree", [str(target.base), target.commit], paths)
    elif follows_tree or target.commit:
        new = paths.intersection(status.untracked)
        parts = _tracked(git, "diff-index", [target.base or git.empty_tree()], paths - new)
        parts += [_whole(path, snapshot.entries[path], blobs) for path in sorted(new)]
    else:
        parts = [_whole(path, snapshot.entries[path], blobs) for path in sorted(paths)]
    nested = [*(status.nested if follows_tree else ())]
    if not follows_tree or target.base != status.head:
        nested += [p for p in paths if os.path.lexists(os.path.join(git.root, p, ".git"))]
    diff, left_out = _bounded(parts)
    left_out += [f"{path} (submodule or nested repository)" for path in sorted(set(nested))]
    unseen = set(status.staged_apart if follows_tree else ()) - {*nested, *(p.path for p in parts)}
    left_out += [f"{path} (staged, but undone in the work tree)" for path in sorted(unseen)]
    return Reviewed(
        snapshot,
        tuple(sorted({part.path for part in parts})),
        diff,
        sum(part.added for part in parts),
        sum(part.removed for part in parts),
        tuple(left_out),
    )


def _tracked(git: Git, command: str, trees: list[str], paths: set[str]) -> list[_Part]:
    if not paths:
        return []
    arguments = (*_PLAIN, *trees, *pathspec(paths))
    records = iter(fields(git.run(command, "--numstat", "-z", *arguments)))
    patch = git.run(command, "-p", *_PREFIXES, *arguments)
    texts: dict[str, bytes] = {}
    for text in re.split(rb"(?m)^(?=diff --git )", patch)[1:]:
        path = _new_path(text)
        texts[path] = texts.get(path, b"") + text  # a file that became a link has two sections
    parts = []
    for record in records:
        added, removed, path = record.split("\t", 2)
        if not path:  # a rename: the old and the new name follow
            _, path = next(records), next(records)
        if path not in paths or path not in texts:
            continue
        if added == "-":
            parts.append(_Part(path, None))
        else:
            parts.append(_Part(path, texts[path], int(added), int(removed)))
    return parts


def _new_path(section: bytes) -> str:
    head = section.partition(b"\n@@")[0]
    if renamed := re.search(rb"(?m)^rename to (.*)$", head):
        return _unquoted(renamed[1])
    both = head.partition(b"\n")[0].removeprefix(b"diff --git ")
    return _unquoted(both[len(both) // 2 + 1 :]).removeprefix("b/")


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return os.fsdecode(name)


def _whole(path: str, entry: Entry | None, blobs: Blobs) -> _Part:
    data = content(entry, blobs)
    if is_unread(entry) or b"\0" in data[:8000]:
        return _Part(path, None)
    name, lines = os.fsencode(path).replace(b"\n", b"\\n"), split(data)
    head = b"diff --git a/%s b/%s\n--- /dev/null\n+++ b/%s\n" % (name, name, name)
    body = b"".join(b"+" + line for line in lines).removesuffix(b"\n")
    return _Part(path, head + b"@@ -0,0 +1,%d @@\n%s\n" % (len(lines), body), len(lines))


def _bounded(parts: list[_Part]) -> tuple[bytes, list[str]]:
    """Where not everything fits, the smallest files go in: the large ones are mostly generated."""
    kept, left_out, size = [], [], 0
    for part in sorted(parts, key=lambda part: len(part.text or b"")):
        if part.text is None:
            left_out.append(f"{part.path} (binary, or too large to read)")
        elif len(part.text) > FILE_LIMIT or size + len(part.text) > TOTAL_LIMIT:
            left_out.append(f"{part.path} (too large: {len(part.text) >> 10} kB of diff)")
        else:
            kept.append(part)
            size += len(part.text)
    return b"".join(part.text or b"" for part in sorted(kept)), sorted(left_out)
