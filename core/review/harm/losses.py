"""Code that a fix loses: behind a placeholder, or with the rest of its file."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from reviewtui.core.review import merge
from reviewtui.core.review.harm.comments import Line, parted
from reviewtui.core.review.harm.edited import (
    PROSE,
    Concern,
    Edited,
    indent,
    is_test_path,
    lines_of,
)
from reviewtui.core.review.patches import Check

FEW_LINES = 6  # losing fewer is an ordinary edit, however short the file
LONG_TAIL = 20  # lines; so many cut from the end count, however long the file
MANY_DEFINITIONS = 3
_ELISION = re.compile(
    r"(?i)^\W*(\.\.\.|…)|(\.\.\.|…)\W*$|\b(rest|remainder) of\b|\bunchanged\b|\b(omitt|elid)ed\b"
    r"|\b(existing|remaining|previous|original|other) (\w+ )?"
    r"(code|implementation|logic|content|methods|functions|lines)\b"
    r"|\b(same|stays?|remains?) (as|the same)\b|\bas before\b|\bbrevity\b|\btruncated\b"
    r"|\b(goes|code|logic|implementation) here\b|\bTODO\W+(re)?implement|^\W*(TODO|FIXME)\W*$"
)
_STUB = re.compile(
    r"(?i)^\W*(\.\.\.|…)\W*$|^[\[(<]?(\.\.\.|…) ?\w+ [\w ]+(\.\.\.|…)?[\])>]?$"
    r"|\b(todo|unimplemented)!\(|^(raise|throw)\b.*NotImplemented|^(return )?TODO\("
    r"|^(raise|throw|panic|fatalError)\b.*['\"](todo|not (yet )?implemented|unimplemented)"
)
_DEFINITION = re.compile(
    rb"\s*(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|async|final) +)*"
    rb"(?:def|class|fn|func(?: \([^)]*\))?|function\*?|fun|struct|enum|trait|interface|procedure"
    rb"|sub|(?:const|let)(?= \w+ = (?:async )?(?:\(.*\)|\w+) =>)) +(\w+)"
)
_NO_CODE = re.compile(rb"\s*(#(?![\[\w])|//|/?\*|--|$)")
_WORD = re.compile(rb"\w+")


def lost_code(files: Sequence[Edited], concern: Concern, is_ready: bool = False) -> list[Check]:
    """A ready patch removes just what its reviewer chose, so only a placeholder counts there."""
    checks = []
    for file in (each for each in files if each.before and each.after):
        if b"\0" in (file.before or b""):
            continue
        old, new = merge.split(file.before or b""), merge.split(file.after or b"")
        hunks = merge.hunks([each.rstrip() for each in old], [each.rstrip() for each in new])
        if said := next(_placeholders(file, hunks, files), None):
            checks.append(
                Check("loss", "failed", f"it puts `{said}` in place of code in {file.path}")
            )
        elif not is_ready and (what := _dropped(file, hunks, files, concern)):
            checks.append(Check("loss", "failed", f"it drops {what} {file.path}"))
    return checks


def _placeholders(
    file: Edited, hunks: Sequence[merge.Hunk], files: Sequence[Edited]
) -> Iterator[str]:
    """A placeholder is a new line that stands where code went missing."""
    before, after, shift = file.before or b"", file.after or b"", 0
    fresh = lines_of(after) - lines_of(before)
    for hunk in hunks:
        first, shift = hunk.start + shift, shift + len(hunk.lines) - (hunk.end - hunk.start)
        for i, raw in enumerate(hunk.lines):
            text = raw.decode("utf-8", "replace").strip()
            if raw.strip() not in fresh or not (_ELISION.search(text) or _STUB.search(text)):
                continue
            # A blank line or a bracket that happens to match can part it from the loss.
            near = [h for h in hunks if h.start - 2 <= hunk.end and hunk.start <= h.end + 2]
            had = [each for h in near for each in parted(file.path, before)[h.start : h.end]]
            has = parted(file.path, after)
            came = sum(not _NO_CODE.match(each) for h in near for each in h.lines)
            gone = _missing(had, file, files)
            line = has[first + i]
            if _STUB.search(line.code) and not any(_STUB.search(each.code) for each in had):
                if gone >= came:
                    yield text[:80]
            elif _elides(file.path, line) and gone > 2 * came - (2 if line.code else 0):
                yield text[:80]


def _elides(path: str, line: Line) -> bool:
    if path.endswith(PROSE):  # every line is words, so only brackets set a remark apart
        return bool(re.fullmatch(r"(<!--.*-->|[*_]?[\[(][^\[\]()]*[\])][*_]?)", "".join(line)))
    is_bare = not re.search(r"\w", re.sub(r"^(pass|return( \w+)?)\b", "", line.code))
    return is_bare and bool(_ELISION.search(line.comment))


def _missing(had: Sequence[Line], file: Edited, files: Sequence[Edited]) -> int:
    """How many of these lines of code are nowhere in what the fix added."""
    moved = _added(files)
    return sum(1 for each in had if re.search(r"\w", each.code) and each.code.encode() not in moved)


def _added(files: Sequence[Edited]) -> Counter[bytes]:
    return sum((lines_of(each.after) - lines_of(each.before) for each in files), Counter())


def _dropped(
    file: Edited, hunks: Sequence[merge.Hunk], files: Sequence[Edited], concern: Concern
) -> str:
    """What is gone with nothing in its place, and with no reason that the fix or finding shows."""
    old = merge.split(file.before or b"")
    removed = [i for each in hunks for i in range(each.start, each.end)]
    if len(removed) < FEW_LINES - 2:
        return ""
    explained = _explained(file, removed, files, concern)
    lost = [i for i in removed if i not in explained and not _NO_CODE.match(old[i])]
    added = _added([each for each in files if each is file or not is_test_path(each.path)])
    # Counted in words, which joining or wrapping lines does not change.
    given = sum(len(_WORD.findall(line)) for line in added.elements())
    given += _words(old, removed) - _words(
        list((lines_of(file.before) - lines_of(file.after)).elements())
    )
    net = _words(old, lost) - given
    if len(lost) >= FEW_LINES and net * 2 > _words([e for e in old if not _NO_CODE.match(e)]):
        return f"{len(lost)} of the {len(old)} lines of"
    names = [found[1] for i in lost if (found := _DEFINITION.match(old[i]))]
    still = {name for each in files for name in _defined(merge.split(each.after or b""))}
    gone = [name.decode() for name in names if name not in still]
    count = len(gone) - len(_defined(list(added.elements())))
    # A closing bracket or two may outlast what was cut from the end.
    tail = [i for i in lost if i >= hunks[-1].start] if hunks[-1].end >= len(old) - 2 else []
    is_cut = net * 2 > _words(old, tail) > 0
    cut_names = _defined([old[i] for i in tail]) if is_cut else []
    if net > 0 and (count >= MANY_DEFINITIONS or min(count, len(cut_names)) >= 2):
        return f"{len(gone)} definitions, such as `{gone[0]}`, from"
    if is_cut and len(tail) >= LONG_TAIL:
        return f"the last {len(tail)} lines of"
    return ""


def _words(lines: Sequence[bytes], places: Sequence[int] | None = None) -> int:
    chosen = lines if places is None else [lines[i] for i in places]
    return sum(len(_WORD.findall(line)) for line in chosen)


def _defined(lines: Sequence[bytes]) -> list[bytes]:
    return [found[1] for line in lines if (found := _DEFINITION.match(line))]


def _explained(
    file: Edited, removed: Sequence[int], files: Sequence[Edited], concern: Concern
) -> set[int]:
    """The lines that the finding cites or names, and helpers whose last use the fix removes."""
    old, named = merge.split(file.before or b""), set(_WORD.findall(concern.text.encode()))
    cited = concern.lines_in(file.path)
    left = {word for each in files for word in _WORD.findall(each.after or b"")}
    uses = Counter(
        word
        for each in files
        for line in merge.split(each.before or b"")
        if not _NO_CODE.match(line)
        for word in _WORD.findall(_DEFINITION.sub(b"", line, 1))
    )
    explained: set[int] = set()
    for i in removed:
        name = found[1] if (found := _DEFINITION.match(old[i])) else None
        if i in cited or name in named or (name and uses[name] and name not in left):
            explained.update(_block(old, i))
    return explained


def _block(lines: Sequence[bytes], start: int) -> range:
    """A line with all that is indented under it, and the brackets that close it."""
    depth = 0
    for i in range(start + 1, len(lines)):
        depth += lines[i - 1].count(b"{") - lines[i - 1].count(b"}")
        text = lines[i].strip()
        if depth > 0 and lines[start].rstrip().endswith(b"{"):  # a long string is not indented
            continue
        if text and indent(lines[i]) <= indent(lines[start]) and text[:1] not in b"{})]":
            return range(start, i)
    return range(start, len(lines))
