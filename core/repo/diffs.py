"""The change that a round reviews: every line of its source, and the names of what stays out."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from reviewtui.core.protocol.decoding import source_text
from reviewtui.core.protocol.patch_text import unified
from reviewtui.core.repo import attributes
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.files import content, is_unread, locate
from reviewtui.core.repo.filters import Filters
from reviewtui.core.repo.git import Git, Status, pathspec
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.file_kinds import is_lock, nothing_denied
from reviewtui.core.review.patches import Entry, Snapshot
from reviewtui.core.review.settings import Target

TOTAL_LIMIT = 2 << 20  # about half a million tokens, which no reviewer gets through
DENIED = "denied to the reviewer by its settings"
_CLIENT_SETTINGS = re.compile(r"(^|/)\.(claude(/settings[^/]*)?|codex(/config\.toml)?)$")
SAMPLE_BYTES = 1 << 16
# Plumbing ignores most of a user's diff settings; these pin the rest.
_PLAIN = (
    "-r", "-M", "-p", "-U3", "--text", "--full-index", "--no-ext-diff", "--no-textconv",
    "--no-color", "--ignore-submodules=all", "--src-prefix=a/", "--dst-prefix=b/",
)  # fmt: skip


class Reviewed(NamedTuple):
    snapshot: Snapshot
    files: tuple[str, ...]
    diff: str
    left_out: tuple[str, ...]  # each path with its reason
    unsent: tuple[str, ...]
    staged_apart: tuple[str, ...]
    base: str | None


def collect(
    tree: Tree,
    target: Target,
    status: Status,
    first: bool,
    also: Collection[str] = (),
    theirs: Collection[str] = (),
    denied: Callable[[str], bool] = nothing_denied,
) -> Reviewed:
    """`also`, the files that findings or fixes brought in, join a target with a fixed list.

    `theirs` are files that only other people's commits changed. `denied` are those that the
    reviewers may not read.
    """
    git, follows_tree = tree.git, target.kind in ("diff", "branch")
    whole_files, commit = not (follows_tree or target.commit), target.commit if first else None
    if follows_tree:
        committed = set(git.changed_between(target.base, status.head)).difference(theirs)
        paths = {*status.dirty, *status.untracked, *committed}
    else:
        paths = {
            *(target.files or git.changed_between(target.base, target.commit or target.base)),
            *also,
        }
    nested = {p for p in paths if os.path.lexists(os.path.join(git.root, p, ".git"))}
    nested |= set(status.nested if follows_tree else ())
    private = {path: why for path in paths if (why := tree.private(path))}
    paths -= {*private, *nested}
    out = dict.fromkeys(attributes.generated(git, target.base, paths), "generated or vendored")
    out |= dict.fromkeys(filter(is_lock, paths), "lock file")
    if whole_files and paths <= out.keys():
        out = {}  # they are what was asked for
    closed = sorted(filter(denied, paths))
    out |= dict.fromkeys(closed, DENIED)
    memory = tree._replace(blobs=InMemory(tree.blobs))
    filters = Filters(git)
    filtered = filters.among(paths - out.keys())
    new = memory.committed(commit, paths - out.keys()) if commit else {}
    texts, unsent = {}, []
    for path in paths - out.keys():
        entry = new.get(path) if commit else memory.entry(path)
        data = _sample(git, path) if is_unread(entry) else content(entry, memory.blobs)
        real = data
        if path in filtered and entry and not (entry.is_link or is_unread(entry)):
            data = filters.cleaned(path, data)
        if b"\0" in data and b"\0" not in real:
            out[path] = "binary as git commits it"
        elif (text := source_text(data)) is None:
            out[path] = "binary"
        elif is_unread(entry):
            unsent.append(path)
        else:
            texts[path] = _Source(text, data) if entry else None
    if whole_files:
        sections = {p: _section(p, None, each) for p, each in texts.items() if each}
    else:
        trees = [target.base or git.empty_tree(), *filter(None, [commit])]
        untracked = set(() if commit else status.untracked)
        sections = _against(memory, trees, texts, untracked, out, filtered)
    unsent += _over_the_limit(sections)
    files = {*sections, *unsent, *out}
    apart = set(status.staged_apart if not commit else ())
    out |= dict.fromkeys(unsent, "source, but too large to send") | private
    out |= dict.fromkeys(nested, "submodule or nested repository")
    if follows_tree:
        out |= dict.fromkeys(apart - files - out.keys(), "staged, but undone in the work tree")
    # A change that edits the client's settings could deny the reviewer its own worst part.
    unsent += closed if not sections or any(map(_CLIENT_SETTINGS.search, paths)) else []
    kept = sections.keys() - unsent - filtered  # what a filter takes out is not stored either
    snapshot = tree.snapshot(kept, status)
    if not commit:  # it is the bytes in the diff that count, should a file have been saved since
        for path in kept:
            source, entry = texts[path], snapshot.entries[path]
            snapshot.entries[path] = source and Entry(
                entry.mode if entry else 0o100644, tree.blobs.put(source.data)
            )
    snapshot.entries.update({p: tree.entry(p, keep=False) for p in files - snapshot.entries.keys()})
    return Reviewed(
        snapshot,
        tuple(sorted(files)),
        "".join(sections[path] for path in sorted(sections.keys() - unsent)),
        tuple(f"{path} ({why})" for path, why in sorted(out.items())),
        tuple(sorted(unsent)),
        tuple(sorted(apart & files)),
        target.base,
    )


class _Source(NamedTuple):
    text: str
    data: bytes


def _sample(git: Git, path: str) -> bytes:
    """The start of a file that is too large to read. One that cannot be opened may be source."""
    try:
        with open(locate(git.root, path) or "", "rb") as file:
            return file.read(SAMPLE_BYTES)
    except OSError:
        return b""


def _section(path: str, old: str | None, new: _Source | None) -> str:
    return unified(path, old, new.text if new else None)


def _against(
    tree: Tree,
    trees: list[str],
    texts: dict[str, _Source | None],
    untracked: set[str],
    out: dict[str, str],
    filtered: set[str],
) -> dict[str, str]:
    """Each file's diff: git's where that shows the very text, and our own where it does not."""
    sections = {p: _section(p, None, texts[p]) for p in untracked & texts.keys()}
    own, tracked = set(), texts.keys() - untracked
    for path, section in _git_sections(tree.git, trees, tracked).items():
        renamed = re.search(rb"(?m)^rename from (.*)$", section.partition(b"\n@@")[0])
        if _shows(section, texts[path]) and (not renamed or _unquoted(renamed[1]) in texts):
            sections[path] = section.decode()
        else:
            own.add(path)
    base = tree.committed(trees[0], own)
    for path in own:
        data = content(base.get(path), tree.blobs)
        if path in filtered and path in base:
            data = tree.git.run("cat-file", "blob", f"{trees[0]}:{path}")
        old = source_text(data) if path in base else None
        if old is None and texts[path] is None:
            out[path] = "binary"
        else:
            sections[path] = _section(path, old, texts[path])
    return sections


def _git_sections(git: Git, trees: list[str], paths: set[str]) -> dict[str, bytes]:
    command = "diff-tree" if trees[1:] else "diff-index"
    patch = git.run(command, *_PLAIN, *trees, *pathspec(paths)) if paths else b""
    sections: dict[str, bytes] = {}
    for text in re.split(rb"(?m)^(?=diff --git )", patch)[1:]:
        if (path := _new_path(text)) in paths:  # a file that became a link has two sections
            sections[path] = sections.get(path, b"") + text
    return sections


def _shows(section: bytes, source: _Source | None) -> bool:
    """Not if the file is in another encoding, or a filter such as LFS stands in between."""
    if b"\0" in section or section.decode("utf-8", "ignore").encode() != section:
        return False
    named = re.findall(rb"(?m)^index \w+\.\.(\w+)", section)
    if source is None or not named:
        return True
    digest = hashlib.sha1 if len(named[-1]) == 40 else hashlib.sha256
    return source.text.encode() == source.data.removeprefix(b"\xef\xbb\xbf") and any(
        digest(b"blob %d\0%s" % (len(data), data)).hexdigest().encode() == named[-1]
        for data in (source.data, source.data.replace(b"\r\n", b"\n"))
    )


def _over_the_limit(sections: dict[str, str]) -> Iterable[str]:
    """Where not everything fits, the largest files are those that stay out."""
    size = 0
    for path in sorted(sections, key=lambda path: len(sections[path])):
        size += len(sections[path])
        if size > TOTAL_LIMIT:
            yield path


def paths_in(section: str) -> set[str]:
    """The file that a section of a diff is about, under its old name too."""
    head = os.fsencode(section.partition("\n@@")[0])
    old = re.findall(rb"(?m)^rename from (.*)$", head)
    return {_new_path(head), *map(_unquoted, old)}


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
