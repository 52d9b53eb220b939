"""Code that a fix loses: behind a placeholder, or with the rest of its file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reviewtui.core.review.checks.harm.blocks import DEFINITION, block, defined
from reviewtui.core.review.checks.harm.comments import Line, parted
from reviewtui.core.review.checks.harm.edited import PROSE, Concern, Edited, is_test_path, lines_of
from reviewtui.core.review.model.patch import Check
from reviewtui.core.text import merge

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
# These say that code was left out, however much else the fix wrote beside them.
_SURE_ELISION = re.compile(
    r"(?i)^\W*(\.\.\.|…) ?\w+ \w|\b(rest|remainder) of\b.*\b(unchanged|same|before|as[ -]is)\b"
)
_DOES_NOTHING = re.compile(r"(pass|return( (None|null|nil|undefined))?);?")
_STUB = re.compile(
    r"(?i)^\W*(\.\.\.|…)\W*$|^[\[(<]?(\.\.\.|…) ?\w+ [\w ]+(\.\.\.|…)?[\])>]?$"
    r"|\b(todo|unimplemented)!\(|^(raise|throw)\b.*NotImplemented|^(return )?TODO\("
    r"|^(raise|throw|panic|fatalError)\b.*['\"](todo|not (yet )?implemented|unimplemented)"
)
_NO_CODE = re.compile(rb"\s*(#(?![\[\w])|//|/?\*|--|$)")
_WORD = re.compile(rb"\w+")


class _Fix(NamedTuple):
    """What is known of all the fix's files together."""

    added: Counter[bytes]  # lines
    added_to_source: Counter[bytes]  # a new test makes up for no lost code
    defined: set[bytes]
    retired: set[bytes]  # the names that were in use, and are now nowhere


def lost_code(files: Sequence[Edited], concern: Concern, is_ready: bool = False) -> list[Check]:
    """A ready patch removes just what its reviewer chose, so only a placeholder counts there."""
    texts = [each for each in files if b"\0" not in (each.before or each.after or b"")]
    fix, faults = _survey(texts), []
    for file in (each for each in texts if each.before and each.after):
        old, new = merge.split(file.before or b""), merge.split(file.after or b"")
        hunks = merge.hunks([each.rstrip() for each in old], [each.rstrip() for each in new])
        if said := next(_placeholders(file, hunks, fix), None):
            faults.append(f"it puts `{said[:80]}` in place of code in {file.path}")
        elif not is_ready and (what := _dropped(file, hunks, fix, concern)):
            faults.append(f"it drops {what} {file.path}")
    return [Check("loss", "failed", each) for each in faults]


def _survey(files: Sequence[Edited]) -> _Fix:
    fix, left = _Fix(Counter(), Counter(), set(), set()), set()
    for path, _, before, after in files:
        added = lines_of(after) - lines_of(before)
        fix.added.update(added)
        if not is_test_path(path):
            fix.added_to_source.update(added)
        fix.defined.update(defined(merge.split(after or b"")))
        left.update(_WORD.findall(after or b""))
        fix.retired.update(_WORD.findall(b" ".join(_in_what_stays(before or b"", after or b""))))
    return fix._replace(retired=fix.retired - left)


def _in_what_stays(before: bytes, after: bytes) -> list[bytes]:
    """The code before, less its dropped definitions: that those use each other explains nothing."""
    lines, staying = merge.split(before), set(defined(merge.split(after)))
    for i, line in enumerate(lines):
        if (found := DEFINITION.match(line)) and found[1] not in staying:
            end = block(lines, i).stop
            lines[i:end] = [b""] * (end - i)
    return _code(lines)


def _placeholders(file: Edited, hunks: Sequence[merge.Hunk], fix: _Fix) -> Iterator[str]:
    """A placeholder is a new line that stands where code went missing."""
    before, after, shift = file.before or b"", file.after or b"", 0
    for hunk in hunks:
        first, shift = hunk.start + shift, shift + len(hunk.lines) - (hunk.end - hunk.start)
        for i, raw in enumerate(hunk.lines):
            text = raw.decode("utf-8", "replace").strip()
            if raw.strip() not in fix.added or not (_ELISION.search(text) or _STUB.search(text)):
                continue
            # A blank line or a bracket that happens to match can part it from the loss.
            near = [h for h in hunks if h.start - 2 <= hunk.end and hunk.start <= h.end + 2]
            had = [e.code for h in near for e in parted(file.path, before)[h.start : h.end]]
            gone = sum(1 for e in had if re.search(r"\w", e) and e.encode() not in fix.added)
            came = len(_code(each for h in near for each in h.lines))
            line = parted(file.path, after)[first + i]
            if text.startswith(("# ", "// ")):  # it loses as much inside a long string
                line = Line("", text)
            if _STUB.search(line.code) and not any(map(_STUB.search, had)):
                if gone >= max(came, 1) and not all(
                    map(_DOES_NOTHING.fullmatch, filter(None, had))
                ):
                    yield text
            elif _elides(file.path, line):
                written = came - 1 if line.code else came
                if gone > (1 if _SURE_ELISION.search(line.comment) and written else 2 * written):
                    yield text


def _elides(path: str, line: Line) -> bool:
    if path.endswith(PROSE):  # every line is words, so only brackets set a remark apart
        return bool(re.fullmatch(r"(<!--.*-->|[*_]?[\[(][^\[\]()]*[\])][*_]?)", "".join(line)))
    is_bare = not re.search(r"\w", re.sub(r"^(pass|return( \w+)?)\b", "", line.code))
    return is_bare and bool(_ELISION.search(line.comment))


def _dropped(file: Edited, hunks: Sequence[merge.Hunk], fix: _Fix, concern: Concern) -> str:
    """What is gone with nothing in its place, and with no reason that the fix or finding shows."""
    old = merge.split(file.before or b"")
    removed = [i for each in hunks for i in range(each.start, each.end)]
    explained = _explained(old, removed, fix, concern.lines_in(file.path), concern.text)
    lost = {i: old[i] for i in removed if i not in explained and not _NO_CODE.match(old[i])}
    added = _code((fix.added if is_test_path(file.path) else fix.added_to_source).elements())
    gone_for_good = (lines_of(file.before) - lines_of(file.after)).elements()
    moved = _words(old[i] for i in removed) - _words(gone_for_good)
    # Counted in words, which joining or wrapping lines does not change.
    net = _words(lost.values()) - _words(added) - moved
    if net <= 0:
        return ""
    if len(lost) >= FEW_LINES and net * 2 > _words(_code(old)):
        return f"{len(lost)} of the {len(_code(old))} lines of code in"
    # A closing bracket or two may outlast what was cut from the end.
    is_at_end = hunks[-1].end >= len(old) - 2
    tail = [line for i, line in lost.items() if i >= hunks[-1].start] if is_at_end else []
    is_cut = net * 2 > _words(tail)
    gone = [name for name in defined(list(lost.values())) if name not in fix.defined]
    count = len(gone) - len(defined(added))
    if count >= MANY_DEFINITIONS or (is_cut and min(count, len(defined(tail))) >= 2):
        return f"{len(gone)} definitions, such as `{gone[0].decode()}`, from"
    if is_cut and len(tail) >= LONG_TAIL:
        return f"the last {len(tail)} lines of"
    return ""


def _explained(
    old: Sequence[bytes], removed: Sequence[int], fix: _Fix, cited: range, said: str
) -> set[int]:
    """The lines that the finding cites or names, and helpers whose last use the fix removes."""
    wanted = set(_WORD.findall(said.encode())) | fix.retired
    explained: set[int] = set()
    for i in removed:
        name = found[1] if (found := DEFINITION.match(old[i])) else None
        if i not in explained and (i in cited or name in wanted):
            explained.update(block(old, i))
    return explained


def _code(lines: Iterable[bytes]) -> list[bytes]:
    return [each for each in lines if not _NO_CODE.match(each)]


def _words(lines: Iterable[bytes]) -> int:
    return sum(len(_WORD.findall(line)) for line in lines)
