"""A change as a patch that `git apply` takes. The files' bytes go into it as they are."""

import base64
import hashlib
import os
import re
import stat
import zlib
from collections.abc import Iterator

from reviewtui.core.text.patch_text import hunk_text
from reviewtui.core.views.changes import FileChange, Version

_BINARY_ROW = 52
_ROW_LENGTHS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def section(change: FileChange, hash_name: str, binary: bool) -> bytes:
    """`hash_name` is the repository's. Without `binary`, such a file is only named."""
    old, new = change.old, change.new
    if old and new and stat.S_IFMT(old.mode) != stat.S_IFMT(new.mode):
        halves = (change._replace(new=None), change._replace(old=None))
        return b"".join(section(each, hash_name, binary) for each in halves)
    if old == new and not change.renamed_from:
        return b""
    source = change.renamed_from or change.path
    a, b = _quoted(f"a/{source}"), _quoted(f"b/{change.path}")
    rows = [b"diff --git %s %s" % (a, b), *_modes(old, new)]
    if change.renamed_from:
        rows += [b"rename from " + _quoted(source), b"rename to " + _quoted(change.path)]
    was, now = ((each and each.data) or b"" for each in (old, new))
    if was == now:
        return b"\n".join([*rows, b""])
    rows.append(b"index %s..%s" % (_name(old, hash_name), _name(new, hash_name)))
    a, b = (name if side else b"/dev/null" for name, side in ((a, old), (b, new)))
    if b"\0" not in was and b"\0" not in now:
        a, b = (name + b"\t" if b" " in name else name for name in (a, b))
        rows += [b"--- " + a, b"+++ " + b]
        return b"\n".join([*rows, hunk_text(was, now)])
    if not binary:
        return b"\n".join([*rows, b"Binary files %s and %s differ\n" % (a, b)])
    return b"\n".join([*rows, b"GIT binary patch", *_literal(now), *_literal(was), b""])


def _modes(old: Version | None, new: Version | None) -> list[bytes]:
    if old and new:
        return [] if old.mode == new.mode else [b"old mode %o\nnew mode %o" % (old.mode, new.mode)]
    sides = ((b"deleted", old), (b"new", new))
    return [b"%s file mode %o" % (word, side.mode) for word, side in sides if side]


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = re.sub(rb'[\x00-\x1f\x7f"\\]', lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped


def _name(version: Version | None, hash_name: str) -> bytes:
    data = (version and version.data) or b""
    digest = hashlib.new(hash_name, b"blob %d\0%s" % (len(data), data)).hexdigest().encode()
    return digest if version else b"0" * len(digest)


def _literal(data: bytes) -> Iterator[bytes]:
    yield b"literal %d" % len(data)
    packed = zlib.compress(data)
    for start in range(0, len(packed), _BINARY_ROW):
        row = packed[start : start + _BINARY_ROW]
        yield _ROW_LENGTHS[len(row) - 1 : len(row)] + base64.b85encode(row, pad=True)
    yield b""
