"""What the checks on a fix are given: the text of its files, and what its finding is about."""

import re
from collections import Counter
from typing import NamedTuple

TEST_PATH = re.compile(
    r"(^|/)(tests?|__tests__|spec|testdata)/|(^|/)(test_[^/]*|tests?\.\w+$)|[._](test|spec)\.\w+$"
    r"|Tests?\.\w+$"
)
PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
# Whole statements, over as many lines as their brackets take.
IMPORT = re.compile(
    rb"(?m)^[ \t]*(?:"
    rb"(?:from[ \t]+[\w.]+[ \t]+)?import[ \t]*\([^()]*\)"
    rb"|(?:import|(?:pub[ \t]+)?use)[ \t][^\n;{]*\{[\w\s,:*${}]*\}[^\n;]*;?"
    rb"|(?:from[ \t]+[\w.]+[ \t]+import|import|use|using)[ \t][^\n;(]*;?"
    rb"|(?:const|let|var)[ \t]+(?:\{[\w\s,:$]*\}|[\w$]+)[ \t]*=[ \t]*require\([^()]*\)[\w.]*;?"
    rb")"
)


class Edited(NamedTuple):
    """A file that a fix changed. None is a file that is not there."""

    path: str
    base: bytes | None  # without the change under review
    before: bytes | None
    after: bytes | None


class Concern(NamedTuple):
    """What the finding is about. A fix may do there what would be harm anywhere else."""

    path: str | None = None
    lines: range = range(0)  # counted from 0, in the file as it was before the fix
    text: str = ""
    rule: str = ""  # a linter's name for the warning

    def lines_in(self, path: str) -> range:
        return self.lines if path == self.path else range(0)


def is_test_path(path: str) -> bool:
    """A test, or a file that serves tests."""
    return bool(TEST_PATH.search(path)) or path.rpartition("/")[2] == "conftest.py"


def lines_of(data: bytes | None) -> Counter[bytes]:
    """The lines that are not blank, without their indentation."""
    return Counter(filter(None, (line.strip() for line in (data or b"").split(b"\n"))))
