"""Definitions and blocks, as keywords and indentation show them in most languages."""

import re
from collections.abc import Iterator, Sequence

DEFINITION = re.compile(
    rb"\s*(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|async|final) +)*"
    rb"(?:def|class|fn|func(?: \([^)]*\))?|function\*?|fun|struct|enum|trait|interface|procedure"
    rb"|sub|type|(?:const|let)(?= \w+ = (?:async )?(?:\(.*\)|\w+) =>)) +(\w+)"
)


def defined(lines: Sequence[bytes]) -> list[bytes]:
    return [found[1] for line in lines if (found := DEFINITION.match(line))]


def block(lines: Sequence[bytes], start: int) -> range:
    """A line with all that is indented under it, and the brackets that close it."""
    depth = 0
    for i in range(start + 1, len(lines)):
        depth += lines[i - 1].count(b"{") - lines[i - 1].count(b"}")
        text = lines[i].strip()
        if depth > 0 and lines[start].rstrip().endswith(b"{"):  # a long string is not indented
            continue
        if text and _indent(lines[i]) <= _indent(lines[start]) and text[:1] not in b"{})]":
            return range(start, i)
    return range(start, len(lines))


def enclosing(lines: Sequence[bytes], i: int) -> Iterator[bytes]:
    """The lines that open the blocks around line `i`, from the inside out."""
    depth = _indent(lines[i])
    for line in reversed(lines[:i]):
        if line.strip() and _indent(line) < depth and not line.lstrip().startswith(b")"):
            depth = _indent(line)
            yield line


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
