"""The names that a fix brings in and its test uses, and the same code with other names for them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pygments.token import Name

from reviewtui.core.review import merge
from reviewtui.core.review.source_tokens import tokens

_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PLAIN = "abcdefghijklmnopqrstuvwxyz"
_OTHER = "qzxjkvwybfgmpuhdlrcsntoaie"
_DISGUISE = str.maketrans(_PLAIN + _PLAIN.upper(), _OTHER + _OTHER.upper())
Files = dict[str, bytes | None]


class Versions(NamedTuple):
    """A file that a fix changed. None is a file that is not there."""

    path: str
    before: bytes | None
    after: bytes | None

    def added(self) -> list[range]:
        """The offsets in `after` of what the fix wrote."""
        old, found, shift = merge.split(self.before or b""), [], 0
        for hunk in merge.hunks(old, merge.split(self.after or b"")):
            start, size = sum(map(len, old[: hunk.start])) + shift, sum(map(len, hunk.lines))
            found.append(range(start, start + size))
            shift += size - sum(map(len, old[hunk.start : hunk.end]))
        return found


class Introduced(NamedTuple):
    defined: set[str]  # as a function, a class or a file, so they are surely the fix's own
    other: set[str]  # the fix's own, or a library's that the file had not used before


def introduced(sources: Sequence[Versions]) -> Introduced:
    found = Introduced({_stem(each.path) for each in sources if each.before is None}, set())
    for each in sources:
        old, new = (list(_names(each.path, data or b"")) for data in (each.before, each.after))
        found.other.update({name for _, _, name in new} - {name for _, _, name in old})
        found.defined.update(_definitions(new) - _definitions(old))
    return Introduced(found.defined, found.other - found.defined)


def used_by(tests: Sequence[Versions]) -> set[str]:
    """In strings too, since a test may look a name up."""
    return {word for each in tests for _, word in _written(each, _words(each.after or b""))}


def renamed(files: Sequence[Versions], names: Collection[str], in_strings: bool) -> Files:
    """Only in what the fix wrote, so the code goes on doing what it did, under other names."""
    result: Files = {}
    stems = {_stem(each.path) for each in files if each.before is None}.intersection(names)
    for each in (each for each in files if each.after is not None):
        data = bytearray(each.after or b"")
        places = {(at, w) for at, w in _words(bytes(data)) if in_strings or w in stems}
        places |= {(at, name) for at, _, name in _names(each.path, bytes(data))}
        for at, name in _written(each, places):
            if name in names:
                data[at : at + len(name)] = name.translate(_DISGUISE).encode()
        result[each.path] = bytes(data)
        if each.before is None and (stem := _stem(each.path)) in stems:
            start, _, end = each.path.rpartition(stem)
            result |= {each.path: None, start + stem.translate(_DISGUISE) + end: bytes(data)}
    return result


def _stem(path: str) -> str:
    """The name by which a new file is imported."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    return folders[-1] if folders and stem in ("__init__", "index", "mod") else stem


def _words(data: bytes) -> Iterator[tuple[int, str]]:
    return ((each.start(), each[0]) for each in _WORD.finditer(data.decode("latin-1")))


def _names(path: str, data: bytes) -> Iterator[tuple[int, Any, str]]:
    found = tokens(path, data)
    for at, kind, text in [(0, Name, data.decode("latin-1"))] if found is None else found:
        if kind in Name and kind not in Name.Builtin and kind not in Name.Exception:
            yield from ((at + each.start(), kind, each[0]) for each in _WORD.finditer(text))


def _definitions(names: Iterable[tuple[int, Any, str]]) -> Counter[str]:
    return Counter(name for _, kind, name in names if kind in (Name.Function, Name.Class))


def _written(file: Versions, places: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    added = file.added()
    return ((at, word) for at, word in places if any(at in each for each in added))
