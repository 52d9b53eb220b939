"""The change that a round reviews: every line of its source, and the names of what stays out."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from reviewtui.core.repo import attributes
from reviewtui.core.repo.files import content, is_unread, locate, read_bytes
from reviewtui.core.repo.filters import Filters
from reviewtui.core.repo.git import Git, Status
from reviewtui.core.repo.git_diffs import Source, git_sections, shows, submodule_moves, unquoted
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.file_kinds import SECRET, is_data, is_lock, is_script, nothing_denied
from reviewtui.core.review.model.events import LeftOut
from reviewtui.core.review.model.patch import PLAIN_FILE, SETTINGS_FILE, Entry, Snapshot
from reviewtui.core.review.model.settings import Target
from reviewtui.core.text import abridging
from reviewtui.core.text.decode import source_text
from reviewtui.core.text.patch_text import counts, unified

TOTAL_LIMIT = 2 << 20  # about half a million tokens, which no reviewer gets through
DENIED = "denied to the reviewer by its settings"
_CLIENT_SETTINGS = re.compile(
    r"(^|/)(\.(claude|gemini|qwen)(/settings[^/]*)?|\.codex(/config\.toml)?|\.opencode"
    r"|opencode\.jsonc?|\.(?!git)[\w-]+ignore)$"
)
NESTED, MOVED = "submodule or nested repository", "submodule: its move is sent, and not its files"
NOT_TEXT = "not text, and neither its name nor the base's .gitattributes calls it binary"
SAMPLE_BYTES = 1 << 16


class Reviewed(NamedTuple):
    snapshot: Snapshot
    files: tuple[str, ...]
    diff: str
    left_out: tuple[LeftOut, ...]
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
    git, follows_tree = tree.git, target.follows_tree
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
    generated = attributes.marked(git, target.base, paths, attributes.GENERATED)
    bulk = dict.fromkeys(generated, "generated or vendored")
    bulk |= dict.fromkeys(filter(is_lock, paths), "lock file")
    if whole_files and paths <= bulk.keys():
        bulk = {}  # they are what was asked for
    closed = sorted(filter(denied, paths))
    out = dict.fromkeys(closed, DENIED)
    memory, filters = tree.in_memory(), Filters(git)
    filtered = filters.among(paths - out.keys())
    texts, binary, unsent = _read(memory, commit, paths - out.keys(), filters)
    out |= binary
    # Code can be made to look binary, so looks alone excuse no file from review.
    opaque = {path for path, why in out.items() if why == "binary" and not is_data(path)}
    opaque -= attributes.marked(git, target.base, opaque, attributes.BINARY)
    moves: dict[str, str] = {}
    if whole_files:
        sections = {p: _section(p, None, each) for p, each in texts.items() if each}
    else:
        trees = [target.base or git.empty_tree(), *filter(None, [commit])]
        untracked = set(() if commit else status.untracked)
        sections = _against(memory, trees, texts, untracked, out, filtered)
        # A submodule that is not checked out has no `.git`, and no content.
        empty = {path for path, each in texts.items() if each is None} - sections.keys()
        moves = submodule_moves(
            git, trees, {p for p in nested | empty if not (p in private or denied(p))}
        )
    cut = _abridge(memory, None if whole_files else target.base, sections, bulk)
    secret = {path for path in private if private[path] == SECRET and not denied(path)}
    scripts, unscanned = _scripts(memory, commit, secret)
    sections |= moves | scripts
    unsent += [*unscanned, *_over_the_limit(sections)]
    out |= cut
    files = {*sections, *unsent, *out}
    if follows_tree and files == {SETTINGS_FILE} and SETTINGS_FILE not in committed:
        files, sections = set(), {}  # such as `init` writes; it must not stand in for the work
    apart = set(status.staged_apart if not commit else ())
    out |= dict.fromkeys(unsent, "source, but too large to send")
    out |= dict.fromkeys(opaque, NOT_TEXT)
    unsent += opaque
    out |= {path: why for path, why in private.items() if path not in scripts}
    out |= dict.fromkeys(nested, NESTED)
    out |= dict.fromkeys(moves, MOVED)
    if follows_tree:
        out |= dict.fromkeys(apart - files - out.keys(), "staged, but undone in the work tree")
    # A change that edits the client's settings could deny the reviewer its own worst part.
    unsent += closed if not sections or any(map(_CLIENT_SETTINGS.search, paths)) else []
    # What a filter takes out is not stored either.
    kept = (sections.keys() & texts.keys()) - {*unsent, *filtered, *cut, *moves}
    snapshot = tree.snapshot(kept, status)
    if not commit:  # it is the bytes in the diff that count, should a file have been saved since
        for path in kept:
            source, entry = texts[path], snapshot.entries[path]
            snapshot.entries[path] = source and Entry(
                entry.mode if entry else PLAIN_FILE, tree.blobs.put(source.data)
            )
    snapshot.entries.update({p: tree.entry(p, keep=False) for p in files - snapshot.entries.keys()})
    return Reviewed(
        snapshot,
        tuple(sorted(files)),
        "".join(sections[path] for path in sorted(sections.keys() - unsent)),
        tuple(LeftOut(path, why) for path, why in sorted(out.items())),
        tuple(sorted(unsent)),
        tuple(sorted(apart & files)),
        target.base,
    )


def _read(
    tree: Tree, commit: str | None, paths: set[str], filters: Filters
) -> tuple[dict[str, Source | None], dict[str, str], list[str]]:
    """The texts, with None for a removed file; why others are binary; and those too large."""
    committed, filtered = tree.committed(commit, paths), filters.among(paths)
    texts, binary, too_large = {}, {}, []
    for path in paths:
        entry = committed.get(path) if commit else tree.entry(path)
        real = data = _sample(tree.git, path) if is_unread(entry) else content(entry, tree.blobs)
        if path in filtered and entry and not (entry.is_link or is_unread(entry)):
            data = filters.cleaned(path, data)
        if b"\0" in data and b"\0" not in real:
            binary[path] = "binary as git commits it"
        elif (text := source_text(data)) is None:
            binary[path] = "binary"
        elif is_unread(entry):
            too_large.append(path)
        else:
            texts[path] = Source(text, data) if entry else None
    return texts, binary, too_large


def _sample(git: Git, path: str) -> bytes:
    """The start of a file that is too large to read. One that cannot be opened may be source."""
    try:
        with open(locate(git.root, path) or "", "rb") as file:
            return file.read(SAMPLE_BYTES)
    except OSError:
        return b""


def _section(path: str, old: str | None, new: Source | None) -> str:
    return unified(path, old, new.text if new else None)


def _against(
    tree: Tree,
    trees: list[str],
    texts: dict[str, Source | None],
    untracked: set[str],
    out: dict[str, str],
    filtered: set[str],
) -> dict[str, str]:
    """Each file's diff: git's where that shows the very text, and our own where it does not."""
    sections = {p: _section(p, None, texts[p]) for p in untracked & texts.keys()}
    own, tracked = set(), texts.keys() - untracked
    for path, section in git_sections(tree.git, trees, tracked).items():
        renamed = re.search(rb"(?m)^rename from (.*)$", section.partition(b"\n@@")[0])
        if shows(section, texts[path]) and (not renamed or unquoted(renamed[1]) in texts):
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


def _abridge(
    tree: Tree, base: str | None, sections: dict[str, str], bulk: dict[str, str]
) -> dict[str, str]:
    """Cut down the large diffs among `bulk`, and return why each is not whole."""
    source = sum(len(text) for path, text in sections.items() if path not in bulk)
    large = abridging.too_large(
        {p: sections[p] for p in bulk.keys() & sections}, TOTAL_LIMIT - source
    )
    before, reasons = tree.committed(base, large), {}
    for path in large:
        added, removed = counts(sections[path])
        reasons[path] = f"{bulk[path]}, +{added} -{removed} lines: only new hosts are sent"
        old = source_text(content(before.get(path), tree.blobs)) or ""
        sections[path] = abridging.abridged(sections[path], old)
    return reasons


def _scripts(tree: Tree, commit: str | None, paths: set[str]) -> tuple[dict[str, str], list[str]]:
    """The programs among files with a secret's name: those that can be sent, and the others.

    Only the values in the work tree's files of secrets are masked, so no other version is sent.
    """
    sections, unsent = {}, []
    committed = tree._replace(private=lambda _: "").committed(commit, paths)
    for path in paths:
        now = read_bytes(tree.git.root, path) or b""
        data = content(committed.get(path), tree.blobs) if commit else now
        if is_script(path, text := source_text(data) or ""):
            if data == now and not Filters(tree.git).among([path]):
                sections[path] = unified(path, None, text)
            else:
                unsent.append(path)
    return sections, unsent


def _over_the_limit(sections: dict[str, str]) -> Iterable[str]:
    """Where not everything fits, the largest files are those that stay out."""
    size = 0
    for path in sorted(sections, key=lambda path: len(sections[path])):
        size += len(sections[path])
        if size > TOTAL_LIMIT:
            yield path
