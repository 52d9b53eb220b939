"""A large diff of a lock file, or of generated or vendored code, cut down to its new hosts."""

import re
from collections.abc import Iterator, Mapping

SMALL = 24_000  # characters of one file's diff
ALL_SMALL = 200_000  # and of all such files together
LONG_LINE = 1000
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")
_NAME = r"[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,9}\.[a-z][a-z0-9-]{1,23}|\d{1,3}(?:\.\d{1,3}){3}"
# A file's name can pass for a host's. That only sends a line too many.
_HOST = re.compile(
    rf"""(?::|(?<=["']))\\?/\\?/(?:[^\s/"'\\]{{0,300}}@)?([^\s/"'`\\?#,;)<>]+)"""  # an address
    rf"""|\w@([\w-]+(?:\.[\w-]+)*):(?!//)"""  # git@host:path
    rf"""|(?<![\w./@-])({_NAME})(?=(?::\d+)?/)"""  # host/path, as Go and containers have it
    rf"""|["']({_NAME})(?::\d+)?["']"""
    r"""|(?<![\w-])(github|gitlab|bitbucket|gist):(?=[\w-]+/)""",
    re.IGNORECASE,
)


def too_large(sections: Mapping[str, str], room: int) -> set[str]:
    """Which of these diffs do not go whole. The smallest get the room that source has left."""
    room, large = min(room, ALL_SMALL), set()
    for path in sorted(sections, key=lambda path: (len(sections[path]), path)):
        room -= len(sections[path])
        if room < 0 or len(sections[path]) > SMALL:
            large.add(path)
    return large


def hosts(text: str) -> set[str]:
    return {"".join(groups).lower() for groups in _HOST.findall(text)}


def abridged(section: str, old: str) -> str:
    """The file's heading, and each added line that names a host which `old` does not."""
    known, found = hosts(old), []
    for number, line in _added(section):
        if hosts(line) <= known:
            continue
        if len(line) > LONG_LINE:  # minified; it is cut between words, so no token is cut in two
            spans = (each.span() for each in re.finditer(r"""[^\s"']+""", line))
            words = (line[max(start - 1, 0) : end + 1] for start, end in spans)
            line = " … ".join(dict.fromkeys(word for word in words if hosts(word) - known))
        found.append(f"@@ -0,0 +{number} @@\n+{line}\n")
    heading = section.partition("\n@@")[0].rstrip("\n")
    shown = "Only the added lines that name a new host follow" if found else "It names no new host"
    return f"{heading}\nThis diff is too large to give. {shown}.\n{''.join(found)}"


def _added(section: str) -> Iterator[tuple[int, str]]:
    number = None
    for line in section.split("\n"):
        if hunk := _HUNK.match(line):
            number = int(hunk[1])
        elif number is not None and line.startswith(("+", " ")):
            if line[0] == "+":
                yield number, line[1:]
            number += 1
