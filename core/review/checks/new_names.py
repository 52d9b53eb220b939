"""The names that a fix brings in and its test uses, and the same code with other names for them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pygments.token import Name

from reviewtui.core.review.checks.source_tokens import tokens
from reviewtui.core.text import merge

_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Lexers do not mark every definition, such as a method in JavaScript or a function in a shell.
_DEFINITION = re.compile(
    r"(?m)^[ \t]*(?:(?:async|static|function|get|set) +)*"
    r"(?!(?:if|for|while|switch|catch|with|function)\b)(\w+) *\([^()\n]*\) *\{"
)
_SIGNATURE = re.compile(
    r"(\w+)(?: *[=:] *(?:async +)?(?:function *)?)?\(([^()]*)\)\s*(?:=>|->|[{:])"
)
_PLAIN = "abcdefghijklmnopqrstuvwxyz"
_OTHER = "qzxjkvwybfgmpuhdlrcsntoaie"
_DISGUISE = str.maketrans(_PLAIN + _PLAIN.upper(), _OTHER + _OTHER.upper())
_ANY_NUMBER = 1000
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
    again: set[str]  # those of `defined` that the old code defines too, so they may override


def introduced(sources: Sequence[Versions]) -> Introduced:
    found = Introduced({_stem(each.path) for each in sources if each.before is None}, set(), set())
    for each in sources:
        old, new = (list(_names(each.path, data or b"")) for data in (each.before, each.after))
        found.other.update({name for _, _, name in new} - {name for _, _, name in old})
        found.defined.update(_definitions(new) - _definitions(old))
        found.again.update(_definitions(old))
    return Introduced(found.defined, found.other - found.defined, found.again & found.defined)


def widened(sources: Sequence[Versions], tests: Sequence[Versions]) -> list[str]:
    """The functions that the test gives an argument for which the fix adds the parameter."""
    written = "".join(
        (each.after or b"")[at.start : at.stop].decode("latin-1")
        for each in tests
        for at in each.added()
    )
    found = []
    for each in sources:
        old, new = _most_parameters(each.before), _most_parameters(each.after)
        for name in (name for name in old if new.get(name, 0) > old[name]):
            calls = re.finditer(rf"\b{name}\(", written)
            if any(_count_items(written[call.end() :]) > old[name] for call in calls):
                found.append(name)
    return found


def _most_parameters(data: bytes | None) -> dict[str, int]:
    counts: dict[str, int] = {}
    for name, listed in _SIGNATURE.findall((data or b"").decode("latin-1")):
        own = re.sub(r"^\s*(self|cls)\b,?", "", listed)
        count = _ANY_NUMBER if re.search(r"\*\w|\.\.\.", own) else _count_items(f"{own})")
        counts[name] = max(counts.get(name, 0), count)
    return counts


def _count_items(text: str) -> int:
    """Of a list that is separated by commas, up to the bracket that closes it."""
    depth, items = 0, [""]
    for character in re.sub(r"""(["'`])(?:\\.|(?!\1).)*\1""", "s", text[:4000]):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            break
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return sum(1 for each in items if each.strip())


def disguised(name: str) -> str:
    return name.translate(_DISGUISE)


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
                data[at : at + len(name)] = disguised(name).encode()
        result[each.path] = bytes(data)
        if each.before is None and (stem := _stem(each.path)) in stems:
            start, _, end = each.path.rpartition(stem)
            result |= {each.path: None, start + disguised(stem) + end: bytes(data)}
    return result


def _stem(path: str) -> str:
    """The name by which a new file is imported."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    return folders[-1] if folders and stem in ("__init__", "index", "mod") else stem


def _words(data: bytes) -> Iterator[tuple[int, str]]:
    return ((each.start(), each[0]) for each in _WORD.finditer(data.decode("latin-1")))


def _names(path: str, data: bytes) -> Iterator[tuple[int, Any, str]]:
    found, whole = tokens(path, data), data.decode("latin-1")
    defined = {each.start(1): each[1] for each in _DEFINITION.finditer(whole)}
    yield from ((at, Name.Function, name) for at, name in defined.items())
    for at, kind, text in [(0, Name, whole)] if found is None else found:
        if kind in Name and kind not in Name.Builtin and kind not in Name.Exception:
            words = ((at + each.start(), kind, each[0]) for each in _WORD.finditer(text))
            yield from (each for each in words if each[0] not in defined)


def _definitions(names: Iterable[tuple[int, Any, str]]) -> Counter[str]:
    return Counter(name for _, kind, name in names if kind in (Name.Function, Name.Class))


def _written(file: Versions, places: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    added = file.added()
    return ((at, word) for at, word in places if any(at in each for each in added))
