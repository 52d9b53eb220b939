"""Raw bytes and modes of a tree's files. No link is ever followed."""

import contextlib
import errno
import hashlib
import os
import stat
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping

from reviewtui.core.disk import remove
from reviewtui.core.review.model.patch import Blobs, Entry, is_inside

SIZE_LIMIT = 32 << 20
UNREAD = "unread:"  # in place of a blob key, for a file too large to keep
STAGED_SUFFIX = ".reviewtui-new"


def locate(root: str, path: str) -> str | None:
    """The full path, unless it would lead out of the tree or through a link."""
    if not is_inside(path):
        return None
    full = os.path.join(root, path)
    parent = os.path.dirname(full)
    return full if os.path.realpath(parent) == os.path.normpath(parent) else None


def read_bytes(root: str, path: str | None) -> bytes | None:
    """A regular file's content; None for anything else."""
    full = locate(root, path) if path else None
    try:
        found = os.lstat(full) if full else None
        if not (full and found and stat.S_ISREG(found.st_mode) and found.st_size <= SIZE_LIMIT):
            return None
        with open(full, "rb") as file:
            return file.read()
    except OSError:
        return None


def read_entry(root: str, path: str, blobs: Blobs) -> Entry | None:
    """A file or link. It exists only under the spelling that its folders list."""
    if (full := _existing(root, path)) is None:
        return None
    try:
        found = os.lstat(full)
        if stat.S_ISLNK(found.st_mode):
            return Entry(stat.S_IFLNK, blobs.put(os.fsencode(os.readlink(full))))
        if not stat.S_ISREG(found.st_mode):
            return None
        if found.st_size > SIZE_LIMIT or not os.access(full, os.R_OK):
            return Entry(found.st_mode, f"{UNREAD}{found.st_size}:{found.st_mtime_ns}")
        with open(full, "rb") as file:
            return Entry(found.st_mode, blobs.put(file.read()))
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_unread(entry: Entry | None) -> bool:
    return entry is not None and entry.blob.startswith(UNREAD)


def content(entry: Entry | None, blobs: Blobs) -> bytes:
    return b"" if entry is None or is_unread(entry) else blobs.get(entry.blob)


def obstacle(root: str, entries: Mapping[str, Entry | None]) -> str | None:
    """A path that cannot be written without harm to a file that `entries` do not remove."""
    gone = (_existing(root, path) for path, entry in entries.items() if entry is None)
    removed = {_composed(full) for full in gone if full}
    for path, entry in entries.items():
        if not is_inside(path):
            return path
        if entry is None:
            continue
        folder, (name, *below) = _descend(root, path)
        if not os.path.lexists(full := os.path.join(folder, name)):
            continue
        listed = _listed(folder, name)
        replaced = not below and listed == name and _is_file(full)
        if not replaced and not _holds_only(os.path.join(folder, listed), removed):
            return path
    return None


def write_all(
    root: str,
    entries: dict[str, Entry | None],
    blobs: Blobs,
    last_look: Callable[[], None] = lambda: None,
) -> None:
    """Stage every file, then put them all in place: a full disk changes nothing.

    Removals go first, since a new name may be an old one in another case or of another kind.
    """
    if blocked := obstacle(root, entries):
        raise FileExistsError(errno.EEXIST, f"something else is in the way of {blocked}")
    staged = {}
    try:
        for path, entry in entries.items():
            if entry:
                staged[path] = os.path.join(_descend(root, path)[0], _staged_name(path))
                _stage(staged[path], os.path.join(root, path), entry, blobs.get(entry.blob))
        last_look()
        for path, entry in entries.items():
            if entry is None and (full := _existing(root, path)) and _is_file(full):
                os.unlink(full)
                prune(root, path)
        for path, source in staged.items():
            _put(root, path, source)
    except BaseException:
        discard_staged(root, staged)
        raise


def discard_staged(root: str, paths: Iterable[str]) -> None:
    for path in filter(is_inside, paths):
        # Its folder may have been made since it was staged further up.
        folders = [_descend(root, path)[0]]
        while len(folders[-1]) > len(root):
            folders.append(os.path.dirname(folders[-1]))
        for staged in (os.path.join(folder, _staged_name(path)) for folder in folders):
            if os.path.lexists(staged):
                os.unlink(staged)


def prune(root: str, path: str) -> None:
    """Like git, leave no empty folder on the way to a path."""
    folder = _descend(root, path)[0] if is_inside(path) else root
    with contextlib.suppress(OSError):
        while len(folder) > len(root):
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def spelled(root: str, path: str) -> str | None:
    """The file that `path` opens, from the root and in the letter case that its folders list."""
    if os.path.isabs(path):  # it may reach the checkout through a link, as /tmp does on macOS
        folder, name = os.path.split(path)
        path = os.path.relpath(os.path.join(os.path.realpath(folder), name), root)
    full = locate(root, path)
    if full is None or not os.path.isfile(full):
        return None
    names: list[str] = []
    for name in os.path.normpath(path).split("/"):
        names.append(_listed(os.path.join(root, *names), name))
    return "/".join(names)


def _descend(root: str, path: str) -> tuple[str, list[str]]:
    """The deepest real folder on the way to `path`, and the names that remain."""
    folder, names = root, os.path.normpath(path).split("/")
    while len(names) > 1:
        inner = os.path.join(folder, names[0])
        if not stat.S_ISDIR(_kind(inner)) or _listed(folder, names[0]) != names[0]:
            break
        folder, names = inner, names[1:]
    return folder, names


def _existing(root: str, path: str) -> str | None:
    if not is_inside(path):
        return None
    folder, (name, *below) = _descend(root, path)
    full = os.path.join(folder, name)
    return full if not below and _kind(full) and _listed(folder, name) == name else None


def _listed(folder: str, name: str) -> str:
    """How a folder spells a name that it answers to."""
    other = name.swapcase()
    if other == name or not os.path.lexists(os.path.join(folder, other)):
        return name  # case matters here, so no listing is needed
    wanted = _composed(name)
    names = [_composed(each) for each in os.listdir(folder)]
    if wanted in names:
        return name
    return next((each for each in names if each.casefold() == wanted.casefold()), name)


def _composed(name: str) -> str:
    """Git on macOS composes the accents that a folder may list apart."""
    return unicodedata.normalize("NFC", name)


def _kind(full: str) -> int:
    try:
        return stat.S_IFMT(os.lstat(full).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return 0


def _is_file(full: str) -> bool:
    return _kind(full) in (stat.S_IFREG, stat.S_IFLNK)


def _holds_only(full: str, removed: Collection[str]) -> bool:
    if stat.S_ISDIR(_kind(full)):
        return all(_holds_only(os.path.join(full, name), removed) for name in os.listdir(full))
    return _composed(full) in removed and _is_file(full)


def _staged_name(path: str) -> str:
    """Of one length however long the file's name is, and found again from the path alone."""
    return f".{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}{STAGED_SUFFIX}"


def _stage(staged: str, full: str, entry: Entry, data: bytes) -> None:
    remove(staged)
    if entry.is_link:
        os.symlink(os.fsdecode(data), staged)
        return
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(data)
        with contextlib.suppress(OSError):  # only root may give a file away, and only root must
            owner = os.lstat(full)
            os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
        os.fchmod(file.fileno(), stat.S_IMODE(entry.mode))


def _put(root: str, path: str, staged: str) -> None:
    folder, names = _descend(root, path)
    if stat.S_ISDIR(_kind(first := os.path.join(folder, names[0]))):
        for each, _, _ in os.walk(first, topdown=False):
            os.rmdir(each)  # fails rather than take a file along
    for name in names[:-1]:
        os.mkdir(folder := os.path.join(folder, name))
    os.replace(staged, os.path.join(folder, names[-1]))
